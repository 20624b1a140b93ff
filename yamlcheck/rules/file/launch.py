"""The shape of a launch: XCC mapping, workgroup and wavefront."""

import math
from collections.abc import Iterator
from typing import Any

from ...analysis.checked_file import Alike, CheckedFile, Use
from ...findings import ERROR, Defect, Spot, either, shown
from ...schema.revisions import base_revision
from ...schema.tables import table
from ..registry import rule

XCC, XCC_GROUP = "WorkGroupMappingXCC", "WorkGroupMappingXCCGroup"


@rule("xcc-mapping", ERROR, needs="XCC check")
def xcc_mapping(file: CheckedFile) -> Iterator[Defect]:
    """WorkGroupMappingXCC has a value with which the runtime never picks the solution.

    On a GPU with 38 CUs, for example, only 1 and 2 work: the CUs and WorkGroupMappingXCCGroup have to split evenly
    into that many parts, and the count of parts has to be 1, 2, 4, 8 and so on. The automatic value, -1, also
    passes. With any other value the library builds and loads, but the runtime silently uses a slower solution. With
    0 it divides by zero.

    The number of CUs comes from the header. If the header has none, it comes from a folder such as `gfx942_38cu` or
    `104CU` on the file's path.

    Bad:  WorkGroupMappingXCC: 6
    Good: WorkGroupMappingXCC: 1
    """
    header_count = file.logic.header.cu_count
    cu_count = header_count or file.place.cu_count
    for alike in file.alike(XCC, XCC_GROUP):
        xcc, group = _whole(alike.value(XCC)), _whole(alike.value(XCC_GROUP))
        if xcc is None or xcc == -1:
            continue
        counts = [count for count in (cu_count, None if group == -1 else group) if count is not None]
        related: tuple[Spot, ...] = ()
        if xcc <= 0 or xcc & (xcc - 1):
            fault = "is not a power of two"
        elif cu_count and cu_count % xcc:
            origin = "" if header_count else f" of the folder {file.place.cu_folder}"
            fault = f"does not divide the {cu_count} CUs{origin} ({cu_count} % {xcc} = {cu_count % xcc})"
            related = (Spot(("CUCount",), "the CU count"),) if header_count else ()
        elif group is not None and group != -1 and group % xcc:
            fault = f"does not divide {XCC_GROUP} {group} ({group} % {xcc} = {group % xcc})"
            related = alike.related(XCC_GROUP)
        else:
            continue
        choices = base_revision().parameters[XCC].choices()
        legal = [choice for choice in choices if choice > 0 and not any(count % choice for count in counts)]
        effect = "divides by zero" if xcc == 0 else "never picks this solution"
        message = f"{XCC} {xcc} {fault}, so the runtime {effect}"
        yield alike.defect(XCC, message, f"legal here: {either(legal)}", related=related, subject=str(xcc))


def _whole(value: Any) -> int | None:
    """What a number means, whatever its type. Anything else is for `wrong-type` to report."""
    return int(value) if isinstance(value, int) or (isinstance(value, float) and value.is_integer()) else None


@rule("workgroup-size", ERROR, follows=["unloadable-value"])
def workgroup_size(file: CheckedFile) -> Iterator[Defect]:
    """WorkGroup is not a size that a GPU can launch.

    It must be three positive numbers whose product is a multiple of 32, from 32 to 1024. Upstream's gate refuses
    any other.

    Bad:  WorkGroup: [64, 32, 1]
    Good: WorkGroup: [32, 8, 1]
    """
    for alike in file.alike("WorkGroup"):
        shape = alike.value("WorkGroup")
        if isinstance(shape, list) and not base_revision().parameters["WorkGroup"].allows(shape):
            fault, help = _workgroup_fault(shape)
            follows = file.blamed_by(alike.solutions[0], ["WorkGroup"], ("unloadable-value",))
            message = f"WorkGroup {shown(shape)} {fault}"
            yield alike.defect("WorkGroup", message, help, subject=shown(shape), follows=follows)
    (limits,) = table("parameters")["value_rules"]["work_group"]["threads"]
    for position in file.kernel_names:
        outcome, state, *_ = file.derived[position]
        if outcome == "accepted" and "CustomKernel" in state and state["NumThreads"] > limits["max"]:
            at = file.spot(position, "CustomKernel") or file.kernel_spot(position)
            message = (
                f"the kernel is launched with {state['NumThreads']} threads, and a workgroup holds {limits['max']}"
            )
            yield Use(at._replace(path=(*at.path, "threads")), (position,)).defect(message, key="CustomKernel")


def _workgroup_fault(shape: list[Any]) -> tuple[str, str]:
    limits = table("parameters")["value_rules"]["work_group"]
    if len(shape) != 3 or not all((_whole(side) or 0) > 0 for side in shape):
        return "is not three positive whole numbers", "write [threads along M, threads along N, LocalSplitU]"
    if shape[2] not in limits["z"]:
        return f"has {shape[2]} as its third side", f"use {either(limits['z'])}"
    (threads,) = limits["threads"]
    product = f"makes {' * '.join(map(shown, shape))} = {math.prod(shape)} threads"
    return product, f"make the product a multiple of {threads['step']} from {threads['min']} to {threads['max']}"


