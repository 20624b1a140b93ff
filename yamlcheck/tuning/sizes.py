"""BenchmarkFinalParameters: the sizes, the arguments that each is run with, and what the tuner misreads in them."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from ..findings import WARNING, counted, either, shown
from ..schema.data_types import data_type
from ..schema.tables import table
from .nodes import Node
from .reading import Reading, name_help
from .tuner import Tuner

_LONGEST = 2**62
MOST_SIZES = 10_000_000  # of one Range
MOST_SIZES_LOOKED_AT = 1_000  # of one Range
_KINDS = ("Exact", "Range", "MinStride")
_LEADING = ("ldd", "ldc", "lda", "ldb")
_FIELDS = ("sizes", "count", "stridesA", "stridesB", "stridesC", "stridesD")
_NEWER_FIELDS = ("stridesGate", "world", "a2aExtent")
FINAL = "BenchmarkFinalParameters"
_SIZES = "ProblemSizes"
_ARGUMENTS = ("BiasTypeArgs", "ActivationArgs", "FactorDimArgs", "ICacheFlush", "GateTypeArgs")
# Each list of types, the key that makes it necessary, and the key with the types that kernels are built for.
_TYPE_LISTS = (
    ("BiasTypeArgs", "UseBias", "BiasDataTypeList"),
    ("GateTypeArgs", "UseGateResidual", "GateResidualDataTypeList"),
)


class Steps(NamedTuple):
    """One dimension of a `Range`. Its values are counted by formula, so that a huge one costs nothing."""

    start: int
    step: int
    growth: int
    end: int

    @classmethod
    def of(cls, numbers: Sequence[int]) -> "Steps":
        """From one to four numbers."""
        start, end = numbers[0], numbers[-1]
        step = numbers[1] if len(numbers) > 2 else start if len(numbers) == 2 else 1
        return cls(start, step, numbers[2] if len(numbers) == 4 else 0, end)

    def value(self, position: int) -> int:
        return self.start + position * self.step + self.growth * position * (position - 1) // 2

    def length(self) -> int | None:
        """None if the values never pass the end. A start above the end is still one value."""
        if self.start > self.end:
            return 1
        if self.growth <= 0 and self.step <= 0:
            return None
        last = min(-(self.step // self.growth), _LONGEST) if self.growth < 0 else _LONGEST  # where the values peak
        if self.growth < 0 and self.value(last) <= self.end:
            return None
        return bisect_right(range(last + 1), self.end, key=self.value)


class Sizes(NamedTuple):
    """An `Exact` or a `Range`. A number among the dimensions stands for a copy of the one at that position."""

    node: Node
    dimensions: Sequence[Steps | int]

    def first_ones(self) -> Iterator[tuple[int, ...]]:
        values = [
            [each] if isinstance(each, int) else map(each.value, range(min(each.length() or 1, MOST_SIZES_LOOKED_AT)))
            for each in self.dimensions
        ]
        for chosen in islice(product(*values), MOST_SIZES_LOOKED_AT):
            size: list[int] = []
            for each, value in zip(self.dimensions, chosen, strict=True):
                size.append((size[value] if value >= 0 else 0) if isinstance(each, int) else value)
            yield tuple(size)


def exact_fields(tuner: Tuner) -> tuple[str, ...]:
    """The keys of an `Exact` that is written as a mapping."""
    return _FIELDS if tuner.is_old else _FIELDS + _NEWER_FIELDS


def _are_integers(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, int) for item in value)


class SizeReader:
    def __init__(self, reading: Reading, problem_type: Mapping[str, Any], *, c_is_d: bool) -> None:
        self._reading = reading
        self._names = ("M", "N", "batch", "K") if problem_type.get("Batched") else ("M", "N", "K")
        self._form = f"[{', '.join(self._names)}]"
        self._is_fused = problem_type.get("FusedA2A", "Disabled") != "Disabled"
        self._c_is_d = c_is_d
        k = len(self._names) - 1
        # The size that each leading dimension must reach.
        self._least = (
            0,
            0,
            k if problem_type.get("TransposeA") else 0,
            1 if problem_type.get("TransposeB", True) else k,
        )

    def read(self, section: Node) -> list[Sizes]:
        return self._reading.once(section, (self._names, self._least, self._is_fused), lambda: self._read(section))

    def _read(self, section: Node) -> list[Sizes]:
        reading, found, has_stride = self._reading, [], False
        if not section.value:
            reading.report("config-empty", section, "ProblemSizes is empty, so nothing is measured", key="ProblemSizes")
            return []
        for item in reading.list_of(section, "ProblemSizes"):
            for kind, (key, node) in reading.mapping(item, "an item of ProblemSizes").items():
                if kind not in _KINDS:
                    help = name_help(kind, _KINDS, f"use {either(_KINDS)}")
                    self._stop(key, kind, f"{shown(kind)} is no kind of size", help)
                elif kind == "MinStride":
                    if has_stride or not _are_integers(node.value) or len(node.value) != len(self._names):
                        self._stop(node, kind, f"MinStride takes one number for each of {self._form}, and only once")
                    has_stride = True
                elif self._is_fused and not (isinstance(node.value, dict) and "world" in node.value):
                    self._stop(node, kind, "a FusedA2A problem needs an Exact mapping with sizes and world")
                elif dimensions := self._range(node) if kind == "Range" else self._exact(node):
                    found.append(Sizes(node, dimensions))
                    self._check_c_and_d(kind, found[-1])
        return found

    def _stop(self, node: Node, kind: object, message: str, help: str = "") -> None:
        self._reading.report("config-size", node, message, help, key=kind)

    def _odd(self, node: Node, kind: str, message: str, help: str) -> None:
        self._reading.report("config-odd-size", node, message, help, key=kind)

    def _exact(self, node: Node) -> list[Steps | int]:
        count, lengths = len(self._names), [len(self._names), len(self._names) + len(_LEADING)]
        if isinstance(node.value, dict):
            allowed = exact_fields(self._reading.tuner)
            for name, (key, _) in self._reading.mapping(node, "Exact").items():
                if name not in allowed:
                    self._stop(key, "Exact", f"{shown(name)} is no key of an Exact", name_help(name, allowed))
                    return []
            node = node.get("sizes") or node
            lengths = list(range(count, lengths[1] + 1))
        elif isinstance(node.value, list) and len(node.value) == count and -1 in node.value:
            self._stop(node, "Exact", "an Exact size cannot be -1", f"write {self._form}")
            return []
        numbers = node.value
        if not _are_integers(numbers) or len(numbers) not in lengths:
            message = f"an Exact takes the integers {self._form}, which {', '.join(_LEADING)} may follow"
            is_batch_amiss = _are_integers(numbers) and len(numbers) == 4 and count == 3
            self._stop(node, "Exact", message, "for a batch, add Batched: true to the ProblemType" * is_batch_amiss)
            return []
        for name, item, least in zip(_LEADING, node.items[count:], self._least, strict=False):
            if 0 < item.value < numbers[least]:
                message = f"{name} = {item.value} is less than {self._names[least]}, so the tuner uses {numbers[least]}"
                self._odd(item, "Exact", message, f"write {numbers[least]} or more")
        return [Steps.of([number]) for number in numbers]

    def _range(self, node: Node) -> list[Steps | int]:
        if not isinstance(node.value, list) or not node.items:
            self._stop(node, "Range", f"a Range takes a list, with one item for each of {self._form}")
            return []
        names, dimensions = (*self._names, *_LEADING), list[Steps | int]()
        for name, item in zip(names, node.items, strict=False):
            dimension = self._dimension(name, item, sum(isinstance(each, Steps) for each in dimensions))
            if dimension is None:
                return []
            dimensions.append(dimension)
        if missing := self._names[len(dimensions) :]:
            message = f"the Range ends before {missing[0]}, so the tuner gives {' and '.join(missing)} the value of M"
            self._odd(node, "Range", message, f"give one item for each of {self._form}")
        if len(node.items) > len(names):
            self._odd(node.items[len(names)], "Range", "the tuner ignores what follows ldb in a Range", "remove it")
        count = math.prod(each.length() or 1 for each in dimensions if isinstance(each, Steps))
        if count > MOST_SIZES:
            message = f"the Range has {counted(count, 'size')}, which passes the limit of {MOST_SIZES:,}"
            self._reading.report("limit-exceeded", node, message, "use larger steps", key="Range")
        return dimensions + [0] * len(missing)

    def _dimension(self, name: str, node: Node, lists_before: int) -> Steps | int | None:
        value = node.value
        if isinstance(value, int):
            help = f"for the size {value}, write [{value}]"
            if not -lists_before <= value < lists_before:
                self._stop(
                    node, "Range", f"a bare {value} means a copy of dimension {value}, which is no list before it", help
                )
                return None
            if name == "batch" and value >= 0:
                self._odd(node, "Range", f"a bare {value} makes the batch a copy of {self._names[value]}", help)
            return value
        if not _are_integers(value) or not 1 <= len(value) <= 4:
            help = "write [size], [start, end], [start, step, end] or [start, step, growth, end]"
            self._stop(node, "Range", f"{name} cannot be {shown(value)} in a Range", help)
            return None
        steps = Steps.of(value)
        if steps.length() is None:
            message = f"{name} never passes {steps.end} with a step of {steps.step}, so this Range is endless"
            self._stop(node, "Range", message, "use a positive step that does not shrink")
            return None
        if steps.start > steps.end:
            message = f"{name} starts above its end, {steps.end}, so its only value is {steps.start}"
            self._odd(node, "Range", message, "the last number is the end")
        return steps

    def _check_c_and_d(self, kind: str, sizes: Sizes) -> None:
        count = len(self._names)
        for size in sizes.first_ones() if self._c_is_d and len(sizes.dimensions) > count else ():
            ldd, ldc = (max(size[0], side) for side in (*size, 0)[count : count + 2])
            if ldd != ldc:
                self._stop(sizes.node, kind, f"with CEqualD, ldd = {ldd} must equal ldc = {ldc}")
                return


def read_final(reading: Reading, group: Node, problem: Mapping[str, Any], sizes: SizeReader) -> list[Sizes]:
    """`problem` is the completed ProblemType, or empty if there is none."""
    found: list[Sizes] = []
    arguments: dict[str, Node] = {}
    if FINAL in group.fields:
        key, section = group.fields[FINAL]
        first, *later = section.items or [section]
        if not section.items or _SIZES not in first.fields:
            at = next((entry[0] for entry in first.fields.values()), key)
            message = f"{FINAL} must be a list whose first item has {_SIZES}"
            reading.report("config-structure", at, message, f"start it with `- {_SIZES}:`", key=FINAL)
            return []
        for name, (key, node) in reading.mapping(first, f"an item of {FINAL}").items():
            if name == _SIZES:
                found = sizes.read(node)
            else:
                message = f"the tuner reads only {_SIZES} from the first item, and ignores {shown(name)}"
                reading.report("config-ignored", key, message, "make it an item of its own, with `- `", key=name)
        arguments = _arguments(reading, later)
    _check_arguments(reading, group.fields[FINAL][0] if FINAL in group.fields else group, arguments, problem)
    return found


def _arguments(reading: Reading, items: list[Node]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for item in items:
        fields = dict(reading.mapping(item, f"an item of {FINAL}"))
        if second := fields.pop(_SIZES, None):
            message = f"the tuner ignores a second {_SIZES}"
            reading.report("config-ignored", second[0], message, "move these sizes into the first", key=_SIZES)
        reading.ignored(fields, _ARGUMENTS, f"key of {FINAL}")
        for name, (key, node) in fields.items():
            if name in _ARGUMENTS and name in found and found[name].value:
                message = f"a second {name} stops the tuner"
                reading.report(
                    "config-structure", key, message, "make one list", key=name, other=(found[name], "first")
                )
            found[name] = node
    return found


def _check_arguments(reading: Reading, owner: Node, arguments: Mapping[str, Node], problem: Mapping[str, Any]) -> None:
    def needed(name: str, cause: str) -> list[Node]:
        node = arguments.get(name)
        if node is None or not node.value:
            message = f"{cause} needs {name} in {FINAL}"
            reading.report("config-structure", node or owner, message, "add it after the sizes", key=name, subject="")
            return []
        # A bare letter passes, since the tuner goes through it as through a list.
        return [node] if isinstance(node.value, str) and len(node.value) == 1 else reading.list_of(node, name)

    for name, switch, built in _TYPE_LISTS:
        for node in needed(name, switch) if problem.get(switch) else ():
            _check_type(reading, name, node, problem.get(built, ()), built)
    kind, activations = problem.get("ActivationType", "none"), arguments.get("ActivationArgs")
    if kind == "all" or (kind != "none" and activations and activations.value):
        for node in needed("ActivationArgs", f"ActivationType {kind}"):
            _check_activation(reading, node)
    if problem.get("UseBias") or problem.get("UseScaleAlphaVec"):
        for node in reading.list_of(arguments.get("FactorDimArgs"), "FactorDimArgs"):
            if node.value not in (0, 1):
                message = f"FactorDimArgs takes 0 or 1, not {shown(node.value)}"
                reading.report("config-value", node, message, key="FactorDimArgs", severity=WARNING)
    if (flush := arguments.get("ICacheFlush")) and flush.value is not None:
        reading.list_of(flush, "ICacheFlush")


def _check_type(reading: Reading, name: str, node: Node, built: Any, built_key: str) -> None:
    try:
        kind = data_type(node.value)
    except LookupError:
        reading.report("config-value", node, f"{name} holds {shown(node.value)}, which is no data type", key=name)
        return
    if kind not in built:
        message = f"{name} asks for {kind}, but the kernels are built for {', '.join(map(str, built)) or 'no type'}"
        reading.report("config-value", node, message, f"add it to {built_key}", key=name, severity=WARNING)


def _check_activation(reading: Reading, node: Node) -> None:
    chosen = next((enum for item in reversed(node.items) if (enum := item.get("Enum"))), None)
    names = table("tuner")["activations"]
    if chosen is None:
        message = "each item of ActivationArgs must name an activation"
        reading.report("config-structure", node, message, "write it like `- [Enum: relu]`", key="ActivationArgs")
    elif str(chosen.value).lower() not in names:
        message = f"{shown(chosen.value)} is no activation"
        reading.report("config-value", chosen, message, name_help(chosen.value, names, ""), key="ActivationArgs")
