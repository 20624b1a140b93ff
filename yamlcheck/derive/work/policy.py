"""TileProcessingStrategy and WorkAssignment say what StreamK and StreamKForceDPOnly did, and add DataParallel.

Both spellings are read, and the state ends with both. The other passes read the old one, which every revision has.
"""

from collections.abc import Mapping
from typing import Any, Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Crash, Problem, State
from ..model.kernel_name import hand_written_name
from ..model.values import Flag
from .clusters import is_clustered
from .policy_layers import NEW_SELECTORS, RENAMED, old_selectors, settle

_NEWEST_ARGUMENTS: Final = 3
_DATA_PARALLEL_LOOP, _CLUSTER_LOOP = 1, 2  # values of PersistentLoopArgsVersion


def load_policy(s: State, p: Problem, gpu: Gpu) -> None:
    """A solution overrides its file's defaults in either spelling, and a custom kernel overrides both."""
    s.spellings = _spellings(s.solution, s.file_defaults)
    policy = settle(s.solution, s.file_defaults)
    if s.kernel_config is not None:
        policy = settle(s.kernel_config, policy, alone_first=True)
    for key, value in policy.items():
        s.assign(key, value)
    s.StreamK, s.StreamKForceDPOnly = old_selectors(policy["TileProcessingStrategy"], policy["WorkAssignment"])
    s.PersistentXCCMapping = s.StreamKXCCMapping = _or_zero(s.PersistentXCCMapping)
    s.WorkQueueStealing = s.StreamKWorkStealing = _or_zero(s.WorkQueueStealing)


def _or_zero(value: Flag) -> Flag:
    return 0 if value is ABSENT else value


def _spellings(solution: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    spellings: dict[str, tuple[str, ...]] = {}
    for old, new in RENAMED:
        if old not in solution and (new in solution or new in defaults):
            spellings[old] = (new,)
    if "StreamK" not in solution and any(key in solution or key in defaults for key in NEW_SELECTORS):
        spellings["StreamK"] = NEW_SELECTORS
        spellings["StreamKForceDPOnly"] = NEW_SELECTORS[:1]
    return spellings


POLICY_LOOP_ARGUMENTS: Final = Crash(
    "policy-loop-arguments",
    rule="A PersistentLoopArgsVersion other than 0 must be 1 in a DataParallel kernel or 2 in a Stream-K kernel with "
    "a ClusterDim, and no other kernel may have one.",
    message="PersistentLoopArgsVersion is {stored}, but this kind of kernel takes {fitting}",
    help="set PersistentLoopArgsVersion to {fitting}",
    keys=["InternalSupportParams", "StreamK", "ClusterDim"],
    since="execution-policy",
)
POLICY_LOOP_ARGUMENTS_OUTDATED: Final = Crash(
    "policy-loop-arguments-outdated",
    rule="A hand-written kernel with PersistentLoopArgsVersion 1 or 2 needs KernArgsVersion 3.",
    message="PersistentLoopArgsVersion is {stored}, but KernArgsVersion is {version}",
    help="store the versions that the kernel was written for",
    keys=["InternalSupportParams"],
    since="execution-policy",
)


def argument_versions(s: State, p: Problem, gpu: Gpu) -> None:
    """A generated kernel gets the argument layout of its policy; one that is stored must be a possible one."""
    support = s.InternalSupportParams
    version, loop = support.get("KernArgsVersion", _NEWEST_ARGUMENTS), support.get("PersistentLoopArgsVersion", 0)
    if s.kernel_config is not None:
        own = s.kernel_config.get("InternalSupportParams")
        loop = own.get("PersistentLoopArgsVersion", 0) if isinstance(own, dict) else 0
    _check_version("KernArgsVersion", version, _NEWEST_ARGUMENTS)
    _check_version("PersistentLoopArgsVersion", loop, _CLUSTER_LOOP)
    clustered = s.StreamK == 3 and is_clustered(s)
    fitting = _DATA_PARALLEL_LOOP if s.StreamKForceDPOnly else _CLUSTER_LOOP if clustered else 0
    hand_written = hand_written_name(s)
    if loop and loop != fitting and (hand_written or "InternalSupportParams" in s.solution):
        raise POLICY_LOOP_ARGUMENTS(stored=loop, fitting=fitting)
    if hand_written:
        if loop and version != _NEWEST_ARGUMENTS:
            raise POLICY_LOOP_ARGUMENTS_OUTDATED(stored=loop, version=version)
        s.set_support("PersistentLoopArgsVersion", loop)
    elif fitting:
        s.set_support("PersistentLoopArgsVersion", fitting)
        s.set_support("KernArgsVersion", _NEWEST_ARGUMENTS)
    elif loop:
        s.set_support("PersistentLoopArgsVersion", 0)


POLICY_ARGUMENT_VERSION: Final = Crash(
    "policy-argument-version",
    rule="In InternalSupportParams, KernArgsVersion must be from 0 to 3 and PersistentLoopArgsVersion from 0 to 2.",
    message="{name} is {value}",
    help="set {name} to a number from 0 to {most}",
    keys=["InternalSupportParams"],
    since="execution-policy",
)


def _check_version(name: str, version: object, most: int) -> None:
    if type(version) is not int or not 0 <= version <= most:
        raise POLICY_ARGUMENT_VERSION(name=name, value=version, most=most)


def whole_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """A data-parallel kernel finishes every tile that it starts, so it has no partial sums to keep."""
    s.PersistentXCCMapping = s.StreamKXCCMapping
    if s.StreamKForceDPOnly:
        s._GlobalAccumulation = None
        s.GlobalSplitUAlgorithm = "SingleBuffer"
        s._WorkspaceSizePerElemC = 0
        s.WorkspaceCheck = [0, s._WorkspaceSizePerElemBias, 1]
