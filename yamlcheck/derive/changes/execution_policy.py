"""TileProcessingStrategy and WorkAssignment say what StreamK and StreamKForceDPOnly did, and add DataParallel.

Both spellings are read, and the state ends with both, so the July passes go on reading the old one.
"""

from collections.abc import Mapping
from typing import Any

from ...schema.gpus import Gpu
from ..inputs import LAYERS, SPELLINGS
from ..passes import clusters, custom_kernels, epilogue, split_u
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .edits import after, before
from .kernel_name import hand_written_name
from .policy_layers import NEW_SELECTORS, RENAMED, old_selectors, settle

_NEWEST_ARGUMENTS = 3
_DATA_PARALLEL_LOOP, _CLUSTER_LOOP = 1, 2  # values of PersistentLoopArgsVersion


def load_policy(s: State, p: Problem, gpu: Gpu) -> None:
    """A solution overrides its file's defaults in either spelling, and a custom kernel overrides both."""
    defaults, solution, kernel = s[LAYERS]
    s[SPELLINGS] = _spellings(solution, defaults)
    policy = settle(solution, defaults)
    if kernel is not None:
        policy = settle(kernel, policy, alone_first=True)
    s.update(policy)
    s["StreamK"], s["StreamKForceDPOnly"] = old_selectors(policy["TileProcessingStrategy"], policy["WorkAssignment"])
    for old, new in RENAMED:
        s[old] = s.setdefault(new, 0)


def _spellings(solution: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    spellings: dict[str, tuple[str, ...]] = {}
    for old, new in RENAMED:
        if old not in solution and (new in solution or new in defaults):
            spellings[old] = (new,)
    if "StreamK" not in solution and any(key in solution or key in defaults for key in NEW_SELECTORS):
        spellings["StreamK"] = NEW_SELECTORS
        spellings["StreamKForceDPOnly"] = NEW_SELECTORS[:1]
    return spellings


def argument_versions(s: State, p: Problem, gpu: Gpu) -> None:
    """A generated kernel gets the argument layout of its policy; one that is stored must be a possible one."""
    _, solution, kernel = s[LAYERS]
    support = s["InternalSupportParams"]
    version, loop = support.get("KernArgsVersion", _NEWEST_ARGUMENTS), support.get("PersistentLoopArgsVersion", 0)
    if kernel is not None:
        own = kernel.get("InternalSupportParams")
        loop = own.get("PersistentLoopArgsVersion", 0) if isinstance(own, dict) else 0
    if type(version) is not int or not 0 <= version <= _NEWEST_ARGUMENTS:
        raise Crashed("policy-argument-version", name="KernArgsVersion", value=version, most=_NEWEST_ARGUMENTS)
    if type(loop) is not int or not 0 <= loop <= _CLUSTER_LOOP:
        raise Crashed("policy-argument-version", name="PersistentLoopArgsVersion", value=loop, most=_CLUSTER_LOOP)
    clustered = s["StreamK"] == 3 and s["ClusterDim"] != clusters.NO_CLUSTER
    fitting = _DATA_PARALLEL_LOOP if s["StreamKForceDPOnly"] else _CLUSTER_LOOP if clustered else 0
    hand_written = hand_written_name(s)
    if loop and loop != fitting and (hand_written or "InternalSupportParams" in solution):
        raise Crashed("policy-loop-arguments", stored=loop, fitting=fitting)
    if hand_written:
        if loop and version != _NEWEST_ARGUMENTS:
            raise Crashed("policy-loop-arguments-outdated", stored=loop, version=version)
        s["InternalSupportParams"] = {**support, "PersistentLoopArgsVersion": loop}
    elif fitting:
        newest = {"PersistentLoopArgsVersion": fitting, "KernArgsVersion": _NEWEST_ARGUMENTS}
        s["InternalSupportParams"] = {**support, **newest}
    elif loop:
        s["InternalSupportParams"] = {**support, "PersistentLoopArgsVersion": 0}


def whole_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """A data-parallel kernel finishes every tile that it starts, so it has no partial sums to keep."""
    s["PersistentXCCMapping"] = s["StreamKXCCMapping"]
    if s["StreamKForceDPOnly"]:
        s["_GlobalAccumulation"] = None
        s["GlobalSplitUAlgorithm"] = "SingleBuffer"
        s["_WorkspaceSizePerElemC"] = 0
        s["WorkspaceCheck"] = [0, s["_WorkspaceSizePerElemBias"], 1]


def persistent_auxiliary_output(s: State, p: Problem, gpu: Gpu) -> None:
    """A persistent kernel writes E itself, and not through a store remap."""
    if s["StoreRemapVectorWidth"] and s["StreamK"] and p.values["UseE"]:
        raise Rejected("aux-output-persistent-store-remap")


EDITS = (
    before(custom_kernels.kernel_source, load_policy, argument_versions),
    after(split_u.workspace, whole_tiles),
    after(epilogue.auxiliary_output, persistent_auxiliary_output),
)
