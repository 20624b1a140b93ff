"""CustomKernels: hand-written kernels that a size group adds to its candidates."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..analysis.judge import deriver_for
from ..analysis.kernel_configs import config_fault
from ..analysis.matrix_units import is_instruction
from ..findings import counted, shown
from ..logic.kernels import KernelFolder
from .nodes import Node
from .parameters import INSTRUCTION, Choice
from .reading import Reading, name_help

SECTION = "CustomKernels"
SUPPORT = "InternalSupportParams"
_MOST_DIFFERENCES = 4
_NOT_COMPARED = ("ActivationType", "TLUA", "TLUB")  # the last two only repeat TransposeA and TransposeB


def read_custom_kernels(reading: Reading, group: Node, problem: Mapping[str, Any]) -> list[Choice] | None:
    """Each choice is a kernel's whole config. None if there are kernels whose sources are not at hand."""
    section, support = group.get(SECTION), _support(reading, group)
    names = reading.list_of(section, SECTION)
    if section is None or not names:
        return []
    if reading.kernels is None:
        message = f"{counted(len(names), 'custom kernel')} not checked: their sources were not found"
        reading.report("unconfirmed", section, message, "name their folder with --custom-kernels", key=SECTION)
        return None
    takes_all = section.value == ["*"]
    wanted = [(name, section) for name in reading.kernels.names()] if takes_all else [(str(n.value), n) for n in names]
    return list(_choices(reading, reading.kernels, wanted, problem, support, takes_all=takes_all))


def _support(reading: Reading, group: Node) -> dict[str, Any]:
    node, defaults = group.get(SUPPORT), reading.revision.support_defaults
    fields = reading.mapping(node, SUPPORT)
    if fields and not group.value.get(SECTION):
        message = f"{SUPPORT} is only for custom kernels, and stops the tuner without any"
        reading.report("config-structure", group.fields[SUPPORT][0], message, "remove it", key=SUPPORT)
    for name, (key, value) in fields.items():
        if name in defaults:
            reading.check_type(name, value, (type(defaults[name]),))
        else:
            rule = "config-unknown-key" if reading.tuner.checks_types else "config-ignored"
            reading.report(rule, key, f"{shown(name)} is no key of {SUPPORT}", name_help(name, defaults), key=name)
    return {name: value.value for name, (_, value) in fields.items()}


def _choices(
    reading: Reading,
    folder: KernelFolder,
    wanted: list[tuple[str, Node]],
    problem: Mapping[str, Any],
    support: Mapping[str, Any],
    *,
    takes_all: bool,
) -> Iterator[Choice]:
    for name, node in wanted:
        kernel = folder.kernel(name)
        config, help = kernel.config or {}, "" if name in folder.names() else name_help(name, folder.names(), "")
        fault = kernel.fault or _config_fault(reading, config)
        differences = [] if fault or not problem else _differences(reading, config.get("ProblemType"), problem)
        if differences and not takes_all:
            fault, help = f"was written for {'; '.join(differences[:_MOST_DIFFERENCES])}", "make the ProblemType equal"
        if fault:
            message = f"the kernel {shown(name, 200)} {fault}"
            reading.report("config-custom-kernel", node, message, help, key=SECTION, subject=name[:200])
        elif not differences:
            settings = {**config, "CustomKernelName": name, SUPPORT: {**support, **config[SUPPORT]}}
            yield Choice(settings, (node,))


def _config_fault(reading: Reading, config: dict[str, Any]) -> str | None:
    numbers = config.get(INSTRUCTION, [])
    if is_instruction(numbers, 9) or numbers == []:  # forms that the tuner takes, and a build does not
        config = {key: value for key, value in config.items() if key != INSTRUCTION}
    return config_fault(config, reading.revision)


def _differences(reading: Reading, stated: Any, problem: Mapping[str, Any]) -> list[str]:
    theirs = deriver_for(stated, "", reading.revision).problem if isinstance(stated, dict) else None
    if theirs is None:
        return ["no ProblemType that the tuner can use"]
    return [
        f"{key} {shown(theirs.values.get(key))}, not {shown(value)}"
        for key, value in problem.items()
        if key not in _NOT_COMPARED and theirs.values.get(key) != value
    ]
