"""The work of a thread, a wave and a workgroup."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .hardware import GFX942, GFX950
from .limits import stored_sizes

_TILE_KEYS = ("ThreadTile0", "ThreadTile1", "SubGroup0", "SubGroup1", "LocalSplitU", "NumWaveSplitK")
_MULTI_BLOCK_SIDE = 4  # a 4x4 instruction computes many small blocks side by side


def batching(s: State, p: Problem, gpu: Gpu) -> None:
    """A problem given as arrays of pointers is a batched one."""
    if not p.values["StridedBatched"] and not p.values["Batched"]:
        raise Rejected("pointer-batch-not-batched")


def thread_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """The matrix instruction, or else ThreadTile and WorkGroup, says what each thread computes."""
    matrix = s.get("EnableMatrixInstruction")
    if matrix is None:
        matrix = _looks_like_matrix_kernel(s)
    if matrix == 1:
        _instruction_shape(s, p, gpu)
        _matrix_tile(s)
    elif matrix == 0:
        _mac_tile(s)
    elif all(key in s for key in _TILE_KEYS):
        # Neither true nor false: a build derives nothing and goes on with what is stored.
        stored_sizes(s, _TILE_KEYS)
    else:
        raise Crashed("value-unusable", key="EnableMatrixInstruction", value=matrix)


def _looks_like_matrix_kernel(s: State) -> bool:
    if len(s.get("MIBlock", ())) == 6 and len(s.get("MIWaveGroup", ())) == 2 and len(s.get("MIWaveTile", ())) == 2:
        return True
    if len(s["WorkGroup"]) == 3 and len(s["ThreadTile"]) == 2:
        return False
    raise Rejected("kernel-kind-undetermined")


def _instruction_shape(s: State, p: Problem, gpu: Gpu) -> None:
    block = s["MIBlock"]
    s["MatrixInstM"], s["MatrixInstN"] = block[0], block[1]
    s["MatrixInstK"], s["MatrixInstB"] = block[2], block[3]
    s["MatrixInstBM"], s["MatrixInstBN"] = block[4], block[5]
    if "MIInputPerThreadA" not in s:
        s["MIInputPerThreadA"] = s["MIInputPerThreadB"] = s["MIInputPerThread"]
    # Swapping the sources transposes the accumulator, which shows only if it is not square.
    if s["SourceSwap"] and block[0] != block[1]:
        s["MatrixInstM"], s["MatrixInstN"] = block[1], block[0]
        s["MIInputPerThreadA"], s["MIInputPerThreadB"] = s["MIInputPerThreadB"], s["MIInputPerThreadA"]
    s["MIOutputVectorWidth"], s["MIRegPerOut"] = _accumulator_layout(p, gpu)


def _accumulator_layout(p: Problem, gpu: Gpu) -> tuple[int, int]:
    """How many neighbouring results a lane holds, and the registers that each takes."""
    caps = gpu.caps
    if caps["HasMFMA"]:
        return (1, 2) if p.data_type.accumulates_as == "f64" else (4, 1)
    if caps["HasWMMA_V1"]:
        return 1, 1
    return (8, 1) if caps["HasWMMA_V2"] or caps["HasWMMA_V3"] else (4, 1)


def _matrix_tile(s: State) -> None:
    m, n, tile, waves = s["MatrixInstM"], s["MatrixInstN"], s["MIWaveTile"], s["MIWaveGroup"]
    s["LocalSplitU"] = s["WorkGroup"][2]
    s["NumWaveSplitK"] = 1
    if s["MIBlock"][0] == _MULTI_BLOCK_SIDE:
        outputs = s["MIOutputVectorWidth"]
        s["ThreadTile0"] = tile[0] * outputs
        s["ThreadTile1"] = tile[1]
        s["SubGroup0"] = waves[0] * m * s["MatrixInstBM"] // outputs
        s["SubGroup1"] = waves[1] * n * s["MatrixInstBN"]
    else:
        lanes = s["WavefrontSize"]
        s["ThreadTile0"] = s["MatrixInstBM"] * tile[0] * (m * n // lanes)
        s["ThreadTile1"] = s["MatrixInstBN"] * tile[1]
        s["SubGroup0"] = waves[0] * (lanes // n)
        s["SubGroup1"] = waves[1] * n


def _mac_tile(s: State) -> None:
    tile, group = s["ThreadTile"], s["WorkGroup"]
    s["ThreadTile0"], s["ThreadTile1"] = tile[0], tile[1]
    s["SubGroup0"], s["SubGroup1"] = group[0], group[1]
    s["LocalSplitU"], s["NumWaveSplitK"] = (1, group[2]) if s["WaveSplitK"] else (group[2], 1)
    s["MIWaveGroup"] = [group[0] // s["WavefrontSize"], group[1]]


def thread_count(s: State, p: Problem, gpu: Gpu) -> None:
    """A workgroup is launched as whole waves."""
    s["NumThreads"] = threads = s["SubGroup0"] * s["SubGroup1"] * s["LocalSplitU"] * s["NumWaveSplitK"]
    s["NumWaves"], spare = divmod(threads, s["WavefrontSize"])
    if spare:
        raise Rejected("workgroup-partial-wave")


def macro_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """A workgroup computes the tiles of all its threads, and a written MacroTile agrees."""
    s["MacroTile0"] = rows = s["SubGroup0"] * s["ThreadTile0"]
    s["MacroTile1"] = columns = s["SubGroup1"] * s["ThreadTile1"]
    if "MacroTile" in s and (rows != s["MacroTile"][0] or columns != s["MacroTile"][1]):
        raise Rejected("macro-tile-mismatch")


def dot2_choice(s: State, p: Problem, gpu: Gpu) -> None:
    """Without a matrix instruction, 16-bit inputs summed in fp32 use dot2 on gfx942 (half only) and gfx950."""
    kind = p.data_type
    s["UseDotInstruction"] = (
        not s["EnableMatrixInstruction"]
        and p.high_precision_accumulate
        and ((kind.is_half and gpu.isa in (GFX942, GFX950)) or (kind.is_bfloat16 and gpu.isa == GFX950))
    )


def dot2_split(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a dot2 kernel splits K within a wave."""
    if s["UseDotInstruction"]:
        s["NumDotElements"] = 2
    elif s["WaveSplitK"]:
        raise Rejected("wave-split-needs-dot2")


def dual_fmac(s: State, p: Problem, gpu: Gpu) -> None:
    """Dual-issue FMAs pair up the 2x2 blocks of a plain fp32 thread tile; elsewhere the request is dropped."""
    if s["UseDualFMAC"] and (
        s["KernelLanguage"] != "Assembly"
        or s["EnableMatrixInstruction"]
        or not p.data_type.is_single
        or p.xf32
        or s["ThreadTile0"] % 2
        or s["ThreadTile1"] % 2
        or not gpu.caps["v_dual_fmac_f32"]
    ):
        s["UseDualFMAC"] = False
