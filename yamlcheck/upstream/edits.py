"""What an edit to a package did to its derivation, beyond comments, layout, messages and local names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .markers import words_of
from .sources import SHARED_HELPERS, is_derivation
from .syntax import definitions, differing, fingerprints, normalised
from .tables import READ_NAMES

_LOADS_A_FILE = "parseLibraryLogicData"  # it prepares each solution for the derivation


class Edit(NamedTuple):
    file: str  # below the package
    line: int
    names: list[str]  # of functions and constants; empty if one side is not Python


def edits_between(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Edit]:
    """Both give the text of files by their names below the package."""
    used: set[str] = set()
    for file in sorted(before.keys() | after.keys()):
        if before.get(file) == after.get(file) or not (is_derivation(file) or file in SHARED_HELPERS):
            continue
        old, new = normalised(before.get(file, "")), normalised(after.get(file, ""))
        if old is None or new is None:
            yield Edit(file, 1, [])
            continue
        names = differing(fingerprints(new), fingerprints(old))
        if names and not is_derivation(file):
            used = used or _used_words(after)
            names = [name for name in names if _last_word(name) in used and name not in READ_NAMES]
        if names:
            first = definitions(new).get(names[0])
            yield Edit(file, first[0].lineno if first else 1, names)


def _used_words(sources: Mapping[str, str]) -> set[str]:
    """Those of the derivation and of the loader, and of the shared helpers that they lead to."""
    pending = [_LOADS_A_FILE, "__init__"]  # a constructor is called by the name of its class
    helpers: dict[str, list[str]] = defaultdict(list)
    for file, text in sources.items():
        module = normalised(text) if is_derivation(file) or file in SHARED_HELPERS else None
        for name, statements in definitions(module).items() if module else ():
            if name not in READ_NAMES:  # the built-in engine follows these, and all that goes into them
                words = pending if is_derivation(file) else helpers[_last_word(name)]
                words += (word for statement in statements for word in words_of(statement))
    used = set()
    while pending:
        used.add(word := pending.pop())
        pending += helpers.pop(word, ())
    return used


def _last_word(name: str) -> str:
    return name.rpartition(".")[2]
