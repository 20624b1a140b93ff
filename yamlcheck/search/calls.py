"""A call to the library and the device that it runs on, as a command's flags give them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, TypeVar

from ..findings import UsageError, either, shown
from ..logic.table import Size
from ..lookup.hardware import FALLBACK, Device, Hardware, architecture_named, device_of
from ..lookup.predicates import Strides
from ..lookup.problems import DEFAULT_METRIC, Gemm
from ..schema.gpus import GPUS, gpu_named
from .files import Entry

T = TypeVar("T")


class Call(NamedTuple):
    size: Size
    gemm: Gemm
    strides: Strides = ()
    group: tuple[tuple[Size, Strides], ...] = ()  # the other problems of a grouped GEMM
    metric: str = DEFAULT_METRIC
    unmodelled: str = ""  # why no answer can be given
    notes: tuple[str, ...] = ()


Calls = Sequence[tuple[Call, int]]  # each with how often it was made


def totals_of(calls: Calls) -> Counter[Call]:
    totals: Counter[Call] = Counter()
    for call, count in calls:
        totals[call] += count
    return totals


def parse_size(text: str) -> Size:
    parts = re.split(r" *[,x] *", text.strip("[]() "))
    if len(parts) != 4 or not all(re.fullmatch(r"0*[1-9][0-9]{0,17}", part) for part in parts):
        example = "four whole numbers from 1 up, such as 4096,4096,1,8192"
        raise UsageError(f"--size takes M,N,BATCH,K, which are {example}; not {shown(text)}")
    return tuple(map(int, parts))


def _only(values: Iterable[T]) -> T | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def architectures_of(files: Iterable[Hardware]) -> list[str]:
    """Oldest first."""
    names = {hardware.architecture for hardware in files}
    return sorted(names - {FALLBACK} or names, key=lambda name: (gpu.isa if (gpu := gpu_named(name)) else (), name))


def chosen_device(
    files: Collection[Hardware], like: Entry | None, architecture: str | None, cu_count: int | None, chip_id: str | None
) -> Device:
    """What the flags leave open comes from `like`, or else from the files if they all agree."""
    present = architectures_of(files)
    name = architecture_named(architecture or "") or (like.hardware.architecture if like else _only(present))
    if name is None:
        raise UsageError(f"name one GPU with --architecture: {either(present)}")
    if name not in present and not (name in GPUS and any(each.architecture == FALLBACK for each in files)):
        raise UsageError(f"no logic file is for the architecture {shown(name)}; name {either(present)}")
    gpu = gpu_named(name)
    chip_id = chip_id and chip_id.lower().removeprefix("0x")
    if chip_id and not (gpu and chip_id in gpu.chip_ids):
        known = f"takes {either(gpu.chip_ids)}" if gpu and gpu.chip_ids else "plays no part"
        raise UsageError(f"--chip-id {known} on {name}")
    examples = [like.hardware] if like and like.hardware.architecture == name else files
    own = [each for each in examples if each.architecture == name]
    chips = _only(each.chip_ids for each in own) or (None,)
    return device_of(name, cu_count or _only(each.cu_count for each in own), chip_id or chips[0])


def sized_calls(sizes: Sequence[Size], examples: Sequence[Entry]) -> list[Call]:
    """Calls of the one problem type that the example files have."""
    kind = _only((entry.gemm.as_call(), entry.metric) for entry in examples)
    if kind is None:
        raise UsageError("--size needs one problem type: name a logic file that has it with --like, or use --bench")
    gemm, metric = kind
    notes = () if metric == DEFAULT_METRIC else (f"hipBLASLt uses a file for {metric} only if it is told to",)
    return [Call(size, gemm, metric=metric, notes=notes) for size in sizes]
