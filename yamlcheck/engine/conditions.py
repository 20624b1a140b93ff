"""The keys that the `if` statements around a line of the checkout test. Nothing is executed here."""

import ast
import os
from functools import lru_cache

from ..files import read_bytes
from ..upstream.sources import parse, text_of
from .session import Session


def words_tested(session: Session, file: str, line: int) -> list[list[str]]:
    """The strings in each condition that the line stands under, innermost first. Most are keys."""
    return [words for first, last, words in reversed(_conditions(session, file)) if first <= line <= last]


@lru_cache(maxsize=8)
def _conditions(session: Session, file: str) -> list[tuple[int, int, list[str]]]:
    """Kept, because parsing a derivation takes longer than checking a file."""
    if (kept := session.recall(("conditions", file))) is not None:
        return list(kept)
    try:
        tree = parse(text_of(read_bytes(os.path.join(session.package, file))))
    except OSError:
        return []
    tests = [node for node in ast.walk(tree) if isinstance(node, ast.If)] if tree else []
    found = sorted((node.lineno, node.end_lineno or node.lineno, _words(node.test)) for node in tests)
    session.remember(("conditions", file), found)
    return found


def _words(test: ast.expr) -> list[str]:
    constants = sorted(
        (node.lineno, node.col_offset, node.value)
        for node in ast.walk(test)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    return [word for _, _, word in constants]