@rule("wavefront-size", ERROR)
def wavefront_size(file: CheckedFile) -> Iterator[Defect]:
    """WavefrontSize is not a size that the GPU has.

    GPUs before gfx10 run waves of 64 threads. Later ones can also run waves of 32. The value -1 picks the GPU's
    usual size.

    Bad:  WavefrontSize: 16
    Good: WavefrontSize: 64
    """
    gpu = file.gpu.name if file.gpu else "a GPU"
    sizes = [64] if file.gpu and not file.gpu.caps["HasWave32"] else [32, 64]
    for alike in file.alike("WavefrontSize"):
        size = _whole(alike.value("WavefrontSize"))
        if size not in (None, -1, *sizes):
            message = f"WavefrontSize is {size}, but {gpu} runs waves of {either(sizes)} threads"
            defect = alike.defect("WavefrontSize", message, f"use {either(sizes)}", subject=str(size))
            wrong_gpu_throughout = size == 32 and len(alike.solutions) == len(file.inputs)
            yield defect._replace(once=True) if wrong_gpu_throughout else defect


@rule("launch-size", ERROR, follows=["workgroup-size", "wavefront-size", "wrong-type", "unloadable-value"])
def launch_size(file: CheckedFile) -> Iterator[Defect]:
    """The product of WorkGroup is not the number of threads that the kernel is generated for.

    The number of threads that the host launches is the product of WorkGroup. A kernel with a matrix instruction is
    generated for the product of MIWaveGroup and WavefrontSize. Neither a build nor upstream's gate compares the two,
    and the kernel gives wrong results or hangs.

    Bad:  WorkGroup: [16, 8, 1]
    Good: WorkGroup: [32, 8, 1]
    """
    for position, state in file.generated:
        shape, threads = state["WorkGroup"], state["NumThreads"]
        try:
            launched = math.prod(shape)
        except TypeError:
            continue  # `workgroup-size` reports it
        if launched != threads:
            solution = Alike(file, (position,))
            fitting = [state["SubGroup0"], state["SubGroup1"], state["LocalSplitU"]]
            follows = file.blamed_by(position, None, ("workgroup-size", "wavefront-size"))
            yield solution.defect(
                "WorkGroup",
                f"the host launches {' * '.join(map(shown, shape))} = {shown(launched)} threads, "
                f"but the kernel is generated for {threads}",
                f"write WorkGroup: {shown(fitting)}, or change MIWaveGroup to match",
                related=solution.related("MIWaveGroup"),
                subject=f"{shown(shape)} for {threads}",
                follows=follows + file.blamed_by(position, ["WorkGroup"], ("wrong-type", "unloadable-value")),
            )


@rule("single-kernel-reduction", ERROR)
def single_kernel_reduction(file: CheckedFile) -> Iterator[Defect]:
    """A gfx1250 kernel uses MultipleBufferSingleKernel with a MIWaveTile whose first side is above 1.

    Upstream has found that such a kernel gives wrong results. A build still accepts the solution.

    Bad:  GlobalSplitU: 2 ⏎ GlobalSplitUAlgorithm: MultipleBufferSingleKernel
    Good: GlobalSplitU: 1
    """
    if file.gpu is None or file.gpu.isa != (12, 5, 0):
        return
    key, single_kernel = "GlobalSplitUAlgorithm", "MultipleBufferSingleKernel"
    for position, state in file.generated:
        if state[key] == single_kernel and state["EnableMatrixInstruction"] and state["MIWaveTile"][0] > 1:
            solution = Alike(file, (position,))
            yield solution.defect(
                key,
                f"{single_kernel} gives wrong results on {file.gpu.name} with MIWaveTile {shown(state['MIWaveTile'])}",
                "use MultipleBuffer, or a MIWaveTile that starts with 1",
                related=solution.related("MIWaveTile"),
                subject=shown(state["MIWaveTile"]),
            )


@rule("stale-argument-layout", ERROR)
def stale_argument_layout(file: CheckedFile) -> Iterator[Defect]:
    """A generated kernel stores an older KernArgsVersion than TensileLite now generates.

    The generator orders the kernel's arguments the new way, whatever is stored, while the host packs them as the
    stored version says. So the GPU faults. The rule needs a checkout or `--revision`.

    Bad:  GlobalSplitU: 1 ⏎ InternalSupportParams: {KernArgsVersion: 2}
    Good: GlobalSplitU: 1
    """
    if file.revision.guessed or not file.revision.surely_has("argument-order"):
        return
    current = file.revision.support_defaults["KernArgsVersion"]
    for position, derived in enumerate(file.derived):
        support = derived.state.get("InternalSupportParams")
        version = support.get("KernArgsVersion") if isinstance(support, dict) else None
        at = file.spot(position, "InternalSupportParams")
        finished = derived.outcome in ("accepted", "unconfirmed") and position not in file.kernel_names
        if finished and at and isinstance(version, int) and version < current:
            yield Use(Spot((*at.path, "KernArgsVersion")), (position,)).defect(
                f"KernArgsVersion {version} makes the host pack arguments in an order that this kernel, "
                f"generated for version {current}, does not read: GPU memory faults",
                f"write {current}, or remove the key so that it follows the generator",
                key="KernArgsVersion",
                subject=str(version),
                fix=str(current),
            )
