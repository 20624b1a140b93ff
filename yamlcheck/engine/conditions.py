"""The keys that the `if` statements around a line of the checkout test. Nothing is executed here."""

import ast
import warnings
from functools import lru_cache

from ..files import read_bytes


def words_tested(path: str, line: int) -> list[list[str]]:
    """The strings in each condition that the line stands under, innermost first."""
    try:
        conditions = _conditions(read_bytes(path))
    except (OSError, SyntaxError, ValueError):  # the worker's Python may be newer than ours
        return []
    return [words for first, last, words in reversed(conditions) if first <= line <= last]


@lru_cache(maxsize=8)
def _conditions(source: bytes) -> list[tuple[int, int, list[str]]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tests = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.If)]
    return sorted((node.lineno, node.end_lineno or node.lineno, _words(node.test)) for node in tests)


def _words(test: ast.expr) -> list[str]:
    constants = sorted(
        (node.lineno, node.col_offset, node.value)
        for node in ast.walk(test)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    return [word for _, _, word in constants]
