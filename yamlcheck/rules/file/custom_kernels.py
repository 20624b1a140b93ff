"""Hand-written kernels against the solutions that name them."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...analysis.checked_file import CheckedFile, Use
from ...analysis.kernel_configs import config_fault
from ...findings import ERROR, Defect, Spot, shown
from ...logic.kernels import Kernel
from ...schema.data_types import DataType, data_type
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
        if file.kernels and position not in file.configs:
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
