"""From the flags of `yamlcheck which` to a device and its calls."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from ..findings import UsageError, either, shown
from ..logic.table import Size
from ..schema.gpus import GPUS, gpu_named
from .bench import PROGRAM, parse_bench
from .calls import DEFAULT_METRIC, Call
from .files import Entry
from .hardware import FALLBACK, Device, Hardware, architecture_named, device_of

T = TypeVar("T")
# What `sort | uniq -c` puts before a line.
_COUNT = re.compile(rf" *([0-9]{{1,18}}) +\S*{PROGRAM}")
_COMMAND = re.compile(rf"{PROGRAM}[ \t]+[-\\]")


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


def bench_call(command: str, device: Device, source: str) -> Call:
    gpu = gpu_named(device.architecture)
    try:
        return parse_bench(command, gpu.fp8 if gpu else None)
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None


def logged_calls(lines: Iterable[str], device: Device, name: str) -> Iterator[tuple[Call, int]]:
    """Each command of a log, and how many calls it stands for. Other lines are the program's own output."""
    known: dict[str, Call] = {}
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if start := _COMMAND.search(line):
            command = line[start.start() :].rstrip()
            while command.endswith("\\"):  # as in a script
                command = command[:-1] + next(numbered, (0, ""))[1].rstrip()
            if command not in known:
                known[command] = bench_call(command, device, f"{name}:{number}")
            count = _COUNT.match(line)
            yield known[command], int(count[1]) if count else 1
    if not known:
        raise UsageError(f"{name} holds no {PROGRAM} command; hipBLASLt logs them under HIPBLASLT_LOG_MASK=32")
