"""What the GPU decides: wave size, LDS size, and which features exist at all."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State

GFX90A, GFX942, GFX950, GFX1250 = (9, 0, 10), (9, 4, 2), (9, 5, 0), (12, 5, 0)
_PRELOADS_ARGUMENTS = {GFX90A, (9, 4, 0), (9, 4, 1), GFX942, GFX950, GFX1250}


def target_isa(s: State, p: Problem, gpu: Gpu) -> None:
    """A solution that brings its own ISA, as a source or custom kernel may, is for the GPU of its file."""
    if tuple(s["ISA"][:3]) != gpu.isa:
        raise Crashed("isa-of-another-gpu")


def hardware_defaults(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, the wave is the GPU's narrowest and the LDS budget is all of its LDS."""
    if s["WavefrontSize"] == -1:
        s["WavefrontSize"] = 32 if gpu.caps["HasWave32"] else 64
    if s["MaxLDS"] == -1:
        s["MaxLDS"] = gpu.lds_bytes
    # The kernel generator measures these two later.
    s["CUOccupancy"] = -1
    s["MathClocksUnrolledLoop"] = 0


def wave32_support(s: State, p: Problem, gpu: Gpu) -> None:
    """Waves of 32 lanes are for assembly kernels on GPUs that have them."""
    if s["WavefrontSize"] != 32:
        return
    if not gpu.caps["HasWave32"]:
        raise Rejected("wave32-unsupported")
    if s["KernelLanguage"] == "Source":
        raise Rejected("wave32-source-kernel")


def optional_instructions(s: State, p: Problem, gpu: Gpu) -> None:
    """The tensor data mover and the compact store loop each need an instruction that not every GPU has."""
    if s["TDMInst"] and not gpu.caps["HasTDM"]:
        raise Rejected("tdm-unsupported")
    if s["CompactLoopStore"] and not gpu.caps["HasMovRelsD2B32"]:
        raise Rejected("compact-store-unsupported")


def argument_preload(s: State, p: Problem, gpu: Gpu) -> None:
    """Kernel arguments are preloaded into registers only where the GPU can do it."""
    if s["PreloadKernArgs"] and gpu.isa not in _PRELOADS_ARGUMENTS:
        s["PreloadKernArgs"] = False
