"""A whole tuning config: its sections, problems and size groups, and what is wrong with it as written."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..analysis.judge import deriver_for
from ..findings import WARNING, either, shown
from ..logic.kernels import KernelFolder
from ..lookup.hardware import chip_ids
from ..results import FileResult
from ..schema.gpus import gpu_named
from ..schema.keys import known_keys, retired_keys, settable_keys
from ..schema.revisions import Revision, revision_from_evidence
from ..schema.tables import table
from . import custom_kernels
from .nodes import Node, read_nodes
from .parameters import Choice, Parameters, read_parameters
from .reading import Reading, name_help
from .recognise import is_config
from .sizes import FINAL, SizeReader, Sizes, read_final
from .tuner import Tuner, types_by_key

_GLOBALS = "GlobalParameters"
_VERSION = "MinimumRequiredVersion"
MOST_GROUPS = 2_000
_PROBLEMS, _COMMON, _FORK = "BenchmarkProblems", "BenchmarkCommonParameters", "ForkParameters"
_RUN_SECTIONS = ("GlobalParameters", "LibraryLogic", "LibraryClient", "Backend", "TestParameters", "UseCache")
_SECTIONS = (_PROBLEMS, *_RUN_SECTIONS)
_ALTERNATE_SECTIONS = ("ProblemType", _COMMON, _FORK)
RETIRED_SECTIONS = ("InitialSolutionParameters", "BenchmarkForkParameters", "JoinParameters", "BenchmarkJoinParameters")
_GROUP_KEYS = (_COMMON, _FORK, custom_kernels.SECTION, custom_kernels.SUPPORT, FINAL, *RETIRED_SECTIONS)
_BLOCKS = ("MXBlockA", "MXBlockB")


class SizeGroup(NamedTuple):
    """`problem` and `group` are positions, from 0. `node` is where findings about all of it go."""

    problem: int
    group: int
    node: Node
    problem_type: dict[str, Any]
    parameters: Parameters
    forks: bool  # without ForkParameters there are no permutations, whatever the common parameters say
    kernels: list[Choice] | None
    sizes: list[Sizes]
    is_sound: bool  # nothing in it stops the tuner, types aside


class Config(NamedTuple):
    root: Node
    groups: list[SizeGroup]
    reading: Reading

    def result(self) -> FileResult:
        """It has no digest, and so is not cached: it depends on more of a checkout than logic does."""
        reading = self.reading
        excuses = tuple(reading.excuses.items())
        return FileResult("config", list(reading.defects), revision=reading.revision.name, excuses=excuses)


def read_config(text: str, tuner: Tuner, revision: Revision | None, kernels: KernelFolder | None) -> Config | None:
    """None for other YAML. Without a revision, the config's keys decide. Raises ReadError."""
    root = read_nodes(text, old_booleans=tuner.old_booleans)
    if not is_config(root.value):
        return None
    reading = Reading(tuner, revision or revision_from_evidence(_evidence(root.get(_PROBLEMS) or root)), kernels)
    is_alternate = _PROBLEMS not in root.fields and "ProblemType" in root.fields
    sections = (*_SECTIONS, *_ALTERNATE_SECTIONS) if is_alternate else _SECTIONS
    fields = reading.mapping(root, "a config")
    # A section that only holds anchors for the others is not lost.
    reading.ignored({name: entry for name, entry in fields.items() if not entry[1].holds_anchor}, sections, "section")
    _read_globals(reading, root)
    _read_library_logic(reading, root.get("LibraryLogic"))
    _read_backend(reading, root.get("Backend"))
    problems = [[fields["ProblemType"][1], root]] if is_alternate else list(_problems(reading, root.get(_PROBLEMS)))
    if sum(max(len(items) - 1, 1) for items in problems) > MOST_GROUPS:
        raise reading.beyond_limit(fields[_PROBLEMS][0], f"the config passes the limit of {MOST_GROUPS:,} size groups")
    groups = [group for at, items in enumerate(problems) if items for group in _groups(reading, root, at, items)]
    return Config(root, groups, reading)


def _evidence(node: Node) -> Iterator[tuple[Any, Any]]:
    for name, (_, value) in node.fields.items():
        yield from ((name, each.value) for each in value.items or [value])
        yield from _evidence(value)
    for item in node.items:
        yield from _evidence(item)


def _problems(reading: Reading, section: Node | None) -> Iterator[list[Node]]:
    for item in reading.list_of(section, _PROBLEMS):
        if len(item.items) < 2:
            message = f"each item of {_PROBLEMS} must be a list: a ProblemType, and then at least one size group"
            reading.report("config-structure", item, message, "start it with `- -`", key=_PROBLEMS, subject="")
        yield item.items


