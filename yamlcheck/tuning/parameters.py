"""The lists of values of a size group: BenchmarkCommonParameters, ForkParameters and its Groups."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ..findings import shown
from .nodes import Node
from .reading import Reading
from .values import INSTRUCTION, check_instructions, check_name, check_value, is_nine_numbers

GROUPS = "Groups"
MOST_ENTRIES = 50_000  # of one config's groups, once their lists are expanded


class Choice(NamedTuple):
    """A value of a list, or an entry of a group. `nodes` are the list items that it is written as."""

    settings: dict[str, Any]
    nodes: tuple[Node, ...]


class Axis(NamedTuple):
    key: Node  # a parameter's name, or Groups
    choices: list[Choice]


class Parameters(NamedTuple):
    lists: dict[str, Axis]
    groups: list[Axis]

    def choices(self) -> Iterator[Choice]:
        return (choice for axis in (*self.lists.values(), *self.groups) for choice in axis.choices)

    def values_by_name(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for choice in self.choices():
            for name, value in choice.settings.items():
                found.setdefault(name, []).append(value)
        return found

    def named_by_entries(self) -> set[str]:
        return {name for group in self.groups for choice in group.choices for name in choice.settings}


def read_parameters(reading: Reading, common: Node | None, fork: Node | None) -> Parameters:
    return reading.once(fork, ("beside", common and id(common.items)), partial(_parameters, reading, common, fork))


def _parameters(reading: Reading, common: Node | None, fork: Node | None) -> Parameters:
    shared, forked = _items(reading, common, "BenchmarkCommonParameters"), _items(reading, fork, "ForkParameters")
    groups = list(_groups(reading, *forked.pop(GROUPS))) if GROUPS in forked else []
    for name in shared.keys() & forked.keys():
        reading.replaced(shared[name][0], forked[name][0])
        if not reading.tuner.is_old:
            _axis(reading, *shared[name])
    axes = [_axis(reading, *entry) for entry in (shared | forked).values()]
    parameters = Parameters({axis.key.value: axis for axis in axes if axis}, groups)
    choices = (choice for choice in parameters.choices() if INSTRUCTION in choice.settings)
    instructions = [(choice.nodes[-1], choice.settings[INSTRUCTION]) for choice in choices]
    always_given = INSTRUCTION in parameters.lists or _always_named(parameters, INSTRUCTION) is not None
    check_instructions(reading, instructions, always_given=always_given)
    _check_overridden(reading, parameters)
    if always_given and instructions and all(is_nine_numbers(value) for _, value in instructions):
        _check_beside_nine_numbers(reading, parameters)
    return parameters


def _items(reading: Reading, section: Node | None, title: str) -> dict[Any, tuple[Node, Node]]:
    found: dict[Any, tuple[Node, Node]] = {}
    for item in reading.list_of(section, title):
        for name, entry in reading.mapping(item, f"an item of {title}").items():
            if name in found:
                reading.replaced(found[name][0], entry[0])
            found[name] = entry
    return found


def _axis(reading: Reading, key: Node, values: Node) -> Axis | None:
    name = key.value
    if not check_name(reading, key):
        return None
    if not isinstance(values.value, list):
        found = "nothing" if values.value is None else f"the bare value {shown(values.value)}"
        help = "give it a value, or remove it" if values.value is None else f"write [{shown(values.value)}]"
        reading.report("config-structure", values, f"{name} takes a list of values, not {found}", help, key=name)
        return None
    if not values.items:
        message = f"{name} has an empty list, so it is not tuned and has no default from the tuner"
        reading.report("config-empty", values, message, "give it a value, or remove it", key=name)
    return Axis(key, reading.once(values, name, partial(_choices, reading, name, values)))


def _choices(reading: Reading, name: str, values: Node) -> list[Choice]:
    seen: dict[str, Node] = {}
    for item in values.items:
        check_value(reading, name, item)
        first = seen.setdefault(repr(item.value), item)
        if first is not item and not (name == INSTRUCTION and isinstance(item.value, int)):
            message = f"{name} lists {shown(item.value)} again, which only repeats candidates"
            reading.report("config-repeated", item, message, "remove it", key=name, other=(first, "first here"))
    return [Choice({name: item.value}, (item,)) for item in values.items]


def _groups(reading: Reading, key: Node, section: Node) -> Iterator[Axis]:
    for group in reading.list_of(section, GROUPS):
        entries = reading.list_of(group, "a group of Groups")
        if group.value == []:
            message = "this group has no entry, so the tuner makes no candidate at all"
            reading.report("config-empty", group, message, "give it an entry, or remove it", key=GROUPS)
        yield Axis(key, [choice for entry in entries for choice in _entry(reading, entry)])


def _entry(reading: Reading, entry: Node) -> Iterator[Choice]:
    fields = reading.mapping(entry, "an entry of a group")
    options = {name: _options(reading, name, node) for name, (key, node) in fields.items() if check_name(reading, key)}
    count = math.prod(map(len, options.values()))
    reading.entries += count
    if reading.entries > MOST_ENTRIES:
        message = f"the groups pass the limit of {MOST_ENTRIES:,} entries, with the lists in them expanded"
        raise reading.beyond_limit(entry, message)
    for nodes in product(*options.values()):
        listed = [node for name, node in zip(options, nodes, strict=True) if node is not fields[name][1]]
        yield Choice({name: node.value for name, node in zip(options, nodes, strict=True)}, (entry, *listed))


def _options(reading: Reading, name: str, node: Node) -> list[Node]:
    parameter, nodes = reading.revision.parameters[name], [node]
    if reading.tuner.expands_entries and isinstance(node.value, list):
        if not node.items:
            reading.report(
                "config-structure", node, f"{name} has an empty list in a group", "give it a value", key=name
            )
        elif name == INSTRUCTION:
            nodes = node.items if any(isinstance(item, list) for item in node.value) else nodes
        elif not (parameter.types and parameter.allows(node.value) and parameter.values is not None):
            nodes = node.items
    for each in nodes if node.value != [] or not reading.tuner.expands_entries else ():
        check_value(reading, name, each)
    return nodes


def _always_named(parameters: Parameters, name: str) -> Axis | None:
    groups = (group for group in parameters.groups if group.choices)
    return next((group for group in groups if all(name in choice.settings for choice in group.choices)), None)


def _check_overridden(reading: Reading, parameters: Parameters) -> None:
    for name, axis in parameters.lists.items():
        if axis.choices and (group := _always_named(parameters, name)):
            message = f"every entry of a group sets {name}, so this list is never used"
            other = group.choices[0].nodes[0], "the group's first entry"
            reading.report("config-overridden", axis.key, message, "remove it", key=name, other=other)


def _check_beside_nine_numbers(reading: Reading, parameters: Parameters) -> None:
    if tile := parameters.lists.get("ThreadTile"):
        message = "a MatrixInstruction of nine numbers replaces ThreadTile"
        reading.report("config-overridden", tile.key, message, "remove it", key="ThreadTile")
    if group := parameters.lists.get("WorkGroup"):
        shapes = [choice.settings["WorkGroup"] for choice in group.choices]
        splits = [repr(shape[2:]) for shape in shapes if isinstance(shape, list)]
        if len(set(splits)) < len(splits) or splits == ["[1]"]:
            message = "beside a MatrixInstruction of nine numbers, only the third number of WorkGroup counts"
            help = "keep one value for each LocalSplitU that you want; 1 is the default"
            reading.report("config-overridden", group.key, message, help, key="WorkGroup")
