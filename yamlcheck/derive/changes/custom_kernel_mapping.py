"""A hand-written kernel is not derived: a CustomKernel mapping says how to launch it, and no reject applies."""

import math
import re
from collections.abc import Mapping
from typing import Any

from ...schema.gpus import Gpu
from ..inputs import LAYERS
from ..passes import custom_kernels, split_u
from ..problem import Problem
from ..state import Crashed, Described, State, Unconfirmed
from .edits import instead_of
from .kernel_name import hand_written_name

_DEFAULT_THREADS = 256
_TILE_KEYS = ("MacroTile0", "MacroTile1", "DepthU")
_TILE_GRIDS = ("One", "TilesX", "TilesY", "Batch", "TilesXY", "TilesXYBatch")  # one workgroup for each tile
_FIXED = {
    **dict.fromkeys(("LocalSplitU", "GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "StoreVectorWidth"), 1),
    **dict.fromkeys(("ThreadTile0", "ThreadTile1", "MathClocksUnrolledLoop"), 0),
    "CUOccupancy": -1,
}


def described_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """The assembly's own mapping counts. Without the assembly, the stored one is taken for a copy of it."""
    name = hand_written_name(s)
    if name is None:
        return
    kernel = s[LAYERS][2]
    if kernel is not None:
        _launch(s, p, kernel.get("CustomKernel") or _inferred(name, kernel), name)
        raise Described
    mapping = s.get("CustomKernel")
    if isinstance(mapping, dict) and mapping.get("name") == name:
        try:
            _launch(s, p, mapping, name)
        except Crashed:
            pass  # the assembly may put it right
        else:
            raise Described
    key = "CustomKernelName" if s["CustomKernelName"] == name else "CustomKernel"
    raise Unconfirmed("custom-kernel-source", key=key, CustomKernelName=name)


def _inferred(name: str, kernel: Mapping[str, Any]) -> dict[str, Any]:
    """The mapping of an assembly file that has none, from its matrix instruction or else from its name."""
    instruction = kernel.get("MatrixInstruction", kernel.get("MIBlock")) or (0, 0)
    wave_tile, waves = kernel.get("MIWaveTile", (1, 1)), kernel.get("MIWaveGroup", (1, 1))
    factors = [(instruction[side], wave_tile[side], waves[side]) for side in (0, 1)]
    tile = [math.prod(map(int, side)) for side in factors] + [kernel.get("DepthU", 0)]
    if not (tile[0] and tile[1]) and (spelt := re.search(r"MT(\d{1,9})x(\d{1,9})x(\d{1,9})", name)):
        tile = [int(side) for side in spelt.groups()]
    threads = [kernel.get("~MaxThreads") or _DEFAULT_THREADS, 1, 1]
    return {"macrotile": tile, "threads": threads, "grid": ["TilesXYBatchGSU", "One", "One"]}


def _numbers(value: object) -> list[int] | None:
    return value if isinstance(value, list) and all(isinstance(item, int) for item in value) else None


def _launch(s: State, p: Problem, mapping: Any, name: str) -> None:
    if not isinstance(mapping, dict):
        raise Crashed("custom-kernel-malformed", name=name, field="mapping")
    tile, threads = _numbers(mapping.get("macrotile") or []), _numbers(mapping.get("threads"))
    if tile is None:
        raise Crashed("custom-kernel-malformed", name=name, field="macrotile")
    if threads is None or len(threads) < 3 or min(threads) <= 0:
        raise Crashed("custom-kernel-malformed", name=name, field="threads")
    for key, side in zip(_TILE_KEYS, [*tile, 0, 0, 0], strict=False):
        if side > 0:
            s[key] = side
        elif not isinstance(s.get(key), int) or s[key] <= 0:
            raise Crashed("custom-kernel-without-tile", name=name, size=key)
    s["NumThreads"] = math.prod(threads[:3])
    s["NumElementsPerThread"] = s["MacroTile0"] * s["MacroTile1"] // s["NumThreads"]
    s["CustomKernel"] = {**mapping, "name": name, "macrotile": [s[key] for key in _TILE_KEYS]}
    s.update(_FIXED)
    _divide_work(s, p, mapping, name)


def _divide_work(s: State, p: Problem, mapping: Mapping[str, Any], name: str) -> None:
    grid = mapping.get("grid", [])
    if not isinstance(grid, list):
        raise Crashed("custom-kernel-malformed", name=name, field="grid")
    if all(extent in _TILE_GRIDS for extent in grid):
        if s["GlobalSplitU"] not in (0, 1):
            raise Crashed("custom-kernel-grid-unsplit", name=name, grid=", ".join(grid))
        s["InternalSupportParams"] = {**s["InternalSupportParams"], "SupportUserGSU": False}
    algorithm = s["GlobalSplitUAlgorithm"]
    size = mapping.get("workspaceSizePerElemC", 0)
    if s["StreamK"] and not s["StreamKForceDPOnly"] and not s["StreamKAtomic"]:
        s["_GlobalAccumulation"] = "PartialsBuffer"
        if mapping.get("workspaceType", "None") == "None":
            size = int(p.compute_type.bytes)
    else:
        staged = algorithm == "SingleBuffer" and p.compute_type is not p.dest_type
        buffered = staged or algorithm in ("MultipleBuffer", split_u.SINGLE_KERNEL)
        s["_GlobalAccumulation"] = algorithm if buffered else None
    s["_WorkspaceSizePerElemC"] = size
    gradient = p.values["UseBias"] and p.values["Gradient"]
    s["_WorkspaceSizePerElemBias"] = mapping.get("workspaceSizePerElemBias", 0) if gradient else 0


EDITS = (instead_of(custom_kernels.kernel_source, described_kernel),)
