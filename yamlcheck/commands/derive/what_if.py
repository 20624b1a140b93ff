"""`derive --set`: what a file would be if some of its solutions had other values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...analysis.checked_file import CheckedFile
from ...analysis.consequences import without_consequences
from ...analysis.matrix_units import instruction_keys, is_instruction, nine_numbers
from ...derive import Derived, plain_state
from ...findings import ERROR, NOTE, Defect, shown
from ...logic.document import LogicFile
from ...rules import check_file
from ...rules.file.stored_results import outdated_tile
from ...schema.revisions import Revision
from ...schema.tables import table
from ...yaml.general import parse_general

Edits = Mapping[str, Any]

_INSTRUCTION = "MatrixInstruction"
_OF_METADATA = "MIInputPerThreadMetadata"
# The outcome already says what these find.
_OF_THE_DERIVATION = ("rejected-solution", "derivation-crash", "execution-policy", "unconfirmed")


class Remark(NamedTuple):
    """What a rule says of a solution under `derive --set`."""

    rule: str
    severity: str
    key: str | None
    message: str
    help: str
    new: bool  # false if the solution has it as it is stored


class Trial(NamedTuple):
    """What `derive --set` adds."""

    findings: Sequence[Remark]
    no_effect: Mapping[str, str]  # for a key, the reason
    write: Mapping[str, Any]


class WhatIf:
    """`file` is the edited file. `revision` is None where the file's own keys must tell."""

    def __init__(
        self, original: CheckedFile, revision: Revision | None, positions: Sequence[int], asked: Edits
    ) -> None:
        self.original = original
        self._revision = revision
        self.asked = asked
        self.edits = {at: _with_companions(original, at, asked) for at in positions}
        self.file = self._edited()
        generated = ((at, state) for at, state in self.file.generated if at in self.edits)
        tiles = {at: outdated_tile(self.file.inputs[at], state) for at, state in generated}
        if any(tiles.values()):
            self.edits = {at: edits | tiles.get(at, {}) for at, edits in self.edits.items()}
            self.file = self._edited()
        self._before = _defects_by_solution(original)
        self._after = _defects_by_solution(self.file)

    def _edited(self) -> CheckedFile:
        original, logic = self.original, self.original.logic
        solutions = [each | self.edits[at] if at in self.edits else each for at, each in enumerate(logic.solutions)]
        document = (
            [solutions if item is logic.solutions else item for item in logic.document]
            if isinstance(logic.document, list)
            else logic.document | {"Solutions": solutions}
        )
        edited = LogicFile(logic.text, document, None, logic.has_byte_order_mark)
        return CheckedFile(edited, original.name, original.place, self._revision, original.kernels, original.judge)

    def trial(self, position: int) -> Trial:
        remarks = list(self._remarks(position))
        faulty = {remark.key for remark in remarks if remark.severity == ERROR}
        lines, no_effect = dict(self.edits[position]), {}
        for key in self.asked:
            if key not in faulty and (why := self._why_no_effect(position, key, lines)):
                no_effect[key] = why
                is_outdated = lines[key] != self.asked[key] and self.original.spot(position, key)
                if not is_outdated:  # a stored tile size has to follow the other edits
                    del lines[key]
        for defect in self._after[position]:
            if defect.key in lines and _is_retyped(defect):
                lines[defect.key] = parse_general(f"- {defect.fix}")[0][0][0]
        lines = {key: value for key, value in lines.items() if not _is_written(self.original, position, key, value)}
        return Trial(remarks, no_effect, plain_state(lines))

    def _remarks(self, position: int) -> Iterator[Remark]:
        """What the edits bring about, and the errors that they leave."""
        known = {(defect.rule, defect.key, defect.message) for defect in self._before[position] + self._before[None]}
        for defect in self._after[position] + self._after[None]:
            if defect.rule in _OF_THE_DERIVATION or defect.severity == NOTE or _is_retyped(defect):
                continue
            is_new = defect.key in self.asked or (defect.rule, defect.key, defect.message) not in known
            if is_new or (defect.severity == ERROR and defect.solutions):
                yield Remark(defect.rule, defect.severity, defect.key, defect.message, defect.help, is_new)

    def _why_no_effect(self, position: int, key: str, edits: Edits) -> str | None:
        original = self.original
        alone = _with_companions(original, position, {key: self.asked[key]})
        if key == "ISA":
            return f"a build takes the GPU from the file's header, which says {original.logic.header.architecture}"
        if key in self.file.configs.get(position, ()) and key != "CustomKernelName":
            return f"the custom kernel's config sets it to {shown(self.file.value(position, key))}"
        is_matrix = self.file.value(position, "EnableMatrixInstruction")
        if key == "ThreadTile" and is_matrix:
            return "a kernel with a matrix instruction takes its tile from MIWaveTile"
        if key in ("MIWaveTile", "MIWaveGroup") and not is_matrix:
            return "a kernel without a matrix instruction takes its tile from ThreadTile and WorkGroup"
        if len(alone) > 1:
            return None
        if _is_written(original, position, key, alone[key]) and edits[key] == alone[key]:
            return "the solution has this value already"
        is_parameter = key in self.file.revision.parameters
        # A derivation that stops early tells nothing, but a derived key can be tried on the solution as it is.
        needs_the_rest = is_parameter or self.file.derived[position].outcome == "accepted"
        others = {name: value for name, value in edits.items() if name != key and needs_the_rest}
        without, with_it = self._derive(position, others), self._derive(position, others | alone)
        if without.failure or with_it.failure or plain_state(without.state) != plain_state(with_it.state):
            return None
        value = with_it.state.get(key)
        if not is_parameter:
            return "a build derives it from other keys"
        return "it has this value anyway" if value == alone[key] else f"a build replaces it with {shown(value)}"

    def _derive(self, position: int, edits: Edits) -> Derived:
        if self.original.judge.is_the_checkouts:
            return self.original.derive_with(position, edits)
        solution = {**self.original.logic.solutions[position], **edits}
        return self.file.deriver.derive(solution, self.file.configs.get(position))


