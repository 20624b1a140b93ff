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


def _kernels(file: CheckedFile) -> list[tuple[int, Kernel]]:
    """The hand-written solutions, if the folder of their sources is known."""
    return [(at, file.kernels.kernel(name)) for at, name in file.kernel_names.items()] if file.kernels else []


def _defect(file: CheckedFile, position: int, fault: str, help: str, part: str = "", **details: Any) -> Defect:
    """`fault` follows the kernel's name. `part` tells a kernel's findings of one rule apart."""
    name, use = file.kernel_names[position], Use(file.kernel_spot(position), (position,))
    message, subject = f"the kernel {shown(name, 200)} {fault}", name[:200] + (part and f" {part}")
    return use.defect(message, help, key="CustomKernelName", subject=subject, **details)


@rule("custom-kernel", ERROR)
def custom_kernel(file: CheckedFile) -> Iterator[Defect]:
    """A hand-written kernel has no source file, or has a config that a build refuses.

    An older build stops at this, and a newer one drops the solution. yamlcheck looks for the source in the
    checkout's CustomKernels folder, or in the folder given with `--custom-kernels`.

    Bad:  CustomKernelName: Custom_Absent
    Good: CustomKernelName: Custom_Gemm
    """
    for position, kernel in _kernels(file):
        if position not in file.configs and not has_generator(file.value(position, "CustomKernel")):
            help = "correct the name, or add the kernel" if kernel.config is None else "correct the kernel's config"
            yield _defect(file, position, str(kernel.fault or config_fault(kernel.config or {}, file.revision)), help)


@rule("custom-kernel-symbol", ERROR)
def custom_kernel_symbol(file: CheckedFile) -> Iterator[Defect]:
    """The source of a hand-written kernel defines another symbol than its name.

    The host asks the code object for the name in the logic file. If a kernel's file was copied or renamed and
    the symbols inside it were not, the library builds, and every launch of the kernel fails. A source that
    states no symbol passes.

    Bad:  CustomKernelName: Custom_Renamed
    Good: CustomKernelName: Custom_Gemm
    """
    help = "use the file's name in .amdhsa_kernel, .globl, the label, and the metadata's .name and .symbol"
    for position, kernel in _kernels(file):
        name = file.kernel_names[position]
        if kernel.names and name not in kernel.names:
            fault = f"calls the kernel {shown(kernel.names[0], 200)}"
        elif kernel.missing_descriptor:
            fault = f"names the symbol {shown(kernel.missing_descriptor, 200)} in its metadata and defines another"
        else:
            continue
        message = f"the source of {shown(name, 200)} {fault}, so the host cannot launch it"
        yield _defect(file, position, fault, help)._replace(message=message)


@rule("custom-kernel-metadata", ERROR)
def custom_kernel_metadata(file: CheckedFile) -> Iterator[Defect]:
    """The source of a hand-written kernel declares what its solution or the GPU cannot give it.

    It may ask for more LDS or registers than the GPU has, allow fewer threads than are launched, or be written for
    another wave size or GPU. It then does not assemble, or every launch fails.

    Bad:  CustomKernelName: Custom_Greedy
    Good: CustomKernelName: Custom_Gemm
    """
    for position, kernel in _kernels(file):
        if not (file.gpu and position in file.configs):
            continue
        for directive, fault in _beyond_limits(kernel, file.derived[position].state, file.gpu):
            yield _defect(file, position, fault, f"correct {directive} in its source", directive)
        if kernel.target and ((target := gpu_named(kernel.target)) is None or target.isa != file.gpu.isa):
            fault = f"is written for {shown(kernel.target)}, not for {file.gpu.name}"
            help = "correct .amdgcn_target in its source, or use a kernel written for this GPU"
            severity = ERROR if file.revision.build.is_older else WARNING  # newer builds rewrite the directive
            yield _defect(file, position, fault, help, ".amdgcn_target", severity=severity)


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
    help = "use a kernel written for this ProblemType, or correct the kernel's config"
    for position, kernel in _kernels(file):
        if file.problem and kernel.config and (differences := _differences(kernel.config, file.problem.values)):
            related = tuple(Spot(("ProblemType", k), "the file's") for k in differences if k in file.logic.problem_type)
            yield _defect(file, position, f"was written for {'; '.join(differences.values())}", help, related=related)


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
        ours = problem["ActivationType"] != "none" if key == "Activation" else problem.get(key)
        if key in stated and _contradicts(key, stated[key], ours):
            differences[key] = f"{key} {shown(stated[key])}, not {shown(ours)}"
        elif ours and key in keys["features"] and key not in stated and f"{key}Type" not in stated:
            differences[key] = f"a ProblemType without {key}, which is {shown(ours)} here"
    return differences


def _contradicts(key: str, stated: Any, ours: Any) -> bool:
    if isinstance(ours, DataType):
        try:
            theirs = data_type(stated).half_for(key[-1]) if key[-1] in "AB" else data_type(stated)
        except LookupError:
            return False
        # Configs spell both flavours of FP8 alike; the GPU decides which it is.
        return theirs.name.removesuffix("_fnuz") != ours.name.removesuffix("_fnuz")
    return bool(stated) != bool(ours) if isinstance(stated, bool) or not stated else bool(stated != ours)
