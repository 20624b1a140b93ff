"""The state that a derivation starts from: a solution over its defaults, under what its file dictates."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any, Final

from ...schema.gpus import Gpu
from ...schema.revisions import Revision, base_revision
from .fields import LIST_LENGTHS
from .places import FLAGS, LISTS, NUMBERS, TENSOR_FLAGS, TENSOR_NUMBERS
from .problem import Problem
from .stand_ins import UNUSABLE_VALUE, Missing
from .state import State
from .tensor import ALWAYS_READ
from .values import ABSENT, number

_JUDGED: Final = frozenset((int, bool, Missing))
_CODE_OBJECT_VERSION: Final = "4"
_NOT_YET_ASSIGNED: Final = {"AssignedProblemIndependentDerivedParameters": False, "AssignedDerivedParameters": False}


@lru_cache(maxsize=64)
def _built_in(gpu: Gpu | None, revision: Revision) -> dict[str, Any]:
    return {
        "ISA": list(gpu.isa) if gpu else None,
        "CodeObjectVersion": _CODE_OBJECT_VERSION,
        "InternalSupportParams": dict(revision.support_defaults),
        **base_revision().defaults,  # the passes still read keys that a later revision has retired
        **revision.defaults,
    }


class _Fields:
    """Those of the state or of a tensor that are filled from a solution, by name and key."""

    def __init__(self, numbers: list[tuple[str, str]], flags: list[tuple[str, str]], inherited: dict[str, Any]) -> None:
        self._keys = [key for _, key in numbers + flags]
        self._defaults = [inherited.get(key, ABSENT) for key in self._keys]
        self._count = len(numbers)
        for at, (_, key) in enumerate(numbers):
            if key not in inherited:
                self._defaults[at] = number(key, ABSENT)
        self._assign = _assigner(tuple(name for name, _ in numbers + flags))

    def fill(self, s: State, holder: object) -> None:
        values = list(map(s.own.get, self._keys, self._defaults))
        if not _JUDGED.issuperset(map(type, values[: self._count])):
            values[: self._count] = map(s.judged, self._keys, values[: self._count])
        self._assign(holder, values)


@cache
def _assigner(names: tuple[str, ...]) -> Callable[[object, list[Any]], None]:
    """One statement for all the fields takes a quarter of the time of a loop over their names."""
    made: dict[str, Any] = {}
    exec(f"def assign(holder, values): {', '.join(f'holder.{name}' for name in names)}, = values", made)
    assign: Callable[[object, list[Any]], None] = made["assign"]
    return assign


class Inputs:
    """Makes the starting states of one file. It never changes a mapping that it is given."""

    def __init__(self, defaults: Mapping[str, Any], gpu: Gpu | None, revision: Revision) -> None:
        self._built_in = _built_in(gpu, revision)
        self._support: dict[str, Any] = self._built_in["InternalSupportParams"]
        self._defaults = defaults
        self._inherited = {**self._built_in, **defaults} if defaults else self._built_in
        self._fields: list[_Fields] = []  # of the state, and then of each of its tensors

    def written(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None) -> dict[str, Any]:
        """All the layers as one."""
        written = {**self._inherited, **self._own(solution, kernel), "Valid": True, **_NOT_YET_ASSIGNED}
        if kernel is None and written["KernelLanguage"] == "Assembly":
            written["ISA"] = self._built_in["ISA"]
        written.pop("ProblemType", None)
        return written

    def state(
        self, p: Problem, changes: frozenset[str], solution: Mapping[str, Any], kernel: Mapping[str, Any] | None
    ) -> State:
        s = State(p, changes, self._own(solution, kernel), self._inherited)
        s.file_defaults, s.solution, s.kernel_config = self._defaults, solution, kernel
        for fields, holder in zip(self._fields or self._chosen_fields(s, p), (s, *s.tensors), strict=True):
            fields.fill(s, holder)
        for name, key in LISTS:
            setattr(s, name, s.judged_list(key, s.stored(key), LIST_LENGTHS[key]))
        if kernel is None and s.KernelLanguage == "Assembly":
            s.ISA = self._built_in["ISA"]
        # A build derives every solution afresh, whatever these say.
        s.Valid = True
        s.AssignedProblemIndependentDerivedParameters = s.AssignedDerivedParameters = False
        return s

    def _chosen_fields(self, s: State, p: Problem) -> list[_Fields]:
        self._fields = [_Fields(NUMBERS, FLAGS, self._inherited)]
        in_use = [*s.ab, *s.scales, *([s.metadata] if p.sparse else [])]
        for x, numbers, flags in zip(s.tensors, TENSOR_NUMBERS, TENSOR_FLAGS, strict=True):
            if x not in in_use:
                numbers, flags = ([row for row in rows if row[0] in ALWAYS_READ] for rows in (numbers, flags))
            self._fields.append(_Fields(numbers, flags, self._inherited))
        return self._fields

    def _own(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None) -> dict[str, Any]:
        """The assembly file has the last word, but the kernel stays an assembly kernel under the name that found it."""
        if kernel is None:
            return solution if isinstance(solution, dict) else dict(solution)
        written = self.written(solution, None)
        support: dict[str, Any] = {}
        for layer in (written["InternalSupportParams"], kernel.get("InternalSupportParams")):
            support.update(layer if isinstance(layer, dict) else {})
        name = written.get("CustomKernelName", "")
        return {
            **written,
            **kernel,
            "InternalSupportParams": support,
            "KernelLanguage": "Assembly",
            "CustomKernelName": name,
        }

    def complete_support(self, s: State) -> None:
        """Leave InternalSupportParams with exactly the keys that have a default."""
        given = s.stored("InternalSupportParams")
        if isinstance(given, dict):
            complete = given.keys() == self._support.keys()
            s.InternalSupportParams = given if complete else {k: given.get(k, v) for k, v in self._support.items()}
        elif isinstance(given, list | str):
            s.InternalSupportParams = self._support
        else:
            raise UNUSABLE_VALUE(key="InternalSupportParams", value=given)
