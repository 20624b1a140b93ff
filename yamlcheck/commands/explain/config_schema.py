"""The schema of a tuning config. It refuses an unknown key only where the tuner stops on one."""

from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import Revision
from ...schema.tables import table
from ...tuning.config import RETIRED_SECTIONS
from ...tuning.sizes import exact_fields
from ...tuning.tuner import Tuner, TypesByKey, types_by_key
from ...tuning.values import INSTRUCTION
from .key_schemas import (
    DIALECT,
    Reader,
    allowed,
    any_of,
    data_type_schema,
    described,
    in_any_case,
    problem_type_keys,
    reference,
    section,
    support_keys,
)
from .keys import Key, keys_of
from .values import Schema, list_of

# The tuner reads YAML 1.1, whose numbers may hold underscores and whose integers may be binary.
_SPELLINGS = {int: "[-+]?(0b[01_]+|(0x[0-9a-fA-F]*|[0-9]+)_[0-9a-fA-F_]*)", float: r"[-+]?(?=.*_)[0-9_]+\.[0-9_]*"}
_OLD_BOOLEANS = {bool: "[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF"}


def config_schema(revision: Revision, tuner: Tuner) -> Schema:
    reader = Reader(_SPELLINGS | _OLD_BOOLEANS if tuner.old_booleans else _SPELLINGS, tuner.checks_types)
    names = revision.build.listed_parameters or revision.parameters
    keys = [key for key in keys_of(revision, "solution").values() if key.name in names]
    lists = {key.name: _value_list(key) for key in keys}
    ignored = ["ProblemSizes", *(["InternalSupportParams"] if tuner.is_old else [])]
    lists |= {name: {"doNotSuggest": True} for name in ignored}
    groups = section("Groups", _or_null(list_of(_or_null(list_of(reference("group-entry"))))))
    return {
        "$schema": DIALECT,
        "title": "TensileLite tuning config",
        "type": "object",
        "properties": {
            "GlobalParameters": section("GlobalParameters", _settings(tuner.globals, reader, tuner.checks_types)),
            "BenchmarkProblems": section("BenchmarkProblems", _or_null(list_of(reference("problem")))),
            "LibraryLogic": section("LibraryLogic", _settings(types_by_key("library_logic"), reader, False)),
            "LibraryClient": section("LibraryClient", {}),
            "Backend": section("Backend", _or_null(_mapping({"Name": {"type": "string"}, "Config": {}}))),
        },
        "$defs": {
            "problem": {**list_of(reference("size-group"), 2), "prefixItems": [reference("problem-type")]},
            "problem-type": _mapping(problem_type_keys(revision, reader)),
            "data-type": data_type_schema(revision),
            "size-group": _size_group(support_keys(revision, reader)),
            "common-parameters": {**reference("fork-parameters"), "properties": {"Groups": False}},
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
        name: described(name, "", row, allowed(name, row, reader) if reader.checks_types else {})
        for name, row in rows.items()
    }
    return _or_null(_mapping(properties, closed=closed))


def _one_value(key: Key, reader: Reader) -> Schema:
    if key.name != INSTRUCTION:
        return allowed(key.name, key.parameter, reader)
    message = f"Each value of {INSTRUCTION} is a list of nine integers."
    return {**list_of(allowed(f"An item of {INSTRUCTION}", Parameter((int,)), reader)), "errorMessage": message}


def _value_list(key: Key) -> Schema:
    row = key.parameter
    schema = {**list_of(reference(key.name)), "errorMessage": f"{key.name} takes a list of values, in brackets."}
    default = {} if row.default is NO_DEFAULT else {"default": [row.default]}
    return described(key.name, key.description, row, schema) | default


def _in_an_entry(key: Key, tuner: Tuner) -> Schema:
    one = reference(key.name)
    schema = any_of([one, list_of(one, 1)] if tuner.expands_entries else [one])
    return described(key.name, key.description, key.parameter, schema)


def _size_group(support: dict[str, Schema]) -> Schema:
    lists = {
        "BenchmarkCommonParameters": _or_null(list_of(reference("common-parameters"))),
        "ForkParameters": _or_null(list_of(reference("fork-parameters"))),
        "CustomKernels": _or_null(list_of({"type": "string"})),
        "BenchmarkFinalParameters": list_of(reference("final-parameters"), 1),
    }
    properties = {name: section(name, schema) for name, schema in lists.items()}
    properties["InternalSupportParams"] = _or_null(_mapping(support))
    for name in RETIRED_SECTIONS:
        properties[name] = {"type": "null", "errorMessage": f"{name} is retired.", "doNotSuggest": True}
    return {**_mapping(properties), "required": ["ForkParameters"]}


def _final_parameters(reader: Reader, tuner: Tuner) -> Schema:
    number = allowed("A size", Parameter((int,)), reader)
    kinds = {
        "Exact": {
            **list_of(number, 3, 8),
            **_mapping({name: {} for name in exact_fields(tuner)}, closed=True),
            "type": ["array", "object"],
        },
        "Range": list_of(any_of([number, list_of(number, 1, 4)]), 1),
        "MinStride": list_of(number),
    }
    size = _mapping({name: section(name, schema) for name, schema in kinds.items()}, closed=True)
    names = table("tuner")["activations"]
    activation = any_of([{"enum": names}, {"type": "string", "pattern": f"^({in_any_case(names)})$"}])
    # The tuner goes through a bare letter as through a list.
    types = any_of([_or_null(list_of(reference("data-type"))), {"type": "string", "maxLength": 1}])
    arguments = {
        "ProblemSizes": _or_null(list_of(size)),
        "BiasTypeArgs": types,
        "GateTypeArgs": types,
        "ActivationArgs": _or_null(list_of(list_of(_mapping({"Enum": activation})))),
        "FactorDimArgs": _or_null(list_of({"type": "integer", "examples": [0, 1]})),
        "ICacheFlush": _or_null(
            list_of(allowed("ICacheFlush", Parameter((bool,)), reader._replace(checks_types=False)))
        ),
    }
    return _or_null(_mapping({name: section(name, schema) for name, schema in arguments.items()}))
