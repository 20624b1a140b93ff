"""Whether the rejects of the base revision still stand in a checkout, under the same conditions."""

import ast
import json
import os
import re
from collections.abc import Iterable, Iterator

from ..files import read_bytes
from .syntax import LOCAL, dump, short_hash

# Reject id -> a hash of the conditions around each of its `reject(...)` calls in the base revision.
REJECT_SITES = os.path.join(os.path.dirname(__file__), "reject_sites.json")


def sites_in(node: ast.AST, conditions: str = "") -> Iterator[tuple[ast.Expr, str]]:
    """Each `reject(...)` of a normalised tree, with the hash of its conditions."""
    match node:
        case ast.Expr(ast.Call(ast.Name("reject"))):
            # A new variable renumbers the others, so here they are all alike.
            yield node, short_hash(re.sub(rf"{re.escape(LOCAL)}[\d.]+", LOCAL, conditions))
        case ast.If(test, body, orelse):
            condition = dump(test)
            for word, branch in (("if", body), ("unless", orelse)):
                for statement in branch:
                    yield from sites_in(statement, f"{conditions} {word} {condition}")
        case _:
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr):
                    yield from sites_in(child, conditions)


def edited_rejects(trees: Iterable[ast.Module]) -> list[str]:
    standing = {site for tree in trees for _, site in sites_in(tree)}
    return [id for id, sites in json.loads(read_bytes(REJECT_SITES)).items() if not standing.issuperset(sites)]
