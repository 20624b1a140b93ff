"""The arguments by which the runtime tells a hand-written persistent kernel what to work on."""

from collections.abc import Mapping
from typing import Any, Final

from ..model import Crash, Unknown

_GRID: Final = "PersistentGrid"
_STREAM_K: Final = ["MagicNumberItersPerTile", "MagicShiftItersPerTile", "SKItersPerWG", "SKGrid", "SKTilesAndSplit"]
_POINTERS: Final = ["AddressWorkspace", "AddressFlags"]
_SCHEDULING: Final = ["ItersPerTile", _GRID, *_STREAM_K, "TotalIters", "AddressSynchronizer", "Synchronizer", "GSUSync"]

CUSTOM_KERNEL_ARGUMENTS: Final = Crash(
    "custom-kernel-arguments",
    rule="The args and the workspace in a CustomKernel mapping must be those that its PersistentLoopArgsVersion calls "
    "for.",
    message="{name} has PersistentLoopArgsVersion {version}, which takes {needs}",
    help="correct the CustomKernel mapping, or the version",
    keys=["CustomKernel", "InternalSupportParams"],
    since="custom-kernel-mapping",
)
CUSTOM_KERNEL_ARGUMENTS_UNMODELLED: Final = Unknown(
    "custom-kernel-arguments-unmodelled",
    rule="yamlcheck cannot check the arguments of a hand-written kernel that has a PersistentLoopArgsVersion but no "
    "CustomKernel mapping.",
    message="{name} has PersistentLoopArgsVersion {version}, and no CustomKernel mapping whose args could be checked",
    help="add a CustomKernel mapping to its custom.config, or build it to be sure",
    keys=["InternalSupportParams"],
    since="custom-kernel-mapping",
)


def check_arguments(name: str, mapping: Mapping[str, Any], version: object) -> None:
    """Version 0 is any older layout, 1 that of a data-parallel kernel, and 2 that of a Stream-K cluster."""
    written = mapping.get("args", [])
    args = [arg for arg in written if isinstance(arg, dict)] if isinstance(written, list) else None
    if args is None or args != written:
        needs: str | None = "args that are a list of mappings"
    elif version == 1:
        needs = _data_parallel_needs(args, mapping)
    elif version == 2:
        needs = _cluster_needs(args, mapping)
    else:
        needs = f"no {_GRID} argument" if any(arg.get("semantic") == _GRID for arg in args) else None
    if needs:
        raise CUSTOM_KERNEL_ARGUMENTS(name=name, version=version, needs=needs)


def _data_parallel_needs(args: list[dict[str, Any]], mapping: Mapping[str, Any]) -> str | None:
    has_size = mapping.get("workspaceSizePerElemC") or mapping.get("workspaceSizePerElemBias")
    if has_size or mapping.get("workspaceType", "None") != "None":
        return "no workspace"
    return _run_needs(args, ["ItersPerTile", _GRID], _SCHEDULING + _POINTERS)


def _cluster_needs(args: list[dict[str, Any]], mapping: Mapping[str, Any]) -> str | None:
    for pointer in _POINTERS:
        found = [arg for arg in args if arg.get("semantic") == pointer]
        if len(found) != 1 or not _is_plain(found[0], "address"):
            return f"one {pointer} argument, an address without padding"
    if mapping.get("workspaceType", "None") not in ("None", "StreamKWithReduction"):
        return "the workspaceType StreamKWithReduction"
    return _run_needs(args, ["ItersPerTile", *_STREAM_K], _SCHEDULING)


def _run_needs(args: list[dict[str, Any]], run: list[str], related: list[str]) -> str | None:
    """Of the `related` arguments there are just those of `run`, one after the other."""
    places = [at for at, arg in enumerate(args) if arg.get("semantic") in related]
    found = args[places[0] : places[-1] + 1] if places else []
    if [arg.get("semantic") for arg in found] == run and all(_is_plain(arg, "uint32") for arg in found):
        return None
    return f"just these scheduling arguments, in a row, as uint32 without padding: {', '.join(run)}"


def _is_plain(arg: dict[str, Any], kind: str) -> bool:
    return arg.get("type") == kind and not arg.get("padding")
