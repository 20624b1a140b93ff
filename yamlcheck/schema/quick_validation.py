"""A short cut past jsonschema, which takes longer to import than a whole small run. It judges what is in doubt."""

from collections.abc import Mapping
from typing import Any

_JSON_TYPES = (
    (bool, "boolean"),
    (dict, "object"),
    (list, "array"),
    (str, "string"),
    (int, "integer"),
    (type(None), "null"),
)
_ANNOTATIONS = ("$schema", "$defs", "title", "description")


def plainly_valid(value: Any, schema: Mapping[str, Any], root: Mapping[str, Any] | None = None) -> bool:
    """True only if jsonschema would agree. A keyword that is not known here makes it false."""
    return all(_holds(value, keyword, schema, root or schema) for keyword in schema if keyword not in _ANNOTATIONS)


def _holds(value: Any, keyword: str, schema: Mapping[str, Any], root: Mapping[str, Any]) -> bool:
    demand = schema[keyword]
    if keyword == "$ref":
        return plainly_valid(value, root["$defs"][demand.rpartition("/")[2]], root)
    if keyword == "type":
        name = next((name for kind, name in _JSON_TYPES if isinstance(value, kind)), None)
        return name in ([demand] if isinstance(demand, str) else demand)
    if keyword in ("const", "enum"):
        return any(type(value) is type(item) and value == item for item in (demand if keyword == "enum" else [demand]))
    if keyword in ("required", "properties", "additionalProperties", "propertyNames"):
        return not isinstance(value, dict) or _mapping_holds(value, keyword, schema, root)
    if keyword == "minItems":
        return not isinstance(value, list) or len(value) >= demand
    if keyword == "prefixItems":
        return not isinstance(value, list) or all(
            plainly_valid(*pair, root) for pair in zip(value, demand, strict=False)
        )
    return keyword == "items" and (
        not isinstance(value, list) or all(plainly_valid(item, demand, root) for item in value)
    )


def _mapping_holds(value: dict[Any, Any], keyword: str, schema: Mapping[str, Any], root: Mapping[str, Any]) -> bool:
    demand = schema[keyword]
    if keyword == "required":
        return all(key in value for key in demand)
    if keyword == "properties":
        return all(plainly_valid(value[key], demand[key], root) for key in demand if key in value)
    if keyword == "propertyNames":
        return all(plainly_valid(key, demand, root) for key in value)
    others = (item for key, item in value.items() if key not in schema.get("properties", ()))
    return all(demand is not False and plainly_valid(item, demand, root) for item in others)
