"""Hand-written kernels against the solutions that name them."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ...analysis.checked_file import CheckedFile, Use
from ...analysis.kernel_configs import config_fault
from ...analysis.matrix_units import is_instruction
from ...derive import has_generator
from ...derive.registers import limits_of
from ...findings import ERROR, WARNING, Defect, Spot, shown
from ...logic.kernels import Kernel
from ...schema.data_types import DataType, data_type
from ...schema.gpus import Gpu, gpu_named
from ...schema.tables import table
from ..registry import rule

# A kernel that turns one of these off under `Features` is never asked for the feature.
_OPT_OUTS = {"UseBias": "SupportsBias", "Activation": "SupportsActivation", "UseScaleAlphaVec": "SupportsScaleAlpha"}


@rule("custom-kernel", ERROR)
def custom_kernel(file: CheckedFile) -> Iterator[Defect]:
    """A hand-written kernel has no source file, or has a config that a build refuses.

    An older build stops at this, and a newer one drops the solution. yamlcheck looks for the source in the
    checkout's CustomKernels folder, or in the folder given with `--custom-kernels`.

    Bad:  CustomKernelName: Custom_Absent
    Good: CustomKernelName: Custom_Gemm
    """
    for position, name in file.kernel_names.items():
        if file.kernels and position not in file.configs and not has_generator(file.value(position, "CustomKernel")):
            kernel = file.kernels.kernel(name)
            fault = kernel.fault or config_fault(kernel.config or {}, file.revision)
            help = "correct the name, or add the kernel" if kernel.config is None else "correct the kernel's config"
            use = Use(file.kernel_spot(position), (position,))
            yield use.defect(f"the kernel {shown(name, 200)} {fault}", help, key="CustomKernelName", subject=name[:200])


@rule("custom-kernel-symbol", ERROR)
def custom_kernel_symbol(file: CheckedFile) -> Iterator[Defect]:
    """The source of a hand-written kernel defines another symbol than its name.

    The host asks the code object for the name in the logic file. If a kernel's file was copied or renamed and
    the symbols inside it were not, the library builds, and every launch of the kernel fails. A source that
    states no symbol passes.

    Bad:  CustomKernelName: Custom_Renamed
    Good: CustomKernelName: Custom_Gemm
    """
    for position, name in file.kernel_names.items():
        kernel = file.kernels.kernel(name) if file.kernels else Kernel()
        if kernel.names and name not in kernel.names:
            fault = f"calls the kernel {shown(kernel.names[0], 200)}"
        elif kernel.missing_descriptor:
            fault = f"names the symbol {shown(kernel.missing_descriptor, 200)} in its metadata and defines another"
        else:
            continue
        yield Use(file.kernel_spot(position), (position,)).defect(
            f"the source of {shown(name, 200)} {fault}, so the host cannot launch it",
            "use the file's name in .amdhsa_kernel, .globl, the label, and the metadata's .name and .symbol",
            key="CustomKernelName",
            subject=name[:200],
        )


@rule("custom-kernel-metadata", ERROR)
def custom_kernel_metadata(file: CheckedFile) -> Iterator[Defect]:
    """The source of a hand-written kernel declares what its solution or the GPU cannot give it.

    It may ask for more LDS or registers than the GPU has, allow fewer threads than are launched, or be written for
    another wave size or GPU. It then does not assemble, or every launch fails.

    Bad:  CustomKernelName: Custom_Greedy
    Good: CustomKernelName: Custom_Gemm
    """
    for position, name in file.kernel_names.items():
        if not (file.kernels and file.gpu and position in file.configs):
            continue
        kernel, use = file.kernels.kernel(name), Use(file.kernel_spot(position), (position,))
        for directive, fault in _beyond_limits(kernel, file.derived[position].state, file.gpu):
            message, help = f"the kernel {shown(name, 200)} {fault}", f"correct {directive} in its source"
            yield use.defect(message, help, key="CustomKernelName", subject=f"{name[:200]} {directive}")
        if kernel.target and ((target := gpu_named(kernel.target)) is None or target.isa != file.gpu.isa):
            yield use.defect(
                f"the kernel {shown(name, 200)} is written for {shown(kernel.target)}, not for {file.gpu.name}",
                "correct .amdgcn_target in its source, or use a kernel written for this GPU",
                key="CustomKernelName",
                subject=f"{name[:200]} .amdgcn_target",
                severity=ERROR if file.revision.build.is_older else WARNING,  # newer builds rewrite the directive
            )


def _beyond_limits(kernel: Kernel, state: Mapping[str, Any], gpu: Gpu) -> Iterator[tuple[str, str]]:
    """The directive, and what is wrong with it."""
    described = state.get("CustomKernel")
    shape = described.get("threads") if isinstance(described, dict) else state.get("WorkGroup")
    threads = math.prod(shape) if shape and is_instruction(shape, 3) else 0
    if kernel.lds_bytes > gpu.lds_bytes:
        fault = f"takes {kernel.lds_bytes:,} bytes of LDS, and {gpu.name} has {gpu.lds_bytes:,}"
        yield "group_segment_fixed_size", fault
    if kernel.max_threads is not None and threads > kernel.max_threads:
        yield ".max_flat_workgroup_size", f"allows {kernel.max_threads} threads, but is launched with {threads}"
    limits = limits_of(gpu)
    most = min(limits.ordinary + limits.accumulation * limits.is_unified, limits.of_a_cu // max(threads, 1))
    if kernel.registers > most:
        yield ".amdhsa_next_free_vgpr", f"takes {kernel.registers} vector registers, and each thread has {most} here"
    wave = state.get("WavefrontSize") if gpu.caps["HasWave32"] else 64
    if kernel.wave and wave in (32, 64) and kernel.wave != wave:
        yield ".wavefront_size", f"is written for waves of {kernel.wave} threads, but runs in waves of {wave}"


@rule("custom-kernel-problem", ERROR)
def custom_kernel_problem(file: CheckedFile) -> Iterator[Defect]:
    """A hand-written kernel was written for another ProblemType than the file's.

    A build does not compare the ProblemType in the kernel's config with the file's. The kernel is then handed
    arguments that it does not expect, or skips work that callers ask for, and gives wrong numbers.

    If the config has a ProblemType that does not mention a feature such as UseBias, the kernel lacks that
    feature. A config without a ProblemType is not compared.

    Bad:  CustomKernelName: Custom_NoBias
    Good: CustomKernelName: Custom_Gemm
    """
    for position, name in file.kernel_names.items():
        config = file.kernels.kernel(name).config if file.kernels else None
        if file.problem and config and (differences := _differences(config, file.problem.values)):
            yield Use(file.kernel_spot(position), (position,)).defect(
                f"the kernel {shown(name, 200)} was written for {'; '.join(differences.values())}",
                "use a kernel written for this ProblemType, or correct the kernel's config",
                key="CustomKernelName",
                related=tuple(
                    Spot(("ProblemType", key), "the file's") for key in differences if key in file.logic.problem_type
                ),
                subject=name[:200],
            )


def _differences(config: dict[str, Any], problem: Mapping[str, Any]) -> dict[str, str]:
    """What the kernel was written for, by each key in which that is not the file's."""
    stated, supports = config.get("ProblemType"), config.get("Features")
    if not isinstance(stated, dict):
        return {}
    keys = table("kernel_problem_keys")
    differences = {}
    for key in (*keys["shape"], *keys["features"]):
        if isinstance(supports, dict) and supports.get(_OPT_OUTS.get(key), True) is False:
            continue
        ours = _of_file(key, problem)
        if key in stated and _contradicts(key, stated[key], problem):
            differences[key] = f"{key} {shown(stated[key])}, not {shown(ours)}"
        elif ours and key in keys["features"] and key not in stated and f"{key}Type" not in stated:
            differences[key] = f"a ProblemType without {key}, which is {shown(ours)} here"
    return differences


def _of_file(key: str, problem: Mapping[str, Any]) -> Any:
    return problem["ActivationType"] != "none" if key == "Activation" else problem.get(key)


def _contradicts(key: str, stated: Any, problem: Mapping[str, Any]) -> bool:
    ours = _of_file(key, problem)
    if isinstance(ours, DataType):
        try:
            theirs = data_type(stated).half_for(key[-1]) if key[-1] in "AB" else data_type(stated)
        except LookupError:
            return False
        # Configs spell both flavours of FP8 alike; the GPU decides which it is.
        return theirs.name.removesuffix("_fnuz") != ours.name.removesuffix("_fnuz")
    return bool(stated) != bool(ours) if isinstance(stated, bool) or not stated else bool(stated != ours)