def _with_companions(file: CheckedFile, position: int, asked: Edits) -> dict[str, Any]:
    """The edits, and the keys that must change with a new instruction or another arrangement of waves."""
    if asked.keys().isdisjoint((_INSTRUCTION, "MIWaveGroup")) or _INSTRUCTION in file.configs.get(position, ()):
        return dict(asked)
    solution = {**file.deriver.defaults, **file.inputs[position], **asked}
    numbers = solution[_INSTRUCTION]
    if is_instruction(numbers, 9):
        asked = {**asked, _INSTRUCTION: numbers[:4]}
        solution |= {"MatrixInstBM": numbers[4], "MIWaveTile": numbers[5:7], "MIWaveGroup": numbers[7:]} | asked
    try:
        companions = _implied(solution, file)
    except ValueError:
        return dict(asked)  # the rules say what is wrong
    state = file.derived[position].state
    held = {key: file.value(position, key) if file.spot(position, key) else state.get(key, False) for key in companions}
    if not (file.logic.problem_type.get("Sparse") or file.spot(position, _OF_METADATA)):
        companions.pop(_OF_METADATA, None)
    return dict(asked) | {key: value for key, value in companions.items() if key not in asked and value != held[key]}


def _implied(solution: Edits, file: CheckedFile) -> dict[str, Any]:
    shape = solution[_INSTRUCTION]
    if shape == []:
        return {"EnableMatrixInstruction": False}
    exists = is_instruction(shape, 4) and shape in table("matrix_instructions")["any_type"]
    numbers = nine_numbers(shape, solution) if exists else None
    keys = instruction_keys(numbers, solution, file.deriver) if numbers else {}
    return {key: value for key, value in keys.items() if key not in ("ThreadTile", "WavefrontSize")}


def _is_written(file: CheckedFile, position: int, key: str, value: Any) -> bool:
    return repr(file.value(position, key)) == repr(value) and file.spot(position, key) is not None


def _is_retyped(defect: Defect) -> bool:
    """A value such as 1 for true means what its author meant."""
    return bool(defect.clash and defect.fix)


def _defects_by_solution(file: CheckedFile) -> dict[int | None, list[Defect]]:
    """Those of the whole file are under None."""
    defects = check_file(file)
    by_solution: dict[int | None, list[Defect]] = defaultdict(list)
    for defect in without_consequences(defects, defects):
        for position in defect.solutions or (None,):
            by_solution[position].append(defect)
    return by_solution
