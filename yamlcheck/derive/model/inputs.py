"""The state that a derivation starts from: a solution over its defaults, under what its file dictates."""

from collections.abc import Mapping
from sys import intern
from typing import Any, Final

from ...schema.gpus import Gpu
from ...schema.revisions import Revision, base_revision
from .fields import LIST_LENGTHS
from .places import FLAGS, LISTS, NUMBERS, TENSOR_FLAGS, TENSOR_NUMBERS
from .problem import Problem
from .state import State
from .tensor import ALWAYS_READ
from .values import ABSENT, UNUSABLE_VALUE, Missing, number, numbers

_CODE_OBJECT_VERSION: Final = "4"
# A build derives every solution afresh, whatever these say.
_RESET: Final = {
    "Valid": True,
    "AssignedProblemIndependentDerivedParameters": False,
    "AssignedDerivedParameters": False,
}


class _Filler:
    """Copies the written keys of the state, or of one tensor, into its fields."""

    def __init__(self, numbers: list[tuple[str, str]], flags: list[tuple[str, str]]) -> None:
        self._numbers = [(name, key, Missing(key, None)) for name, key in numbers]
        self._flags = flags

    def fill(self, holder: object, written: dict[str, Any]) -> None:
        for name, key, missing in self._numbers:
            value = written.get(key, missing)
            setattr(holder, name, value if type(value) is int or value is missing else number(key, value))
        for name, key in self._flags:
            setattr(holder, name, written.get(key, ABSENT))


def _always_read(keyed: list[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, key) for name, key in keyed if name in ALWAYS_READ]


_WHOLE: Final = _Filler(NUMBERS, FLAGS)
_LISTS: Final = [(name, key, Missing(key, None), LIST_LENGTHS[key]) for name, key in LISTS]
_IN_USE: Final = [_Filler(numbers, flags) for numbers, flags in zip(TENSOR_NUMBERS, TENSOR_FLAGS, strict=True)]
_UNUSED: Final = [
    _Filler(_always_read(numbers), _always_read(flags))
    for numbers, flags in zip(TENSOR_NUMBERS, TENSOR_FLAGS, strict=True)
]


class Inputs:
    """Makes the starting states of one file. It never changes a mapping that it is given."""

    def __init__(self, defaults: Mapping[str, Any], gpu: Gpu | None, revision: Revision) -> None:
        self._isa = list(gpu.isa) if gpu else None
        self._support = dict(revision.support_defaults)
        self._defaults = defaults
        template = {
            "ISA": self._isa,
            "CodeObjectVersion": _CODE_OBJECT_VERSION,
            "InternalSupportParams": self._support,
            **base_revision().defaults,  # the passes still read keys that a later revision has retired
            **revision.defaults,
            **defaults,
            **_RESET,
        }
        # The merged mapping keeps the template's key objects, and interned ones are looked up without comparing text.
        self._template: dict[Any, Any] = {intern(key) if type(key) is str else key: template[key] for key in template}

    def written(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None) -> dict[str, Any]:
        """All the layers as one."""
        written = self._template.copy()
        written.update(solution)
        written.update(_RESET)
        if written.get("KernelLanguage") == "Assembly":
            written["ISA"] = self._isa
        if kernel is not None:
            _lay_over(written, kernel)
        written.pop("ProblemType", None)
        return written

    def state(
        self, p: Problem, changes: frozenset[str], solution: Mapping[str, Any], kernel: Mapping[str, Any] | None
    ) -> State:
        written = self.written(solution, kernel)
        s = State(p, changes, written)
        s.file_defaults, s.solution, s.kernel_config = self._defaults, solution, kernel
        _WHOLE.fill(s, written)
        for name, key, missing, least in _LISTS:
            setattr(s, name, numbers(key, written.get(key, missing), least))
        for at, x in enumerate(s.tensors):
            is_in_use = x.is_matrix or (bool(p.sparse) if x is s.metadata else x in s.scales)
            (_IN_USE if is_in_use else _UNUSED)[at].fill(x, written)
        return s

    def complete_support(self, s: State) -> None:
        """Leave InternalSupportParams with exactly the keys that have a default."""
        given = s.written["InternalSupportParams"]
        if isinstance(given, dict):
            complete = given.keys() == self._support.keys()
            s.InternalSupportParams = given if complete else {k: given.get(k, v) for k, v in self._support.items()}
        elif isinstance(given, list | str):
            s.InternalSupportParams = self._support
        else:
            raise UNUSABLE_VALUE(key="InternalSupportParams", value=given)


def _lay_over(written: dict[str, Any], kernel: Mapping[str, Any]) -> None:
    """The assembly file has the last word, but the kernel stays an assembly kernel under the name that found it."""
    support: dict[str, Any] = {}
    for layer in (written["InternalSupportParams"], kernel.get("InternalSupportParams")):
        support.update(layer if isinstance(layer, dict) else {})
    name = written.get("CustomKernelName", "")
    written.update(kernel)
    written.update(InternalSupportParams=support, KernelLanguage="Assembly", CustomKernelName=name)
