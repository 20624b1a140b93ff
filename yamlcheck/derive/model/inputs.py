"""The state that a derivation starts from: a solution over its defaults, under what its file dictates."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Final

from ...schema.gpus import Gpu
from ...schema.revisions import Revision, base_revision
from .fill import fill
from .places import FILLED_KEYS
from .problem import Problem
from .stand_ins import UNUSABLE_VALUE
from .state import State
from .values import ABSENT

_CODE_OBJECT_VERSION: Final = "4"
_NOT_YET_ASSIGNED: Final = {"AssignedProblemIndependentDerivedParameters": False, "AssignedDerivedParameters": False}
_NO_CHANGES: Final[frozenset[str]] = frozenset()


@lru_cache(maxsize=64)
def _built_in(gpu: Gpu | None, revision: Revision) -> dict[str, Any]:
    return {
        "ISA": list(gpu.isa) if gpu else None,
        "CodeObjectVersion": _CODE_OBJECT_VERSION,
        "InternalSupportParams": dict(revision.support_defaults),
        **base_revision().defaults,  # the passes still read keys that a later revision has retired
        **revision.defaults,
    }


_BUILT_IN_STATES: Final[dict[int, State]] = {}


def _built_in_state(p: Problem, built_in: dict[str, Any]) -> State:
    """Its fields do not depend on the problem. It keeps `built_in` alive, so that the id stays its own."""
    state = _BUILT_IN_STATES.get(id(built_in))
    if state is None:
        state = _BUILT_IN_STATES[id(built_in)] = State(p, _NO_CHANGES, {}, built_in)
        for key in FILLED_KEYS:
            state.assign(key, built_in.get(key, ABSENT))
    return state


class Inputs:
    """Makes the starting states of one file. It never changes a mapping that it is given."""

    def __init__(self, defaults: Mapping[str, Any], gpu: Gpu | None, revision: Revision) -> None:
        self._built_in = _built_in(gpu, revision)
        self._support: dict[str, Any] = self._built_in["InternalSupportParams"]
        self._defaults = defaults
        self._inherited = {**self._built_in, **defaults} if defaults else self._built_in
        self._base: State | None = None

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
        base = self._base or self._fill_base(p)
        fill(s, base, s.own, bool(p.sparse), False)
        s.has_floats = s.has_floats or base.has_floats
        if kernel is None and s.KernelLanguage == "Assembly":
            s.ISA = self._built_in["ISA"]
        # A build derives every solution afresh, whatever these say.
        s.Valid = True
        s.AssignedProblemIndependentDerivedParameters = s.AssignedDerivedParameters = False
        return s

    def _fill_base(self, p: Problem) -> State:
        """The state of a solution that writes nothing."""
        base = _built_in_state(p, self._built_in)
        if self._defaults:
            self._base = State(p, _NO_CHANGES, dict(self._defaults), self._built_in)
            fill(self._base, base, self._base.own, True, True)
        else:
            self._base = base
        return self._base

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