def _groups(reading: Reading, root: Node, position: int, items: list[Node]) -> Iterator[SizeGroup]:
    stops = reading.stops
    problem_type = _read_problem_type(reading, items[0])
    problem = deriver_for(problem_type, "", reading.revision).problem
    is_sound, completed = reading.stops == stops, problem.values if problem else {}
    settings = root.get("GlobalParameters")
    c_is_d = settings is not None and isinstance(settings.value, dict) and bool(settings.value.get("CEqualD"))
    for number, node in enumerate(items[1:]):
        stops = reading.stops
        if not isinstance(node.value, dict):
            reading.mapping(node, "a size group")
            continue
        sizes, kernels = list[Sizes](), list[Choice]()
        if node is not root:  # the alternate form has its sizes in another file
            _check_keys(reading, node)
            sizes = read_final(reading, node, completed, SizeReader(reading, problem_type, c_is_d=c_is_d))
        found = kernels if node is root else custom_kernels.read_custom_kernels(reading, node, completed)
        parameters = read_parameters(reading, node.get(_COMMON), node.get(_FORK))
        place, forks = node.fields[_FORK][0] if _FORK in node.fields else node, bool(node.value.get(_FORK))
        yield SizeGroup(
            position, number, place, problem_type, parameters, forks, found, sizes, is_sound and reading.stops == stops
        )


def _check_keys(reading: Reading, group: Node) -> None:
    fields = dict(reading.mapping(group, "a size group"))
    if _FORK not in fields:
        typo = next(
            (name for name in fields if name not in _GROUP_KEYS and _FORK in name_help(name, _GROUP_KEYS)), None
        )
        at = fields.pop(typo)[0] if typo else group
        help = f"did you mean {_FORK}?" if typo else "add it; for custom kernels alone, leave it without a value"
        reading.report("config-structure", at, f"the size group has no {_FORK}, which stops the tuner", help, key=_FORK)
    reading.ignored(fields, _GROUP_KEYS, "key of a size group")
    for name in RETIRED_SECTIONS:
        if group.get(name):
            help = f"move its parameters to {_FORK}, and remove it"
            reading.report("config-retired", fields[name][0], f"{name} is retired, and stops the tuner", help, key=name)


def _read_globals(reading: Reading, root: Node) -> None:
    tuner, section = reading.tuner, root.get(_GLOBALS)
    if section is None and _GLOBALS in root.fields:
        message = f"{_GLOBALS} has no value, which stops the tuner"
        reading.report("config-structure", root.fields[_GLOBALS][0], message, "give it the value {}", key=_GLOBALS)
    for name, (key, value) in reading.mapping(section, _GLOBALS).items():
        if name not in tuner.globals:
            message = f"{shown(name)} is no global parameter"
            help = name_help(name, tuner.globals)
            if name in reading.revision.parameters:
                help = "it is a parameter of solutions: move it to ForkParameters"
            if tuner.checks_types:
                reading.report("config-unknown-key", key, f"{message}, which stops the tuner", help, key=name)
            else:
                reading.report("config-ignored", key, f"{message}, so it has no effect", help, key=name)
        elif name == _VERSION:
            _check_version(reading, value)
        elif reading.check_type(name, value, tuner.globals[name]) and name == "RuntimeLanguage":
            languages = table("tuner")["runtime_languages"]
            if tuner.checks_types and value.value not in languages:
                message = f"RuntimeLanguage cannot be {shown(value.value)}"
                reading.report("config-value", value, message, f"use {either(languages)}", key=name)


def _check_version(reading: Reading, node: Node) -> None:
    own = reading.tuner.version
    if not re.fullmatch(r"\d{1,9}\.\d{1,9}\.\d{1,9}", str(node.value)):
        message = f"{_VERSION} is {shown(node.value)}, not three numbers such as 5.0.0"
        reading.report("config-value", node, message, "correct or remove it", key=_VERSION)
    elif own:
        wanted, had = ([int(part) for part in version.split(".")] for version in (node.value, own))
        if wanted[0] != had[0] or wanted > had:
            message = f"the config asks for version {node.value} of the tuner, which version {own} refuses"
            reading.report("config-value", node, message, f"write {own}, or remove it", key=_VERSION)


def _read_library_logic(reading: Reading, section: Node | None) -> None:
    fields, types = reading.mapping(section, "LibraryLogic"), types_by_key("library_logic")
    reading.ignored(fields, types, "key of LibraryLogic")
    for name, (_, value) in fields.items():
        reading.check_type(name, value, types.get(name, ()))
    if section and "chip id gate" not in reading.revision.build.lacks:
        _check_devices(reading, section)


