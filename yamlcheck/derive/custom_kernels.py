"""Kernels that are written in assembly. A CustomKernel mapping says how to launch one, and no reject applies to it."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final

from ..schema.gpus import Gpu
from .model import Crash, Problem, State, Stop, Unknown
from .model.kernel_name import hand_written_name, has_generator
from .model.reject import Described
from .model.values import numbers
from .work.arguments import CUSTOM_KERNEL_ARGUMENTS_UNMODELLED, check_arguments
from .work.split_u import SINGLE_KERNEL

_DEFAULT_THREADS: Final = 256
_TILE_KEYS: Final = ("MacroTile0", "MacroTile1", "DepthU")
_TILE_GRIDS: Final = ("One", "TilesX", "TilesY", "Batch", "TilesXY", "TilesXYBatch")  # one workgroup for each tile


CUSTOM_KERNEL_SOURCE: Final = Unknown(
    "custom-kernel-source",
    rule="yamlcheck cannot judge a solution with a CustomKernelName without that kernel's assembly file, whose "
    "settings override the solution's.",
    message="the settings of custom kernel {CustomKernelName} are in its assembly file, which is not at hand",
    help="pass --custom-kernels with the folder that holds {CustomKernelName}.s",
    keys=["CustomKernelName"],
)
KERNEL_GENERATOR: Final = Unknown(
    "kernel-generator",
    rule="yamlcheck cannot judge a solution whose CustomKernel names a generator, which decides its settings.",
    message="the kernel comes from the generator {generator}, and kernel generators are newer than yamlcheck",
    help="build the solution to be sure, or upgrade yamlcheck",
    keys=["CustomKernel"],
    since="custom-kernel-mapping",
)


def described_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """The assembly's own mapping counts. Without the assembly, the stored one is taken for a copy of it."""
    name = hand_written_name(s)
    if name is None:
        return
    mapping: Any = s.CustomKernel
    if has_generator(mapping):
        raise KERNEL_GENERATOR(generator=mapping["generator"])
    if (config := s.kernel_config) is not None:
        own = config.get("CustomKernel")
        if not own and (version := _loop_version(s)):
            raise CUSTOM_KERNEL_ARGUMENTS_UNMODELLED(name=name, version=version)
        _launch(s, p, own or _inferred(name, config), name)
        raise Described()
    if isinstance(mapping, dict) and mapping.get("name") == name:
        with suppress(Stop):  # the assembly may put it right
            _launch(s, p, mapping, name)
            raise Described()
    key = "CustomKernelName" if s.CustomKernelName == name else "CustomKernel"
    raise CUSTOM_KERNEL_SOURCE(key=key, CustomKernelName=name)


def _loop_version(s: State) -> object:
    return s.InternalSupportParams.get("PersistentLoopArgsVersion", 0)


def _inferred(name: str, config: Mapping[str, Any]) -> dict[str, Any]:
    """The mapping of an assembly file that has none, from its matrix instruction or else from its name."""
    shapes = {
        "MatrixInstruction": config.get("MatrixInstruction", config.get("MIBlock")) or [0, 0],
        "MIWaveTile": config.get("MIWaveTile", [1, 1]),
        "MIWaveGroup": config.get("MIWaveGroup", [1, 1]),
    }
    factors = [numbers(key, shape, 2) for key, shape in shapes.items()]
    tile = [math.prod(int(factor[side]) for factor in factors) for side in (0, 1)] + [config.get("DepthU", 0)]
    if not (tile[0] and tile[1]) and (spelt := re.search(r"MT(\d{1,9})x(\d{1,9})x(\d{1,9})", name)):
        tile = [int(side) for side in spelt.groups()]
    threads = [config.get("~MaxThreads") or _DEFAULT_THREADS, 1, 1]
    return {"macrotile": tile, "threads": threads, "grid": ["TilesXYBatchGSU", "One", "One"]}


def _numbers(value: object) -> list[int] | None:
    return value if isinstance(value, list) and all(isinstance(item, int) for item in value) else None


