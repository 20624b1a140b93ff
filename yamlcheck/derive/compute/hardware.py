"""What the GPU decides: wave size, LDS size, and which features exist at all."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Problem, Reject, State, Tensor

GFX90A, GFX942, GFX950, GFX1250 = (9, 0, 10), (9, 4, 2), (9, 5, 0), (12, 5, 0)
_PRELOADS_ARGUMENTS: Final = {GFX90A, (9, 4, 0), (9, 4, 1), GFX942, GFX950, GFX1250}
_ABSOLUTE: Final = 2  # of SwInstructionPrefetch; -1 is automatic, 0 off and 1 relative

ISA_OF_ANOTHER_GPU: Final = Crash(
    "isa-of-another-gpu",
    rule="The ISA of a source or custom kernel must be the architecture of its logic file.",
    message="the kernel is for ISA {ISA}, which a build for {gpu} knows nothing about",
    help="move the solution to its own GPU's logic, or correct its ISA",
    keys=["ISA", "KernelLanguage", "CustomKernelName"],
)


def target_isa(s: State, p: Problem, gpu: Gpu) -> None:
    """A solution that brings its own ISA, as a source or custom kernel may, is for the GPU of its file."""
    if (s.ISA[0], s.ISA[1], s.ISA[2]) != gpu.isa:
        raise ISA_OF_ANOTHER_GPU()


def hardware_defaults(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, the wave is the GPU's narrowest and the LDS budget is all of its LDS."""
    if s.WavefrontSize == -1:
        s.WavefrontSize = 32 if gpu.caps["HasWave32"] else 64
    if s.MaxLDS == -1:
        s.MaxLDS = gpu.lds_bytes
    # The kernel generator measures these two later.
    s.CUOccupancy = -1
    s.MathClocksUnrolledLoop = 0


WAVE32_UNSUPPORTED: Final = Reject(
    "wave32-unsupported",
    rule="WavefrontSize 32 needs a GPU that has waves of 32 lanes.",
    message="{gpu} has no waves of 32 lanes",
    help="set WavefrontSize to 64",
    keys=["WavefrontSize"],
)
WAVE32_SOURCE_KERNEL: Final = Reject(
    "wave32-source-kernel",
    rule="WavefrontSize 32 needs KernelLanguage Assembly.",
    message="a Source kernel cannot have WavefrontSize 32",
    help="set KernelLanguage to Assembly",
    keys=["KernelLanguage", "WavefrontSize"],
)


def wave32_support(s: State, p: Problem, gpu: Gpu) -> None:
    """Waves of 32 lanes are for assembly kernels on GPUs that have them."""
    if s.WavefrontSize != 32:
        return
    if not gpu.caps["HasWave32"]:
        raise WAVE32_UNSUPPORTED()
    if s.KernelLanguage == "Source":
        raise WAVE32_SOURCE_KERNEL()


TDM_UNSUPPORTED: Final = Reject(
    "tdm-unsupported",
    rule="TDMInst needs a GPU with a tensor data mover.",
    message="TDMInst is {TDMInst}, but {gpu} has no tensor data mover",
    help="set TDMInst to 0",
    keys=["TDMInst"],
)
COMPACT_STORE_UNSUPPORTED: Final = Reject(
    "compact-store-unsupported",
    rule="CompactLoopStore needs a GPU with the instruction v_movrelsd_2_b32.",
    message="CompactLoopStore needs v_movrelsd_2_b32, which {gpu} lacks",
    help="set CompactLoopStore to false",
    keys=["CompactLoopStore"],
)


def optional_instructions(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM needs its instruction. The compact store loop needs an indexed move, and is left out without it."""
    if s.TDMInst and not gpu.caps["HasTDM"]:
        raise TDM_UNSUPPORTED()
    if not s.CompactLoopStore:
        return
    if s.has("compact-store-fallback"):
        if not (gpu.caps["HasMovRelsD2B32"] and s.EnableMatrixInstruction):
            s.CompactLoopStore = False
    elif not gpu.caps["HasMovRelsD2B32"]:
        raise COMPACT_STORE_UNSUPPORTED()


def argument_preload(s: State, p: Problem, gpu: Gpu) -> None:
    """Kernel arguments are preloaded into registers only where the GPU can do it."""
    if s.PreloadKernArgs and gpu.isa not in _PRELOADS_ARGUMENTS:
        s.PreloadKernArgs = False


ABSOLUTE_PREFETCH_PERSISTENT: Final = Reject(
    "absolute-prefetch-persistent",
    rule="SwInstructionPrefetch 2 cannot be used in a persistent kernel.",
    message="SwInstructionPrefetch is 2 in a persistent kernel",
    help="set SwInstructionPrefetch to -1",
    keys=["SwInstructionPrefetch", "StreamK"],
    since="instruction-prefetch-modes",
)
ABSOLUTE_PREFETCH_GPU: Final = Reject(
    "absolute-prefetch-gpu",
    rule="SwInstructionPrefetch 2 needs gfx1250.",
    message="SwInstructionPrefetch is 2 on {gpu}",
    help="set SwInstructionPrefetch to -1",
    keys=["SwInstructionPrefetch"],
    since="instruction-prefetch-modes",
)
ABSOLUTE_PREFETCH_DOUBLE: Final = Reject(
    "absolute-prefetch-double",
    rule="SwInstructionPrefetch 2 cannot be used with fp64 inputs.",
    message="SwInstructionPrefetch is 2 in an fp64 kernel",
    help="set SwInstructionPrefetch to -1",
    keys=["SwInstructionPrefetch", "DataType"],
    since="instruction-prefetch-modes",
)


def absolute_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """Code is prefetched from fixed addresses only on gfx1250, in a kernel that is neither persistent nor fp64."""
    if s.SwInstructionPrefetch != _ABSOLUTE:
        return
    if s.StreamK:
        raise ABSOLUTE_PREFETCH_PERSISTENT()
    if gpu.isa != GFX1250:
        raise ABSOLUTE_PREFETCH_GPU()
    if p.data_type.is_double:
        raise ABSOLUTE_PREFETCH_DOUBLE()


def has_long_8bit_instruction(s: State, x: Tensor) -> bool:
    """Whether one instruction takes more 8-bit floats from a lane than one LDS read brings."""
    return x.mac_type.is_8bit_float and s.MatrixInstK in (64, 128)
