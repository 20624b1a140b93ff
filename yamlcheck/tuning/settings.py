"""The sections that hold for a whole run: GlobalParameters, LibraryLogic and Backend."""

import re

from ..findings import WARNING, either, shown
from ..schema.tables import table
from .nodes import Node
from .reading import Reading, name_help
from .tuner import types_by_key

_GLOBALS = "GlobalParameters"
_VERSION = "MinimumRequiredVersion"


def read_globals(reading: Reading, root: Node) -> None:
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


def read_library_logic(reading: Reading, section: Node | None) -> None:
    fields, types = reading.mapping(section, "LibraryLogic"), types_by_key("library_logic")
    reading.ignored(fields, types, "key of LibraryLogic")
    for name, (_, value) in fields.items():
        reading.check_type(name, value, types.get(name, ()))


def read_backend(reading: Reading, section: Node | None) -> None:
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
