"""The schema of a logic file in either layout: the skeleton that the check uses, with every key filled in."""

from copy import deepcopy

from ...schema.library import LIBRARY_TYPES, SECTIONS
from ...schema.parameters import Parameter
from ...schema.revisions import Revision
from ...schema.tables import table
from .key_schemas import (
    Reader,
    allowed,
    data_type_schema,
    described,
    in_any_case,
    problem_type_keys,
    reference,
    section,
    support_keys,
)
from .keys import Key, keys_of
from .values import Schema

# A build ignores quotes, and reads numbers as Python does.
_SPELLINGS = {
    bool: in_any_case(["true", "false"]),
    int: "[-+]?[0-9]+",
    float: r"[-+]?([0-9][0-9_]*[._][0-9_]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
}


def logic_schema(revision: Revision) -> Schema:
    reader = Reader(_SPELLINGS, revision.build.has("type check"))
    schema: Schema = deepcopy(table("logic.schema"))
    parts = schema["$defs"]
    keys = {name: _solution_key(key, reader) for name, key in keys_of(revision, "solution").items()}
    keys["InternalSupportParams"]["properties"] = support_keys(revision, reader._replace(checks_types=True))
    parts["solution-keys"] = {"properties": keys}
    parts["solutions"]["items"].update(reference("solution-keys"))
    parts["defaults"].update(reference("solution-keys"))
    parts["data-type"] = data_type_schema(revision)
    parts["problem-type"]["properties"] = problem_type_keys(revision, reader)
    parts["library-type"]["enum"] = list(LIBRARY_TYPES)
    listed, named = parts["list-layout"]["prefixItems"], parts["mapping-layout"]["properties"]
    for position, name in enumerate(SECTIONS):
        if name not in named:
            named[name] = section(name, {"examples": list(revision.metrics)} if name == "PerfMetric" else {})
            listed[position] = listed[position] or named[name]
    return schema


def _solution_key(key: Key, reader: Reader) -> Schema:
    stored = _as_stored(key)
    schema = allowed(key.name, stored, reader)
    if stored.types == (list,) and not stored.values:
        schema["items"] = allowed(f"An item of {key.name}", Parameter((int,)), reader)
    return described(key.name, key.description, key.parameter, schema)


def _as_stored(key: Key) -> Parameter:
    """A logic file stores results, and the derivation takes some sizes beyond those that a config may ask for."""
    grades, row = table("value_grades"), key.parameter
    is_open = key.name in (*grades["any_positive_size"], *grades["has_its_own_rule"], "ISA")
    return row._replace(values=None) if is_open else row
