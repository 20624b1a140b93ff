"""What a solution stores beside its parameters: results of an earlier derivation, and whole copies."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...analysis.checked_file import Alike, CheckedFile
from ...derive import rederived
from ...findings import EACH, NOTE, WARNING, Defect, Spot, both, shown
from ..registry import rule

_TILE_KEYS = ("MacroTile0", "MacroTile1", "MacroTileA", "MacroTileB", "MIWaveTileA", "MIWaveTileB", "NumThreads")
_SHAPE_RULES = ("workgroup-size", "wavefront-size", "launch-size", "matrix-instruction", "register-overflow")
_LABELS = frozenset(("SolutionIndex", "SolutionNameMin", "KernelNameMin", "BaseName", "SolutionUID"))
# Few solutions of a file agree on all of these, so few have to be compared in full.
_TELLING_KEYS = (
    *("MacroTile0", "MacroTile1", "DepthU", "LdsNumBytes", "LSPA", "LSPB", "VectorWidthB", "StoreVectorWidth"),
    *("GlobalSplitU", "WorkGroupMapping", "StaggerU", "StreamKXCCMapping", "PrefetchGlobalRead", "PrefetchLocalRead"),
    *("NumElementsPerBatchStore", "StorePriorityOpt", "SourceSwap", "NonTemporalA", "NonTemporalB", "NonTemporalD"),
)


def outdated_tile(solution: dict[str, Any], state: Mapping[str, Any]) -> dict[str, Any]:
    """The derived value of each tile key that the solution stores with another value."""
    return rederived(state, solution, _TILE_KEYS)


@rule("discarded-value", WARNING, follows=_SHAPE_RULES)
def discarded_value(file: CheckedFile) -> Iterator[Defect]:
    """The stored macro tile or thread count is not the one that a build derives.

    A build works out MacroTile0, MacroTile1 and NumThreads again and discards the stored numbers, so editing
    them changes nothing. To change the tile, edit MIWaveTile or MIWaveGroup. In a kernel without a matrix
    instruction, edit ThreadTile or WorkGroup. Then bring the stored numbers up to date.

    Bad:  DepthU: 64 ⏎ MacroTile0: 256
    Good: DepthU: 64
    """
    inputs = file.inputs
    for position, state in file.generated:
        if derived := rederived(state, inputs[position], _TILE_KEYS):
            solution = Alike(file, (position,))
            key, *others = derived
            sources = ("MIWaveTile", "MIWaveGroup") if state["EnableMatrixInstruction"] else ("ThreadTile", "WorkGroup")
            yield solution.defect(
                key,
                f"{key} is stored as {shown(solution.value(key))}, but a build derives it anew as {derived[key]}",
                f"to change the kernel, edit {' or '.join(sources)}; to keep it, write "
                + both([f"{name}: {value}" for name, value in derived.items()]),
                related=solution.related(*others, *sources),
                subject=shown(solution.value(key)),
                follows=file.blamed_by(position, None, _SHAPE_RULES),
            )


@rule("duplicate-solution", NOTE)
def duplicate_solution(file: CheckedFile) -> Iterator[Defect]:
    """A file stores one solution twice.

    The two differ only in their index, names and id. The copy makes the file longer, and someone who edits one of them
    later can easily miss the other.

    Bad:  DepthU: 32
    Good: DepthU: 128
    """
    defaults, solutions, varying = file.logic.defaults, file.logic.solutions, file.logic.varying_keys
    for positions in file.columns.equal_groups(_TELLING_KEYS, defaults):
        first_with: dict[frozenset[tuple[Any, str]], int] = {}
        for position in positions:
            whole = {**defaults, **solutions[position]}
            keys = (whole.keys() if varying is None else varying.intersection(whole)) - _LABELS
            written = frozenset([(key, repr(whole[key])) for key in keys])
            first = first_with.setdefault(written, position)
            if first != position:
                yield Defect(
                    f"this solution is a copy of solution {first}",
                    Spot(("Solutions", EACH, "SolutionIndex")),
                    f"point its rows at solution {first}, and remove it",
                    solutions=(position,),
                    related=(Spot(("Solutions", first, "SolutionIndex"), "the original"),),
                )
