"""What an edit to a package did to its derivation, beyond comments, layout, messages and local names."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .sources import SHARED_HELPERS, is_derivation
from .syntax import definitions, differing, fingerprints, normalised


class Edit(NamedTuple):
    file: str  # below the package
    line: int
    names: list[str]  # of functions and constants; empty if one side is not Python


def edits_between(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Edit]:
    """Both give the text of files by their names below the package."""
    derivation = "".join(text for name, text in after.items() if is_derivation(name))
    for file in sorted(before.keys() | after.keys()):
        if before.get(file) == after.get(file) or not (is_derivation(file) or file in SHARED_HELPERS):
            continue
        old, new = normalised(before.get(file, "")), normalised(after.get(file, ""))
        if old is None or new is None:
            yield Edit(file, 1, [])
            continue
        names = differing(fingerprints(new), fingerprints(old))
        if not is_derivation(file):
            used = set(re.findall(r"\w+", derivation))
            names = [name for name in names if name.rpartition(".")[2] in used]
        if names:
            first = definitions(new).get(names[0])
            yield Edit(file, first.line if first else 1, names)
