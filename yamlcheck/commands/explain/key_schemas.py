"""The schema of one key, for a language server, which types scalars as YAML 1.2 does."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ...findings import shown
from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import Revision
from .keys import Key, description, keys_of, type_spellings
from .values import Schema, list_of, types_in_words, value_schemas, values_in_words

DIALECT = "https://json-schema.org/draft/2020-12/schema"


class Reader(NamedTuple):
    """How the program that reads a file differs from a language server."""

    spellings: Mapping[type, str]  # patterns of what is a string in YAML 1.2, and of another type to the program
    checks_types: bool  # or else 1 passes for true, and true for 1


def in_any_case(words: list[str]) -> str:
    """A pattern. JSON Schema has no flag for this."""
    return "|".join(re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", word.lower()) for word in words)


def any_of(schemas: list[Schema]) -> Schema:
    if len(schemas) < 2:
        return schemas[0] if schemas else {}
    # The language server tells alternatives apart by their `properties`. Without them its hover is strewn with "||".
    return {"anyOf": [{"properties": {}, **each} for each in schemas]}


def reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def section(name: str, schema: Schema) -> Schema:
    return {"description": description("section", name), **schema}


def allowed(name: str, parameter: Parameter, reader: Reader) -> Schema:
    """Only the types and values."""
    schemas = value_schemas(parameter)
    kinds, choices = {*parameter.types}, parameter.choices()
    if not reader.checks_types and kinds & {bool, int, float} and (not choices or 0 in choices or 1 in choices):
        schemas.append({"type": ["boolean", "number"] if bool in kinds else "boolean"})
        kinds |= {bool, int}
    if patterns := [pattern for kind, pattern in reader.spellings.items() if kind in kinds]:
        schemas.append({"type": "string", "pattern": f"^({'|'.join(patterns)})$"})
    return one_complaint(f"{name} takes {_takes(parameter)}", schemas)


def one_complaint(message: str, alternatives: list[Schema]) -> Schema:
    """The YAML language server shows `errorMessage`, but adds its own if an alternative's `type` is not a list."""
    schemas = [{**each, "errorMessage": message} for each in alternatives]
    return any_of([{**each, "type": [each["type"]]} if isinstance(each.get("type"), str) else each for each in schemas])


def _takes(parameter: Parameter) -> str:
    return ": ".join(filter(None, [types_in_words(parameter.types), values_in_words(parameter)])) + "."


def hover(text: str, parameter: Parameter) -> str:
    takes = f"It takes {_takes(parameter)}" if parameter.types or parameter.values else ""
    default = "" if parameter.default is NO_DEFAULT else f"The default is {shown(parameter.default)}."
    return " ".join(filter(None, [text, takes, default]))


def described(name: str, text: str, parameter: Parameter, schema: Schema) -> Schema:
    words = {"description": hover(text, parameter)} if hover(text, parameter) else {}
    default = {} if parameter.default is NO_DEFAULT else {"default": parameter.default}
    return {"title": name, **words, **default, **schema}


def data_type_schema(revision: Revision) -> Schema:
    spellings = type_spellings(revision)
    numbers = [number for number, _, _ in spellings]
    words = list(dict.fromkeys(word for _, *words in spellings for word in words))
    message = f"A data type is a number from 0 to {numbers[-1]}, letters such as H or F8, or a name such as Half."
    offered = {
        "enum": [*numbers, *(letters for _, letters, _ in spellings)],
        "enumDescriptions": [name for _, _, name in spellings] * 2,
    }
    return one_complaint(message, [offered, {"type": "string", "pattern": f"^({in_any_case(words)})$"}])


def problem_type_keys(revision: Revision, reader: Reader) -> dict[str, Schema]:
    """They refer to a definition `data-type`."""
    return {
        name: described(name, key.description, key.parameter, _problem_value(key, reader))
        for name, key in keys_of(revision, "problem_type").items()
    }


def _problem_value(key: Key, reader: Reader) -> Schema:
    if key.names_types:
        return list_of(reference("data-type")) if key.name.endswith("List") else reference("data-type")
    if not reader.checks_types and key.parameter.types == (str,):  # older files turn such a feature off with false
        return any_of([allowed(key.name, key.parameter, reader), {"const": False}])
    return allowed(key.name, key.parameter, reader)


def support_keys(revision: Revision, reader: Reader) -> dict[str, Schema]:
    """The members of InternalSupportParams."""
    rows = {name: Parameter((type(value),), None, value) for name, value in revision.support_defaults.items()}
    return {
        name: described(name, description("support", name), row, allowed(name, row, reader))
        for name, row in rows.items()
    }
