"""How the results of a tile are shared among the threads and written out."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State

_STORE_REGISTERS = 4  # buffer_store_dwordx4
LIGHT_LDS_BYTES = 32 * 1024  # up to here, two workgroups share a compute unit
_HEAVY_ACCUMULATOR_BYTES = 128 * 1024
_STORE_BATCH = 16
_PREFETCHED_STORES = 16


def store_vector_width(s: State, p: Problem, gpu: Gpu) -> None:
    """A store writes results that one lane holds side by side."""
    matrix, width = s["EnableMatrixInstruction"], s["VectorWidthA"]
    if s["StoreVectorWidth"] == -1:
        plain = s["SourceSwap"] or not matrix or s["LocalSplitU"] > 1
        s["StoreVectorWidth"] = width if plain else _accumulator_store_width(s, p)
    if not matrix or s["UseSubtileImpl"]:
        return
    store = s["StoreVectorWidth"]
    if store == 0:
        raise Crashed("store-width-zero")
    if s["SourceSwap"]:
        if width % store:
            raise Rejected("store-splits-vector")
    elif (adjacent := width * s["MIOutputVectorWidth"]) % store:
        raise Rejected("store-splits-results", adjacent=adjacent)


def _accumulator_store_width(s: State, p: Problem) -> float:
    widest = _STORE_REGISTERS // p.dest_type.registers
    if p.dest_type.is_single_complex:
        return widest
    results: int = s["MIOutputVectorWidth"]
    adjacent: int = s["VectorWidthA"] * results
    return adjacent if adjacent <= widest else results


def results_per_thread(s: State, p: Problem, gpu: Gpu) -> None:
    """Every thread writes a whole number of vectors, and at least one."""
    results = s["MacroTile0"] * s["MacroTile1"] * s["NumWaveSplitK"]
    if results < s["NumThreads"]:
        raise Rejected("fewer-results-than-threads", results=results)
    s["NumElementsPerThread"] = share = results // s["NumThreads"]
    s["GlobalWriteVectorWidth"] = width = min(s["VectorWidthA"], share)
    if share % width:
        raise Rejected("results-split-vector")
    s["NumGlobalWriteVectorsPerThread"] = share // width


def has_heavy_accumulators(s: State, p: Problem) -> bool:
    """Whether the accumulators alone keep a second workgroup off the compute unit."""
    return bool(p.compute_type.bytes * s["MacroTile0"] * s["MacroTile1"] > _HEAVY_ACCUMULATOR_BYTES)


def store_batches(s: State, p: Problem, gpu: Gpu) -> None:
    """Stores are batched only if another workgroup can run in the gaps."""
    if s["NumElementsPerBatchStore"] != -1:
        return
    if s["~LdsBytes"] > LIGHT_LDS_BYTES or has_heavy_accumulators(s, p):
        s["NumElementsPerBatchStore"] = s["StoreSyncOpt"] = 0
        s["StorePriorityOpt"] = s["GroupLoadStore"] = False
    else:
        s["NumElementsPerBatchStore"] = 1 if p.data_type.bytes == 8 else _STORE_BATCH


def partial_sum_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel that sums its own GlobalSplitU parts may prefetch them, into at most 64 registers."""
    if s["_GlobalAccumulation"] != "MultipleBufferSingleKernel" and s["AdaptiveGemmGSUA"] == 0:
        s["MbskPrefetchMethod"] = 0
        return
    if s["MbskPrefetchMethod"] == -1:
        s["MbskPrefetchMethod"] = int(s["NumElementsPerThread"] // s["StoreVectorWidth"] >= 4)
    if s["MbskPrefetchMethod"] == 1:
        stores: float = _PREFETCHED_STORES
        registers = s["StoreVectorWidth"] * p.compute_type.registers
        if registers > _STORE_REGISTERS:
            stores //= registers // _STORE_REGISTERS
        s["NumMbskPrefetchElements"] = stores
        if s["NumElementsPerBatchStore"] == 0 or s["NumElementsPerBatchStore"] > stores:
            s["NumElementsPerBatchStore"] = stores
