"""Which of upstream's changes a checkout has, by its tables and by the syntax trees of its derivation.

`markers.json` holds a marker for each change. Three kinds look at a table:

    {"parameter": KEY}    {"default": KEY}    {"support": KEY, "at_least": N}

The fourth is `{"new": [PATTERN, ...], "old": [PATTERN, ...]}`. The change is in if a statement matches a pattern of
`new`, and else out if one matches `old`. If neither does, nobody knows. Leave `old` out only for a change that adds
code and replaces none: a derivation without that code then lacks it.

A pattern lists words. The words of code are its keys (`"LdsPad%s" % tc` is `LdsPad{}`), its numbers, the names that are
not local, and the operators of `_OPERATORS`. All that a pattern gives must hold:

    "does"     the statement has these words; a `reject(...)` has only the word `reject`
    "if"       the nearest condition around it has these
    "if only"  that condition has these and no others
    "uses"     the statement and all conditions around it have these between them
    "unless"   and none of these
    "after"    earlier statements of the same function have these
"""

import ast
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..files import read_bytes
from .syntax import LOCAL

MARKERS: Mapping[str, Any] = json.loads(read_bytes(os.path.join(os.path.dirname(__file__), "markers.json")))

Words = frozenset[str]

_OPERATORS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Not: "not",
    ast.Mod: "%",
    ast.BitAnd: "&",
}


class Statement(NamedTuple):
    does: Words
    condition: Words
    uses: Words
    after: Words


def by_tables(marker: Mapping[str, Any], tables: Mapping[str, Any]) -> bool | None:
    """None for a marker of code, and where the table could not be read."""
    if "support" in marker:
        value = (tables["support"] or {}).get(marker["support"])
        return value[0] >= marker["at_least"] if value and isinstance(value[0], int) else None
    for kind, table in (("parameter", tables["parameters"]), ("default", tables["defaults"])):
        if kind in marker and table is not None:
            return marker[kind] in table
    return None


def by_code(marker: Mapping[str, Any], statements: Sequence[Statement], *, is_whole: bool) -> bool | None:
    """`is_whole` says that the statements are all of a derivation, so that what they lack means something."""
    for side, verdict in (("new", True), ("old", False)):
        if any(_matches(pattern, statements) for pattern in marker.get(side, ())):
            return verdict
    return False if is_whole and "new" in marker and "old" not in marker else None


def _matches(pattern: Mapping[str, list[str]], statements: Iterable[Statement]) -> bool:
    does, condition, uses, unless, after = (
        frozenset(pattern.get(part, ())) for part in ("does", "if", "uses", "unless", "after")
    )
    only = frozenset(pattern["if only"]) if "if only" in pattern else None
    return any(
        does <= each.does
        and uses <= each.uses
        and condition <= each.condition
        and only in (None, each.condition)
        and unless.isdisjoint(each.uses)
        and after <= each.after
        for each in statements
    )


def statements_of(body: Iterable[ast.AST]) -> Iterator[Statement]:
    """Those of a normalised module or class."""
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from statements_of(node.body)
            continue
        earlier: Words = frozenset()
        for does, condition, around in _guarded([node], frozenset(), frozenset()):
            yield Statement(does, condition, does | around, earlier)
            earlier = earlier if does <= earlier else earlier | does


def _guarded(body: Iterable[ast.AST], condition: Words, around: Words) -> Iterator[tuple[Words, Words, Words]]:
    for node in body:
        if isinstance(node, ast.If):
            test = words_of(node.test)
            yield frozenset(), test, around | test
            yield from _guarded(node.body, test, around | test)
            yield from _guarded(node.orelse, frozenset(), around)
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            yield from _guarded(_blocks(node), condition, around)
        else:
            yield words_of(node), condition, around


def _blocks(node: ast.AST) -> Iterator[ast.AST]:
    kinds = ast.stmt | ast.ExceptHandler | ast.match_case
    return (item for item in ast.iter_child_nodes(node) if isinstance(item, kinds))


def words_of(code: ast.AST) -> Words:
    words = set()
    pending = [code]
    while pending:
        node = pending.pop()
        match node:
            case ast.Name(name):
                words.add(name)
                continue
            case ast.Constant(value):
                words.add(str(value) if not isinstance(value, int) or value.bit_length() <= 64 else hex(value))
                continue
            case ast.Call(ast.Attribute(mapping, "get"), [key, *_]):  # the same as `mapping[key]`
                pending += (mapping, key)
                continue
            case ast.Attribute(attr=name):
                words.add(name)
            case _ if type(node) in _OPERATORS:
                words.add(_OPERATORS[type(node)])
        pending += ast.iter_child_nodes(node)
    return frozenset(word for word in words if not word.startswith(LOCAL))
