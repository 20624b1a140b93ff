"""Hand-written kernels against the solutions that name them."""

from collections.abc import Iterator
from typing import Any

from ..derive.problem import Problem
from ..findings import ERROR, Defect, Spot, shown
from ..schema.data_types import DataType, data_type
from ..schema.tables import table
from .checked_file import CheckedFile, Use
from .kernel_configs import config_fault
from .registry import rule


@rule("custom-kernel", ERROR)
def custom_kernel(file: CheckedFile) -> Iterator[Defect]:
    """A hand-written kernel has no source, or a config that a build refuses.

    Depending on the revision, the build stops or drops the solution. Kernels are looked for in the
    checkout, or in the folder given with `--custom-kernels`.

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


@rule("custom-kernel-problem", ERROR)
def custom_kernel_problem(file: CheckedFile) -> Iterator[Defect]:
    """A hand-written kernel was written for another ProblemType than the file's.

    A build drops the kernel's ProblemType unread. The kernel is then handed arguments that it does not
    expect, or skips work that callers ask for, and gives wrong numbers. Only what its config states is compared.

    Bad:  CustomKernelName: Custom_NoBias
    Good: CustomKernelName: Custom_Gemm
    """
    for position, name in file.kernel_names.items():
        config = file.kernels.kernel(name).config if file.kernels else None
        stated = config.get("ProblemType") if config else None
        if file.problem is None or not isinstance(stated, dict):
            continue
        keys = [
            key
            for key in stated
            if key in table("kernel_problem_keys") and _contradicts(key, stated[key], file.problem)
        ]
        if keys:
            told = "; ".join(f"{key} {shown(stated[key])}, not {shown(_of_file(key, file.problem))}" for key in keys)
            yield Use(file.kernel_spot(position), (position,)).defect(
                f"the kernel {shown(name, 200)} was written for {told}",
                "use a kernel written for this ProblemType",
                key="CustomKernelName",
                related=tuple(
                    Spot(("ProblemType", key), "the file's") for key in keys if key in file.logic.problem_type
                ),
                subject=name[:200],
            )


def _of_file(key: str, problem: Problem) -> Any:
    return problem.values["ActivationType"] != "none" if key == "Activation" else problem.values.get(key)


def _contradicts(key: str, stated: Any, problem: Problem) -> bool:
    ours = _of_file(key, problem)
    if isinstance(ours, DataType):
        try:
            theirs = data_type(stated).half_for(key[-1]) if key[-1] in "AB" else data_type(stated)
        except LookupError:
            return False
        # Configs spell both flavours of FP8 alike; the GPU decides which it is.
        return theirs.name.removesuffix("_fnuz") != ours.name.removesuffix("_fnuz")
    return bool(stated) != bool(ours) if isinstance(stated, bool) or not stated else bool(stated != ours)
