"""The schemas of logic and of tuning configs, for a language server, which types scalars as YAML 1.2 does."""

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple

from ...findings import shown
from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import Revision
from ...schema.tables import LIBRARY_TYPES, SECTIONS, table
from ...tuning.config import RETIRED_SECTIONS
from ...tuning.parameters import INSTRUCTION
from ...tuning.sizes import exact_fields
from ...tuning.tuner import Tuner, TypesByKey, types_by_key
from .keys import (
    Key,
    Schema,
    description,
    keys_of,
    list_of,
    type_spellings,
    types_in_words,
    value_schemas,
    values_in_words,
)

# A build ignores quotes, and reads numbers as Python does.
_SPELLINGS_OF_A_BUILD = {
    bool: "[tT][rR][uU][eE]|[fF][aA][lL][sS][eE]",
    int: "[-+]?[0-9]+",
    float: r"[-+]?([0-9][0-9_]*[._][0-9_]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
}
# The tuner reads YAML 1.1, whose numbers may hold underscores and whose integers may be binary.
_SPELLINGS_OF_THE_TUNER = {
    int: "[-+]?(0b[01_]+|(0x[0-9a-fA-F]*|[0-9]+)_[0-9a-fA-F_]*)",
    float: r"[-+]?(?=.*_)[0-9_]+\.[0-9_]*",
}
_OLD_BOOLEANS = {bool: "[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF"}
_DIALECT = "https://json-schema.org/draft/2020-12/schema"


class Reader(NamedTuple):
    """How the program that reads a file differs from a language server."""

    spellings: Mapping[type, str]  # patterns of what is a string in YAML 1.2, and of another type to the program
    checks_types: bool  # or else 1 passes for true, and true for 1