def _check_devices(reading: Reading, section: Node) -> None:
    """The tuner copies both keys into the logic that it writes last, and does not look at them."""
    architecture, devices = section.get("ArchitectureName"), section.get("DeviceNames")
    gpu = gpu_named(str(architecture.value)) if architecture else None
    if architecture is None or gpu is None or not gpu.chip_ids:
        return
    listed = chip_ids(tuple(str(item.value) for item in devices.items)) if devices else []
    unknown = [chip for chip in listed if chip not in gpu.chip_ids]
    if unknown or not listed:
        fault = (
            f"{unknown[0]} is no chip id of {gpu.name}" if unknown else f"DeviceNames lists no chip id of {gpu.name}"
        )
        message = f"{fault}, so the logic that the tuner writes will fail upstream's gate"
        help = f"write DeviceNames: [Device {gpu.chip_ids[0]}], or use {either(gpu.chip_ids[1:])}"
        reading.report("chip-id", devices or architecture, message, help, key="DeviceNames")


def _read_backend(reading: Reading, section: Node | None) -> None:
    if section is None or not isinstance(section.value, dict):
        reading.mapping(section, "Backend")
        return
    reading.ignored(reading.mapping(section, "Backend"), ("Name", "Config"), "key of Backend")
    reading.mapping(section.get("Config"), "the Config of Backend")
    name = section.get("Name")
    if name is None:
        reading.report("config-structure", section, "Backend has no Name", "add Name: tensile", severity=WARNING)
    elif not isinstance(name.value, str) or not name.value.strip():
        reading.report("config-value", name, "the Name of Backend must be a word, such as tensile", key="Name")


def _read_problem_type(reading: Reading, node: Node) -> dict[str, Any]:
    """The mapping to derive with."""
    revision, written = reading.revision, {}
    names = settable_keys(revision, "problem_type")
    fields = reading.mapping(node, "a ProblemType")
    for name, (key, value) in fields.items():
        if name in _BLOCKS and isinstance(value.value, list) and len(value.value) in (1, 2) and revision.changes:
            *free, written[name] = value.value
            written.update({f"MXBlockFree{name[-1]}": side for side in free})
        elif name in names:
            written[name] = value.value
            _check_problem_value(reading, name, value)
        elif name not in known_keys(revision, "problem_type"):  # as copied from a logic file, and harmless
            is_retired = name in retired_keys("problem_type")
            help = "upstream has retired it: remove it" if is_retired else name_help(name, names)
            message = f"{shown(name)} is no key of a ProblemType, so the tuner ignores it"
            reading.report("config-ignored", key, message, help, key=name)
    _check_activation(reading, node)
    error = deriver_for(written, "", revision).problem_error if isinstance(node.value, dict) else None
    if error and not revision.build.unknown_type_key(written):
        name = next((key for key in error.keys if key in fields), None)
        reading.report("config-value", fields[name][1] if name else node, error.message, key=name or error.keys[0])
    return written


def _check_problem_value(reading: Reading, name: str, node: Node) -> None:
    parameter, allowed = reading.revision.problem_parameters.get(name), table("tuner")["problem_values"].get(name)
    typed = reading.check_type(name, node, parameter.types if parameter else (), "problem_type")
    if typed and allowed and reading.revision.changes and node.value not in allowed:
        message = f"{name} cannot be {shown(node.value)}"
        reading.report("config-value", node, message, f"use {either(allowed)}", key=name)


def _check_activation(reading: Reading, node: Node) -> None:
    kind, switch = node.get("ActivationType"), node.get("Activation")
    kinds = table("value_grades")["activation_types"]
    if kind and kind.value not in kinds:
        message = f"the tuner takes the ActivationType {shown(kind.value)} for none"
        reading.report("config-ignored", kind, message, f"use {either(kinds)}", key="ActivationType")
    elif kind and kind.value != "none" and "Activation" not in node.fields:
        message = "without the key Activation, the tuner ignores ActivationType"
        reading.report("config-ignored", kind, message, "add Activation: true", key="ActivationType")
    elif kind and kind.value != "none" and switch and not switch.value:
        message = f"the tuner ignores the value of Activation, and builds the ActivationType {kind.value}"
        reading.report("config-ignored", switch, message, "to turn it off, remove both keys", key="Activation")
    elif not kind and switch and switch.value:
        message = "without an ActivationType, the tuner builds kernels with no activation"
        reading.report("config-ignored", switch, message, "add ActivationType: hipblaslt_all", key="Activation")
