"""A logic file with what rules need to know about it, each thing worked out once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Final, NamedTuple

from ..derive import Derived, Deriver, custom_kernel_name
from ..findings import EACH, Defect, Spot
from ..logic.document import LogicFile
from ..logic.kernels import KernelFolder
from ..logic.place import Place
from ..schema.revisions import Revision, revision_from_evidence
from .columns import ABSENT, Columns
from .entries import unusual_entries
from .judge import BUILT_IN, Judge, deriver_for, without_doubt
from .kernel_configs import as_laid_over, config_fault

_ANY_KEY: Final = object()
_MOST_DERIVERS: Final = 256
_NOT_FROM_A_KERNEL = ("ProblemType", "KernelLanguage", "CustomKernelName", "InternalSupportParams")
# A checkout's own code gives its state as a dict. Without these keys, our rules know nothing of its kernels.
_SHAPE_KEYS = {"EnableMatrixInstruction", "LocalSplitU", "NumThreads", "SubGroup0", "SubGroup1"}


class Use(NamedTuple):
    """Where a value is written, and the solutions that get it from there."""

    at: Spot
    solutions: tuple[int, ...]

    @property
    def inherited(self) -> bool:
        return self.at.path[:1] != ("Solutions",)

    def defect(self, message: str, help: str = "", **details: Any) -> Defect:
        details.setdefault("once", self.inherited)
        return Defect(message, details.pop("at", self.at), help, solutions=self.solutions, **details)


_DERIVERS: Final[dict[tuple[object, ...], tuple[Deriver, object]]] = {}


def _shared_deriver(logic: LogicFile, revision: Revision) -> Deriver:
    """Files with the same ProblemType and defaults, which the reader makes the same objects, share one."""
    architecture, written = logic.target, (logic.problem_type, logic.defaults or None)
    key = *map(id, written), architecture, revision
    if key not in _DERIVERS:
        if len(_DERIVERS) >= _MOST_DERIVERS:
            del _DERIVERS[next(iter(_DERIVERS))]
        _DERIVERS[key] = (
            deriver_for(logic.problem_type, architecture, revision, logic.defaults),
            written,
        )  # kept alive, so that their ids stay their own
    return _DERIVERS[key][0]


class CheckedFile:
    """`revision` is None where the file's own keys must tell."""

    def __init__(
        self,
        logic: LogicFile,
        name: str,
        place: Place,
        revision: Revision | None,
        kernels: KernelFolder | None,
        judge: Judge = BUILT_IN,
    ) -> None:
        self.logic = logic
        self.name = name
        self.place = place
        self.kernels = kernels
        self.revision = revision or revision_from_evidence(chain(logic.entries, logic.problem_type.items()))
        self.deriver = _shared_deriver(logic, self.revision)
        self.judge = judge
        self.gpu = self.deriver.gpu
        self.problem = self.deriver.problem
        self._blame: dict[tuple[str, Any], set[int | None]] = defaultdict(set)

    @cached_property
    def kernel_names(self) -> dict[int, str]:
        """The hand-written solutions."""
        defaults, revision = self.logic.defaults, self.revision
        names = map(custom_kernel_name, self.logic.solutions, repeat(defaults), repeat(revision))
        return {position: str(name) for position, name in enumerate(names) if name}

    @cached_property
    def configs(self) -> dict[int, dict[str, Any]]:
        """The `custom.config` of each hand-written solution that has one that a build accepts."""
        configs = {}
        for position, name in self.kernel_names.items() if self.kernels else ():
            kernel = self.kernels.kernel(name) if self.kernels else None
            if kernel and kernel.config and not config_fault(kernel.config, self.revision):
                threads = {"~MaxThreads": kernel.max_threads} if kernel.max_threads else {}
                configs[position] = as_laid_over(kernel.config, self.logic.solutions[position], self.deriver) | threads
        return configs

    @cached_property
    def inputs(self) -> list[dict[Any, Any]]:
        """The solutions, each with its kernel's config laid over it."""
        inputs = list(self.logic.solutions)
        for position, config in self.configs.items():
            inputs[position] = inputs[position] | {k: v for k, v in config.items() if k not in _NOT_FROM_A_KERNEL}
        return inputs

    @cached_property
    def columns(self) -> Columns:
        return Columns(self.inputs, None if self.configs else self.logic.varying_keys)

    @cached_property
    def derived(self) -> list[Derived]:
        return self.judge.derive_all(self)

    @property
    def undoubting(self) -> Deriver:
        """The model, to explain a verdict of the checkout's or to be held against it."""
        return _shared_deriver(self.logic, without_doubt(self.revision))

    @cached_property
    def generated(self) -> list[tuple[int, Mapping[str, Any]]]:
        """The position and state of each solution that a build would generate a kernel from."""
        return [
            (position, derived.state)
            for position, derived in enumerate(self.derived)
            if derived.outcome == "accepted" and position not in self.kernel_names
            if not isinstance(derived.state, dict) or derived.state.keys() >= _SHAPE_KEYS
        ]

    def derive_with(self, position: int, edits: Mapping[str, Any]) -> Derived:
        return self.judge.derive_with(self, position, edits)

    @cached_property
    def unusual(self) -> list[tuple[Any, Any]]:
        """The distinct entries that some rule on single values may have something to say about."""
        return unusual_entries(self.logic.entries, self.revision)

    def value(self, position: int, key: str) -> Any:
        """What a build starts from; None if the key is nowhere."""
        return self.inputs[position].get(key, self.deriver.defaults.get(key))

    def values(self, key: str) -> list[Any]:
        """The same for every solution."""
        return self.columns.values(key, self.deriver.defaults.get(key))

    def spot(self, position: int, key: str, label: str = "") -> Spot | None:
        """The line that gives a solution this key, if there is one."""
        if key in self.configs.get(position, ()) and key not in _NOT_FROM_A_KERNEL:
            return self.kernel_spot(position, f"its config sets {key}")
        if key in self.logic.solutions[position]:
            return Spot(("Solutions", EACH, key), label)
        return Spot(("DefaultSolution", key), label) if key in self.logic.defaults else None

    def kernel_spot(self, position: int, label: str = "") -> Spot:
        for section, holder in (
            (("Solutions", EACH), self.logic.solutions[position]),
            (("DefaultSolution",), self.logic.defaults),
        ):
            described = holder.get("CustomKernel")
            if isinstance(described, dict) and described.get("name") == self.kernel_names.get(position):
                return Spot((*section, "CustomKernel", "name"), label)
            if holder.get("CustomKernelName"):
                return Spot((*section, "CustomKernelName"), label)
        return Spot(("Solutions", EACH), label)

    def uses(self, key: Any, value: Any) -> Iterator[Use]:
        """The lines that hold this very entry of `logic.entries`."""
        if own := self.columns.holders(key, value):
            yield Use(Spot(("Solutions", EACH, key)), own)
        if self.logic.defaults.get(key, ABSENT) is value:
            yield Use(Spot(("DefaultSolution", key)), self.columns.holders(key, ABSENT))

    def alike(self, *keys: str) -> Iterator["Alike"]:
        """The solutions, grouped by what they write for these keys, so that each combination is judged once."""
        return (Alike(self, positions) for positions in self.columns.groups(keys))

    def blame(self, defect: Defect) -> None:
        """Remember an error, so that what follows from it can be folded in."""
        # A mistyped number still means what its author meant.
        if not (defect.clash and defect.fix):
            for key in (defect.key, _ANY_KEY):
                self._blame[defect.rule, key].update(defect.solutions or (None,))

    def blamed_by(self, position: int | None, keys: Sequence[Any] | None, rules: Iterable[str]) -> tuple[str, ...]:
        """Those of `rules` with an error in one of `keys` (None: in any), for this solution or the whole file."""
        keys = [_ANY_KEY] if keys is None else keys
        return tuple(
            rule for rule in rules if any(not self._blame[rule, key].isdisjoint((position, None)) for key in keys)
        )


class Alike(NamedTuple):
    """Solutions that agree on some keys."""

    file: CheckedFile
    solutions: tuple[int, ...]

    def value(self, key: str) -> Any:
        return self.file.value(self.solutions[0], key)

    def is_written(self, key: str) -> bool:
        return key in self.file.inputs[self.solutions[0]] or key in self.file.logic.defaults

    def related(self, *keys: str) -> tuple[Spot, ...]:
        return tuple(spot for key in keys if (spot := self.file.spot(self.solutions[0], key)))

    def defect(self, key: str, message: str, help: str = "", **details: Any) -> Defect:
        at = self.file.spot(self.solutions[0], key) or Spot(("Solutions", EACH))
        return Use(at, self.solutions).defect(message, help, key=key, **details)
