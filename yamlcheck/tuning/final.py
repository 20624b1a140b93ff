"""BenchmarkFinalParameters: the sizes, and the arguments that each is run with."""

from collections.abc import Mapping
from typing import Any

from ..findings import WARNING, shown
from ..schema.data_types import data_type
from ..schema.tables import table
from .nodes import Node
from .reading import Reading, name_help
from .sizes import SizeReader, Sizes

SECTION = "BenchmarkFinalParameters"
_SIZES = "ProblemSizes"
_ARGUMENTS = ("BiasTypeArgs", "ActivationArgs", "FactorDimArgs", "ICacheFlush", "GateTypeArgs")
# Each list of types, the key that makes it necessary, and the key with the types that kernels are built for.
_TYPE_LISTS = (
    ("BiasTypeArgs", "UseBias", "BiasDataTypeList"),
    ("GateTypeArgs", "UseGateResidual", "GateResidualDataTypeList"),
)


def read_final(reading: Reading, group: Node, problem: Mapping[str, Any], sizes: SizeReader) -> list[Sizes]:
    """`problem` is the completed ProblemType, or empty if there is none."""
    found: list[Sizes] = []
    arguments: dict[str, Node] = {}
    if SECTION in group.fields:
        key, section = group.fields[SECTION]
        first, *later = section.items or [section]
        if not section.items or _SIZES not in first.fields:
            at = next((entry[0] for entry in first.fields.values()), key)
            message = f"{SECTION} must be a list whose first item has {_SIZES}"
            reading.report("config-structure", at, message, f"start it with `- {_SIZES}:`", key=SECTION)
            return []
        for name, (key, node) in reading.mapping(first, f"an item of {SECTION}").items():
            if name == _SIZES:
                found = sizes.read(node)
            else:
                message = f"the tuner reads only {_SIZES} from the first item, and ignores {shown(name)}"
                reading.report("config-ignored", key, message, "make it an item of its own, with `- `", key=name)
        arguments = _arguments(reading, later)
    _check_arguments(reading, group.fields[SECTION][0] if SECTION in group.fields else group, arguments, problem)
    return found


def _arguments(reading: Reading, items: list[Node]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for item in items:
        fields = dict(reading.mapping(item, f"an item of {SECTION}"))
        if second := fields.pop(_SIZES, None):
            message = f"the tuner ignores a second {_SIZES}"
            reading.report("config-ignored", second[0], message, "move these sizes into the first", key=_SIZES)
        reading.ignored(fields, _ARGUMENTS, f"key of {SECTION}")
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
            message = f"{cause} needs {name} in {SECTION}"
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
