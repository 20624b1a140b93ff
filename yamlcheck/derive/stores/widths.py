"""How the results of a tile are shared among the threads and written out."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Number, Problem, Reject, State, overrides
from ..model.stand_ins import Decimal

_STORE_REGISTERS: Final = 4  # buffer_store_dwordx4
LIGHT_LDS_BYTES: Final = 32 * 1024  # up to here, two workgroups share a compute unit
_HEAVY_ACCUMULATOR_BYTES: Final = 128 * 1024
_STORE_BATCH: Final = 16
_PREFETCHED_STORES: Final = 16

STORE_WIDTH_ZERO: Final = Crash(
    "store-width-zero",
    rule="StoreVectorWidth cannot be 0.",
    message="StoreVectorWidth is 0",
    help="set StoreVectorWidth to -1 or to a width",
    keys=["StoreVectorWidth"],
)
STORE_SPLITS_VECTOR: Final = Reject(
    "store-splits-vector",
    rule="With SourceSwap, StoreVectorWidth must divide VectorWidthA.",
    message="StoreVectorWidth {StoreVectorWidth} does not divide VectorWidthA {VectorWidthA}, which is what a "
    "lane holds side by side under SourceSwap",
    help="set StoreVectorWidth to {VectorWidthA} or -1",
    keys=["StoreVectorWidth", "VectorWidthA", "SourceSwap"],
)
STORE_SPLITS_RESULTS: Final = Reject(
    "store-splits-results",
    rule="Without SourceSwap, StoreVectorWidth must divide VectorWidthA times MIOutputVectorWidth.",
    message="StoreVectorWidth {StoreVectorWidth} does not divide a lane's {VectorWidthA} x {MIOutputVectorWidth} "
    "= {adjacent} adjacent results",
    help="use a divisor of {adjacent}, or -1",
    keys=["StoreVectorWidth", "VectorWidthA", "SourceSwap"],
)


overrides("StoreVectorWidth", "VectorWidthA", "SourceSwap")


def store_vector_width(s: State, p: Problem, gpu: Gpu) -> None:
    """A store writes results that one lane holds side by side."""
    matrix, width = s.EnableMatrixInstruction, s.a.VectorWidth
    if s.StoreVectorWidth == -1:
        plain = s.SourceSwap or not matrix or s.LocalSplitU > 1
        s.StoreVectorWidth = width if plain else _accumulator_store_width(s, p)
    if not matrix or s.UseSubtileImpl:
        return
    store = s.StoreVectorWidth
    if store == 0:
        raise STORE_WIDTH_ZERO()
    if s.SourceSwap:
        if width % store:
            raise STORE_SPLITS_VECTOR()
    elif (adjacent := width * s.MIOutputVectorWidth) % store:
        raise STORE_SPLITS_RESULTS(adjacent=adjacent)


def _accumulator_store_width(s: State, p: Problem) -> int:
    widest = int(_STORE_REGISTERS // p.dest_type.registers)
    if p.dest_type.is_single_complex:
        return widest
    adjacent = s.a.VectorWidth * s.MIOutputVectorWidth
    return adjacent if adjacent <= widest else int(s.MIOutputVectorWidth)


FEWER_RESULTS_THAN_THREADS: Final = Reject(
    "fewer-results-than-threads",
    rule="MacroTile0 times MacroTile1 must be large enough to give each of NumThreads threads a result to write.",
    message="{NumThreads} threads share only {results} results",
    help="lower LocalSplitU, the third entry of WorkGroup",
    keys=["LocalSplitU", "NumThreads", "MacroTile0", "MacroTile1"],
)
RESULTS_SPLIT_VECTOR: Final = Reject(
    "results-split-vector",
    rule="If a thread writes more results than VectorWidthA, their number must be a multiple of it.",
    message="a thread's {NumElementsPerThread} results are not whole vectors of {GlobalWriteVectorWidth}",
    help="lower VectorWidthA or LocalSplitU",
    keys=["VectorWidthA", "LocalSplitU", "MacroTile0", "MacroTile1", "NumThreads"],
)


def results_per_thread(s: State, p: Problem, gpu: Gpu) -> None:
    """Every thread writes a whole number of vectors, and at least one."""
    results = s.MacroTile0 * s.MacroTile1 * s.NumWaveSplitK
    if results < s.NumThreads:
        raise FEWER_RESULTS_THAN_THREADS(results=results)
    s.NumElementsPerThread = share = results // s.NumThreads
    s.GlobalWriteVectorWidth = width = min(int(s.a.VectorWidth), share)
    if share % width:
        raise RESULTS_SPLIT_VECTOR()
    s.NumGlobalWriteVectorsPerThread = share // width


def has_heavy_accumulators(s: State, p: Problem) -> bool:
    """Whether the accumulators alone keep a second workgroup off the compute unit."""
    return bool(p.compute_type.bytes * s.MacroTile0 * s.MacroTile1 > _HEAVY_ACCUMULATOR_BYTES)


def store_batches(s: State, p: Problem, gpu: Gpu) -> None:
    """Stores are batched only if another workgroup can run in the gaps."""
    if s.NumElementsPerBatchStore != -1:
        return
    if s.lds_bytes > LIGHT_LDS_BYTES or has_heavy_accumulators(s, p):
        s.NumElementsPerBatchStore = s.StoreSyncOpt = 0
        s.StorePriorityOpt = s.GroupLoadStore = False
    else:
        s.NumElementsPerBatchStore = 1 if p.data_type.bytes == 8 else _STORE_BATCH


def partial_sum_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel that sums its own GlobalSplitU parts may prefetch them, into at most 64 registers."""
    if s._GlobalAccumulation != "MultipleBufferSingleKernel" and s.AdaptiveGemmGSUA == 0:
        s.MbskPrefetchMethod = 0
        return
    if s.MbskPrefetchMethod == -1:
        s.MbskPrefetchMethod = int(s.NumElementsPerThread // s.StoreVectorWidth >= 4)
    if s.MbskPrefetchMethod == 1:
        stores: Number = _PREFETCHED_STORES
        registers = s.StoreVectorWidth * p.compute_type.registers
        if registers > _STORE_REGISTERS:
            stores = int(_PREFETCHED_STORES // (registers // _STORE_REGISTERS))
            if p.compute_type.registers < 1:  # a build gets a float here, which its own type check then refuses
                stores = Decimal("NumElementsPerBatchStore", float(stores))
        s.NumMbskPrefetchElements = stores
        if s.NumElementsPerBatchStore == 0 or s.NumElementsPerBatchStore > stores:
            s.NumElementsPerBatchStore = stores
