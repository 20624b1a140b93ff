"""The work of a thread, a wave and a workgroup."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Problem, Reject, State, derives, is_stored, overrides
from ..model.stand_ins import UNUSABLE_VALUE
from ..model.values import is_blank, number, required
from .limits import sane_size

_TILE_KEYS: Final = ("ThreadTile0", "ThreadTile1", "SubGroup0", "SubGroup1", "LocalSplitU", "NumWaveSplitK")
_MULTI_BLOCK_SIDE: Final = 4  # a 4x4 instruction computes many small blocks side by side

POINTER_BATCH_NOT_BATCHED: Final = Reject(
    "pointer-batch-not-batched",
    rule="StridedBatched can be false only if Batched is true.",
    message="StridedBatched is false, which means a batch of pointers, but Batched is false too",
    help="set Batched or StridedBatched to true",
    keys=["StridedBatched", "Batched"],
)


def batching(s: State, p: Problem, gpu: Gpu) -> None:
    """A problem given as arrays of pointers is a batched one."""
    if not p.StridedBatched and not p.Batched:
        raise POINTER_BATCH_NOT_BATCHED()


def thread_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """The matrix instruction, or else ThreadTile and WorkGroup, says what each thread computes."""
    matrix = s.EnableMatrixInstruction
    if is_blank(matrix):
        matrix = _looks_like_matrix_kernel(s)
    if matrix == 1:
        _instruction_shape(s, p, gpu)
        _matrix_tile(s)
    elif matrix == 0:
        _mac_tile(s)
    elif all(s.stored(key) is not ABSENT for key in _TILE_KEYS):
        # Neither true nor false: a build derives nothing and goes on with what is stored.
        for key in _TILE_KEYS:
            s.assign(key, int(sane_size(key, number(key, s.stored(key)))))
    else:
        raise UNUSABLE_VALUE(key="EnableMatrixInstruction", value=matrix)


KERNEL_KIND_UNDETERMINED: Final = Reject(
    "kernel-kind-undetermined",
    rule="Without EnableMatrixInstruction, a solution needs either MIBlock, MIWaveGroup and MIWaveTile, or WorkGroup "
    "and ThreadTile, in full.",
    message="EnableMatrixInstruction is not set, and neither the MI lists nor WorkGroup and ThreadTile are complete",
    help="set EnableMatrixInstruction, and give WorkGroup three numbers and ThreadTile two",
    keys=["EnableMatrixInstruction", "WorkGroup", "ThreadTile", "MIBlock", "MIWaveGroup", "MIWaveTile"],
)


def _looks_like_matrix_kernel(s: State) -> bool:
    shapes = (s.MIBlock, s.MIWaveGroup, s.MIWaveTile)
    if [len(shape) for shape in shapes if is_stored(shape)] == [6, 2, 2]:
        return True
    if len(s.WorkGroup) == 3 and len(s.ThreadTile) == 2:
        return False
    raise KERNEL_KIND_UNDETERMINED()


derives("MatrixInstM", formula="MIBlock[0]", kernel="matrix")
derives("MatrixInstN", formula="MIBlock[1]", kernel="matrix")
derives("MatrixInstK", formula="MIBlock[2]", kernel="matrix")
derives("MatrixInstB", formula="MIBlock[3]", kernel="matrix")
derives("MatrixInstBM", formula="MIBlock[4]", kernel="matrix")
derives("MatrixInstBN", formula="MIBlock[5]", kernel="matrix")
overrides("MIInputPerThread@", "MIInputPerThread")


def _instruction_shape(s: State, p: Problem, gpu: Gpu) -> None:
    block = s.MIBlock
    s.MatrixInstM, s.MatrixInstN = block[0], block[1]
    s.MatrixInstK, s.MatrixInstB = block[2], block[3]
    s.MatrixInstBM, s.MatrixInstBN = block[4], block[5]
    if not is_stored(s.a.MIInputPerThread):
        s.a.MIInputPerThread = s.b.MIInputPerThread = required(s.MIInputPerThread)
    # Swapping the sources transposes the accumulator, which shows only if it is not square.
    if s.SourceSwap and block[0] != block[1]:
        s.MatrixInstM, s.MatrixInstN = block[1], block[0]
        s.a.MIInputPerThread, s.b.MIInputPerThread = required(s.b.MIInputPerThread), s.a.MIInputPerThread
    s.MIOutputVectorWidth, s.MIRegPerOut = _accumulator_layout(p, gpu)


def _accumulator_layout(p: Problem, gpu: Gpu) -> tuple[int, int]:
    """How many neighbouring results a lane holds, and the registers that each takes."""
    caps = gpu.caps
    if caps["HasMFMA"]:
        return (1, 2) if p.data_type.accumulates_as == "f64" else (4, 1)
    if caps["HasWMMA_V1"]:
        return 1, 1
    return (8, 1) if caps["HasWMMA_V2"] or caps["HasWMMA_V3"] else (4, 1)


derives(
    "ThreadTile0", formula="MIWaveTile[0] * MatrixInstBM * MatrixInstM * MatrixInstN / WavefrontSize", kernel="matrix"
)
derives("ThreadTile1", formula="MIWaveTile[1] * MatrixInstBN", kernel="matrix")
derives("SubGroup0", formula="MIWaveGroup[0] * WavefrontSize / MatrixInstN", kernel="matrix")
derives("SubGroup1", formula="MIWaveGroup[1] * MatrixInstN", kernel="matrix")
derives("LocalSplitU", formula="WorkGroup[2]", kernel="matrix")
derives("NumWaveSplitK", kernel="matrix")


def _matrix_tile(s: State) -> None:
    m, n, tile, waves = s.MatrixInstM, s.MatrixInstN, s.MIWaveTile, s.MIWaveGroup
    s.LocalSplitU = int(s.WorkGroup[2])
    s.NumWaveSplitK = 1
    if s.MIBlock[0] == _MULTI_BLOCK_SIDE:
        outputs = s.MIOutputVectorWidth
        s.ThreadTile0 = tile[0] * outputs
        s.ThreadTile1 = int(tile[1])
        s.SubGroup0 = waves[0] * m * s.MatrixInstBM // outputs
        s.SubGroup1 = waves[1] * n * s.MatrixInstBN
    else:
        lanes = s.WavefrontSize
        s.ThreadTile0 = s.MatrixInstBM * tile[0] * (m * n // lanes)
        s.ThreadTile1 = s.MatrixInstBN * tile[1]
        s.SubGroup0 = waves[0] * (lanes // n)
        s.SubGroup1 = waves[1] * n


derives("MatrixInstM", kernel="mac")
derives("MatrixInstN", kernel="mac")
derives("MatrixInstK", kernel="mac")
derives("MIWaveGroup", "WorkGroup", "WavefrontSize", kernel="mac")
derives("ThreadTile#", formula="ThreadTile[#]", kernel="mac")
derives("SubGroup#", formula="WorkGroup[#]", kernel="mac")
derives("LocalSplitU", "WorkGroup", "WaveSplitK", kernel="mac")
derives("NumWaveSplitK", "WorkGroup", "WaveSplitK", kernel="mac")


def _mac_tile(s: State) -> None:
    tile, group = s.ThreadTile, s.WorkGroup
    s.ThreadTile0, s.ThreadTile1 = int(tile[0]), int(tile[1])
    s.SubGroup0, s.SubGroup1 = int(group[0]), int(group[1])
    splits = int(group[2])
    s.LocalSplitU, s.NumWaveSplitK = (1, splits) if s.WaveSplitK else (splits, 1)
    s.MIWaveGroup = [group[0] // s.WavefrontSize, group[1]]


WORKGROUP_PARTIAL_WAVE: Final = Reject(
    "workgroup-partial-wave",
    rule="NumThreads must be a multiple of WavefrontSize.",
    message="{NumThreads} threads do not fill whole waves of {WavefrontSize}",
    help="make the thread count a multiple of {WavefrontSize}",
    keys=["NumThreads", "WavefrontSize"],
)


derives("NumWaves", formula="NumThreads / WavefrontSize")
derives("NumThreads", formula="MIWaveGroup[0] * MIWaveGroup[1] * LocalSplitU * WavefrontSize", kernel="matrix")
derives("NumThreads", formula="WorkGroup[0] * WorkGroup[1] * WorkGroup[2]", kernel="mac")


def thread_count(s: State, p: Problem, gpu: Gpu) -> None:
    """A workgroup is launched as whole waves."""
    s.NumThreads = threads = s.SubGroup0 * s.SubGroup1 * s.LocalSplitU * s.NumWaveSplitK
    s.NumWaves = threads // s.WavefrontSize
    if threads % s.WavefrontSize:
        raise WORKGROUP_PARTIAL_WAVE()


MACRO_TILE_MISMATCH: Final = Reject(
    "macro-tile-mismatch",
    rule="If MacroTile is written, it must equal the MacroTile0 and MacroTile1 that the other parameters give.",
    message="MacroTile is {MacroTile}, but the threads compute {MacroTile0}x{MacroTile1}",
    help="remove MacroTile, or write [{MacroTile0}, {MacroTile1}]",
    keys=["MacroTile", "MacroTile0", "MacroTile1"],
)


derives("MacroTile0", formula="MIWaveTile[0] * MIWaveGroup[0] * MatrixInstM * MatrixInstBM", kernel="matrix")
derives("MacroTile1", formula="MIWaveTile[1] * MIWaveGroup[1] * MatrixInstN * MatrixInstBN", kernel="matrix")
derives("MacroTile#", formula="ThreadTile[#] * WorkGroup[#]", kernel="mac")


def macro_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """A workgroup computes the tiles of all its threads, and a written MacroTile agrees."""
    s.MacroTile0 = s.SubGroup0 * s.ThreadTile0
    s.MacroTile1 = s.SubGroup1 * s.ThreadTile1
    if is_stored(s.MacroTile) and (s.MacroTile[0] != s.MacroTile0 or s.MacroTile[1] != s.MacroTile1):
        raise MACRO_TILE_MISMATCH()
