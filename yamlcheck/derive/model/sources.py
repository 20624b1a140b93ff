"""What each derived key comes from, declared above the function that computes it. Rejects are traced along these.

`@` stands for A or B, and `#` for its side, 0 or 1.
"""

import re
from typing import Final, Literal, NamedTuple

Kernel = Literal["matrix", "mac"]
TERM: Final = re.compile(r"([A-Za-z_]\w*)(?:\[(\d)\])?")


class Source(NamedTuple):
    """Where a key's value comes from. With `formula`, `keys` are its terms."""

    keys: tuple[str, ...]
    formula: str = ""


DERIVED: Final[dict[Kernel, dict[str, Source]]] = {"matrix": {}, "mac": {}}
OVERRIDDEN: Final[dict[str, Source]] = {}


def derives(key: str, *keys: str, formula: str = "", kernel: Kernel | None = None) -> None:
    """The key is computed whatever is stored: from `keys`, or by a formula of `*` and `/`, which reports show."""
    for kind, table in DERIVED.items():
        if kernel in (None, kind):
            table.update(_twins(key, keys, formula))


def overrides(key: str, *keys: str) -> None:
    """The key is a parameter, whose written value these others may replace."""
    OVERRIDDEN.update(_twins(key, keys, ""))


def for_operand(text: str, name: str, side: int) -> str:
    return text.replace("@", name).replace("#", str(side))


def _twins(key: str, keys: tuple[str, ...], formula: str) -> dict[str, Source]:
    twins = {}
    for side, name in enumerate("AB"):
        own = for_operand(formula, name, side)
        terms = [term[1] for term in TERM.finditer(own)] or [for_operand(each, name, side) for each in keys]
        twins[for_operand(key, name, side)] = Source(tuple(terms), own)
    return twins