CUSTOM_KERNEL_MALFORMED: Final = Crash(
    "custom-kernel-malformed",
    rule="A CustomKernel mapping gives a tile, three positive thread counts and a grid.",
    message="custom kernel {name} has no usable {field}",
    help="correct CustomKernel in the custom.config of {name}.s",
    keys=["CustomKernel", "CustomKernelName"],
    since="custom-kernel-mapping",
)
CUSTOM_KERNEL_WITHOUT_TILE: Final = Crash(
    "custom-kernel-without-tile",
    rule="A hand-written kernel has a positive macro tile and depth.",
    message="neither custom kernel {name} nor its solution gives {size}",
    help="give CustomKernel a macrotile of three positive numbers",
    keys=["CustomKernel", "CustomKernelName"],
    since="custom-kernel-mapping",
)


def _launch(s: State, p: Problem, mapping: Any, name: str) -> None:
    if not isinstance(mapping, dict):
        raise CUSTOM_KERNEL_MALFORMED(name=name, field="mapping")
    tile, threads = _numbers(mapping.get("macrotile") or []), _numbers(mapping.get("threads"))
    if tile is None:
        raise CUSTOM_KERNEL_MALFORMED(name=name, field="macrotile")
    if threads is None or len(threads) < 3 or min(threads) <= 0:
        raise CUSTOM_KERNEL_MALFORMED(name=name, field="threads")
    sides = []
    for key, side in zip(_TILE_KEYS, [*tile, 0, 0, 0], strict=False):
        size = side if side > 0 else s.stored(key)
        if not isinstance(size, int) or size <= 0:
            raise CUSTOM_KERNEL_WITHOUT_TILE(name=name, size=key)
        sides.append(size)
    s.MacroTile0, s.MacroTile1, s.DepthU = sides
    s.NumThreads = math.prod(threads[:3])
    s.NumElementsPerThread = s.MacroTile0 * s.MacroTile1 // s.NumThreads
    s.CustomKernel = {**mapping, "name": name, "macrotile": sides}
    s.LocalSplitU = s.a.GlobalReadVectorWidth = s.b.GlobalReadVectorWidth = s.StoreVectorWidth = 1
    s.ThreadTile0 = s.ThreadTile1 = s.MathClocksUnrolledLoop = 0
    s.CUOccupancy = -1
    _divide_work(s, p, mapping, name)
    if s.has("execution-policy"):
        check_arguments(name, mapping, _loop_version(s))


CUSTOM_KERNEL_GRID_UNSPLIT: Final = Crash(
    "custom-kernel-grid-unsplit",
    rule="If the grid in a CustomKernel mapping has just one workgroup for each tile, GlobalSplitU must be 0 or 1.",
    message="GlobalSplitU is {GlobalSplitU}, but the grid of {name} is {grid}",
    help="set GlobalSplitU to 1",
    keys=["GlobalSplitU", "CustomKernel"],
    since="custom-kernel-mapping",
)


def _divide_work(s: State, p: Problem, mapping: Mapping[str, Any], name: str) -> None:
    grid = mapping.get("grid", [])
    if not isinstance(grid, list):
        raise CUSTOM_KERNEL_MALFORMED(name=name, field="grid")
    if all(extent in _TILE_GRIDS for extent in grid):
        if s.GlobalSplitU not in (0, 1):
            raise CUSTOM_KERNEL_GRID_UNSPLIT(name=name, grid=", ".join(grid))
        s.set_support("SupportUserGSU", False)
    algorithm = s.GlobalSplitUAlgorithm
    size = mapping.get("workspaceSizePerElemC", 0)
    if s.StreamK and not s.StreamKForceDPOnly and not s.StreamKAtomic:
        s._GlobalAccumulation = "PartialsBuffer"
        if mapping.get("workspaceType", "None") == "None":
            size = int(p.compute_type.bytes)
    else:
        staged = algorithm == "SingleBuffer" and p.compute_type is not p.dest_type
        buffered = staged or algorithm in ("MultipleBuffer", SINGLE_KERNEL)
        s._GlobalAccumulation = algorithm if buffered else None
    s._WorkspaceSizePerElemC = size
    gradient = p.UseBias and p.Gradient
    s._WorkspaceSizePerElemBias = mapping.get("workspaceSizePerElemBias", 0) if gradient else 0


def kernel_source(s: State, p: Problem, gpu: Gpu) -> None:
    """Before the mappings, a custom kernel was derived, with the settings in its assembly laid over the solution."""
    if s.CustomKernelName and s.kernel_config is None:
        raise CUSTOM_KERNEL_SOURCE()