def _in_any_case(words: list[str]) -> str:
    """A pattern. JSON Schema has no flag for this."""
    return "|".join(re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", word.lower()) for word in words)


def _any_of(schemas: list[Schema]) -> Schema:
    if len(schemas) < 2:
        return schemas[0] if schemas else {}
    # The language server tells alternatives apart by their `properties`. Without them its hover is strewn with "||".
    return {"anyOf": [{"properties": {}, **each} for each in schemas]}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _section(name: str, schema: Schema) -> Schema:
    return {"description": description("section", name), **schema}


def _allowed(name: str, parameter: Parameter, reader: Reader) -> Schema:
    """Only the types and values."""
    schemas = value_schemas(parameter)
    kinds, choices = {*parameter.types}, parameter.choices()
    if not reader.checks_types and kinds & {bool, int, float} and (not choices or 0 in choices or 1 in choices):
        schemas.append({"type": ["boolean", "number"] if bool in kinds else "boolean"})
        kinds |= {bool, int}
    if patterns := [pattern for kind, pattern in reader.spellings.items() if kind in kinds]:
        schemas.append({"type": "string", "pattern": f"^({'|'.join(patterns)})$"})
    return _one_complaint(f"{name} takes {_takes(parameter)}", schemas)


def _one_complaint(message: str, alternatives: list[Schema]) -> Schema:
    """The YAML language server shows `errorMessage`, but adds its own if an alternative's `type` is not a list."""
    schemas = [{**each, "errorMessage": message} for each in alternatives]
    return _any_of(
        [{**each, "type": [each["type"]]} if isinstance(each.get("type"), str) else each for each in schemas]
    )


def _takes(parameter: Parameter) -> str:
    return ": ".join(filter(None, [types_in_words(parameter.types), values_in_words(parameter)])) + "."


def _described(name: str, text: str, parameter: Parameter, schema: Schema) -> Schema:
    takes = f"It takes {_takes(parameter)}" if parameter.types or parameter.values else ""
    default = {} if parameter.default is NO_DEFAULT else {"default": parameter.default}
    hover = " ".join(filter(None, [text, takes, f"The default is {shown(parameter.default)}." if default else ""]))
    return {"title": name, **({"description": hover} if hover else {}), **default, **schema}


def _data_type_schema(revision: Revision) -> Schema:
    spellings = type_spellings(revision)
    numbers = [number for number, _, _ in spellings]
    words = list(dict.fromkeys(word for _, *words in spellings for word in words))
    message = f"A data type is a number from 0 to {numbers[-1]}, letters such as H or F8, or a name such as Half."
    offered = {
        "enum": [*numbers, *(letters for _, letters, _ in spellings)],
        "enumDescriptions": [name for _, _, name in spellings] * 2,
    }
    return _one_complaint(message, [offered, {"type": "string", "pattern": f"^({_in_any_case(words)})$"}])


def _problem_type_keys(revision: Revision, reader: Reader) -> dict[str, Schema]:
    """They refer to a definition `data-type`."""
    return {
        name: _described(name, key.description, key.parameter, _problem_value(key, reader))
        for name, key in keys_of(revision, "problem_type").items()
    }


def _problem_value(key: Key, reader: Reader) -> Schema:
    if key.names_types:
        return list_of(_reference("data-type")) if key.name.endswith("List") else _reference("data-type")
    if not reader.checks_types and key.parameter.types == (str,):  # older files turn such a feature off with false
        return _any_of([_allowed(key.name, key.parameter, reader), {"const": False}])
    return _allowed(key.name, key.parameter, reader)


def _support_keys(revision: Revision, reader: Reader) -> dict[str, Schema]:
    """The members of InternalSupportParams."""
    rows = {name: Parameter((type(value),), None, value) for name, value in revision.support_defaults.items()}
    return {
        name: _described(name, description("support", name), row, _allowed(name, row, reader))
        for name, row in rows.items()
    }


def logic_schema(revision: Revision) -> Schema:
    """For either layout: the skeleton that the check uses, with every key filled in."""
    reader = Reader(_SPELLINGS_OF_A_BUILD, revision.build.has("type check"))
    schema: Schema = deepcopy(table("logic.schema"))
    parts = schema["$defs"]
    keys = {name: _solution_key(key, reader) for name, key in keys_of(revision, "solution").items()}
    keys["InternalSupportParams"]["properties"] = _support_keys(revision, reader._replace(checks_types=True))
    parts["solution-keys"] = {"properties": keys}
    parts["solutions"]["items"].update(_reference("solution-keys"))
    parts["defaults"].update(_reference("solution-keys"))
    parts["data-type"] = _data_type_schema(revision)
    parts["problem-type"]["properties"] = _problem_type_keys(revision, reader)
    parts["library-type"]["enum"] = list(LIBRARY_TYPES)
    listed, named = parts["list-layout"]["prefixItems"], parts["mapping-layout"]["properties"]
    for position, name in enumerate(SECTIONS):
        if name not in named:
            named[name] = _section(name, {"examples": list(revision.metrics)} if name == "PerfMetric" else {})
            listed[position] = listed[position] or named[name]
    return schema


def _solution_key(key: Key, reader: Reader) -> Schema:
    stored = _as_stored(key)
    schema = _allowed(key.name, stored, reader)
    if stored.types == (list,) and not stored.values:
        schema["items"] = _allowed(f"An item of {key.name}", Parameter((int,)), reader)
    return _described(key.name, key.description, key.parameter, schema)


def _as_stored(key: Key) -> Parameter:
    """A logic file stores results, and the derivation takes some sizes beyond those that a config may ask for."""
    grades, row = table("value_grades"), key.parameter
    is_open = key.name in (*grades["any_positive_size"], *grades["has_its_own_rule"], "ISA")
    return row._replace(values=None) if is_open else row


def config_schema(revision: Revision, tuner: Tuner) -> Schema:
    """It refuses an unknown key only where the tuner stops on one."""
    reader = Reader(_SPELLINGS_OF_THE_TUNER | (_OLD_BOOLEANS if tuner.old_booleans else {}), tuner.checks_types)
    names = revision.build.listed_parameters or revision.parameters
    keys = [key for key in keys_of(revision, "solution").values() if key.name in names]
    lists = {key.name: _value_list(key) for key in keys}
    ignored = ["ProblemSizes", *(["InternalSupportParams"] if tuner.is_old else [])]
    lists |= {name: {"doNotSuggest": True} for name in ignored}
    groups = _section("Groups", _or_null(list_of(_or_null(list_of(_reference("group-entry"))))))
    return {
        "$schema": _DIALECT,
        "title": "TensileLite tuning config",
        "type": "object",
        "properties": {
            "GlobalParameters": _section("GlobalParameters", _settings(tuner.globals, reader, tuner.checks_types)),
            "BenchmarkProblems": _section("BenchmarkProblems", _or_null(list_of(_reference("problem")))),
            "LibraryLogic": _section("LibraryLogic", _settings(types_by_key("library_logic"), reader, False)),
            "LibraryClient": _section("LibraryClient", {}),
            "Backend": _section("Backend", _or_null(_mapping({"Name": {"type": "string"}, "Config": {}}))),
        },
        "$defs": {
            "problem": {**list_of(_reference("size-group"), 2), "prefixItems": [_reference("problem-type")]},
            "problem-type": _mapping(_problem_type_keys(revision, reader)),
            "data-type": _data_type_schema(revision),
            "size-group": _size_group(_support_keys(revision, reader)),
            "common-parameters": {**_reference("fork-parameters"), "properties": {"Groups": False}},
            "fork-parameters": _or_null(_mapping({**lists, "Groups": groups}, closed=True)),
            "group-entry": _mapping({key.name: _in_an_entry(key, tuner) for key in keys}, closed=True),
            "final-parameters": _final_parameters(reader, tuner),
            **{key.name: _one_value(key, reader) for key in keys},
        },
    }


def _mapping(properties: dict[str, Schema], *, closed: bool = False) -> Schema:
    return {"type": "object", "properties": properties, **({"additionalProperties": False} if closed else {})}


def _or_null(schema: Schema) -> Schema:
    """The tuner takes a section without a value for one that is absent."""
    return {**schema, "type": [schema["type"], "null"]}


def _settings(types: TypesByKey, reader: Reader, closed: bool) -> Schema:
    rows = {name: Parameter(kinds) for name, kinds in sorted(types.items())}
    properties = {
        name: _described(name, "", row, _allowed(name, row, reader) if reader.checks_types else {})
        for name, row in rows.items()
    }
    return _or_null(_mapping(properties, closed=closed))


def _one_value(key: Key, reader: Reader) -> Schema:
    if key.name != INSTRUCTION:
        return _allowed(key.name, key.parameter, reader)
    message = f"Each value of {INSTRUCTION} is a list of nine integers."
    return {**list_of(_allowed(f"An item of {INSTRUCTION}", Parameter((int,)), reader)), "errorMessage": message}


def _value_list(key: Key) -> Schema:
    row = key.parameter
    schema = {**list_of(_reference(key.name)), "errorMessage": f"{key.name} takes a list of values, in brackets."}
    default = {} if row.default is NO_DEFAULT else {"default": [row.default]}
    return _described(key.name, key.description, row, schema) | default


def _in_an_entry(key: Key, tuner: Tuner) -> Schema:
    one = _reference(key.name)
    schema = _any_of([one, list_of(one, 1)] if tuner.expands_entries else [one])
    return _described(key.name, key.description, key.parameter, schema)


def _size_group(support: dict[str, Schema]) -> Schema:
    lists = {
        "BenchmarkCommonParameters": _or_null(list_of(_reference("common-parameters"))),
        "ForkParameters": _or_null(list_of(_reference("fork-parameters"))),
        "CustomKernels": _or_null(list_of({"type": "string"})),
        "BenchmarkFinalParameters": list_of(_reference("final-parameters"), 1),
    }
    properties = {name: _section(name, schema) for name, schema in lists.items()}
    properties["InternalSupportParams"] = _or_null(_mapping(support))
    for name in RETIRED_SECTIONS:
        properties[name] = {"type": "null", "errorMessage": f"{name} is retired.", "doNotSuggest": True}
    return {**_mapping(properties), "required": ["ForkParameters"]}


def _final_parameters(reader: Reader, tuner: Tuner) -> Schema:
    number = _allowed("A size", Parameter((int,)), reader)
    kinds = {
        "Exact": {
            **list_of(number, 3, 8),
            **_mapping({name: {} for name in exact_fields(tuner)}, closed=True),
            "type": ["array", "object"],
        },
        "Range": list_of(_any_of([number, list_of(number, 1, 4)]), 1),
        "MinStride": list_of(number),
    }
    size = _mapping({name: _section(name, schema) for name, schema in kinds.items()}, closed=True)
    names = table("tuner")["activations"]
    activation = _any_of([{"enum": names}, {"type": "string", "pattern": f"^({_in_any_case(names)})$"}])
    # The tuner goes through a bare letter as through a list.
    types = _any_of([_or_null(list_of(_reference("data-type"))), {"type": "string", "maxLength": 1}])
    arguments = {
        "ProblemSizes": _or_null(list_of(size)),
        "BiasTypeArgs": types,
        "GateTypeArgs": types,
        "ActivationArgs": _or_null(list_of(list_of(_mapping({"Enum": activation})))),
        "FactorDimArgs": _or_null(list_of({"type": "integer", "examples": [0, 1]})),
        "ICacheFlush": _or_null(
            list_of(_allowed("ICacheFlush", Parameter((bool,)), reader._replace(checks_types=False)))
        ),
    }
    return _or_null(_mapping({name: _section(name, schema) for name, schema in arguments.items()}))
