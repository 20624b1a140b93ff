"""The state that a derivation starts from: a solution over its defaults, under what its file dictates."""

from collections.abc import Mapping
from sys import intern
from typing import Any

from ..schema.gpus import Gpu
from ..schema.revisions import Revision, base_revision
from .state import Crashed, State

LAYERS = "~Layers"  # the file's defaults, the solution and its custom kernel's settings, each as written
SPELLINGS = "~Spellings"  # for a key that the passes read, the keys that the solution says it with

_CODE_OBJECT_VERSION = "4"
# A build derives every solution afresh, whatever these say.
_RESET = {"Valid": True, "AssignedProblemIndependentDerivedParameters": False, "AssignedDerivedParameters": False}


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
        # A state keeps the template's key objects, and interned ones are looked up without comparing text.
        self._template = {intern(key) if type(key) is str else key: value for key, value in template.items()}

    def state(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None = None) -> State:
        s = {**self._template, **solution, **_RESET}
        if s.get("KernelLanguage") == "Assembly":
            s["ISA"] = self._isa
        if kernel is not None:
            _lay_over(s, kernel)
        s.pop("ProblemType", None)
        s[LAYERS] = (self._defaults, solution, kernel)
        return s

    def complete_support(self, s: State) -> None:
        """Leave InternalSupportParams with exactly the keys that have a default."""
        given = s["InternalSupportParams"]
        if isinstance(given, dict):
            if given.keys() != self._support.keys():
                s["InternalSupportParams"] = {key: given.get(key, value) for key, value in self._support.items()}
        elif isinstance(given, list | str):
            s["InternalSupportParams"] = self._support
        else:
            raise Crashed("value-unusable", key="InternalSupportParams", value=given)


def _lay_over(s: State, kernel: Mapping[str, Any]) -> None:
    """A custom kernel's own settings win over the solution's, except for its name and language."""
    support: dict[str, Any] = {}
    for layer in (s["InternalSupportParams"], kernel.get("InternalSupportParams")):
        support.update(layer if isinstance(layer, dict) else {})
    name = s.get("CustomKernelName", "")
    s.update(kernel, InternalSupportParams=support, KernelLanguage="Assembly", CustomKernelName=name)
