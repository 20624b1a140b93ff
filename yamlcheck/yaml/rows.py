"""Reads many rows of `[size, [solution, speed]]` at once: they are JSON but for the dashes."""

import json
import re
from functools import lru_cache
from typing import Any, Final

from .blocks import COMMENT

ROW_START: Final = re.compile(r"- - (?:\[|- -?[0-9])")
_ASIDE: Final = re.compile(f" +(?:{COMMENT})?(?=\n)|\n(?:{COMMENT})?(?=\n)")
_IN_NUMBERS: Final = "0123456789.-+e"
_WITHOUT_NUMBERS: Final = str.maketrans("", "", _IN_NUMBERS + "[],")
_WITHOUT_LISTS: Final = str.maketrans("", "", _IN_NUMBERS + "[], ")
_DIGITS_AS_ZERO: Final = str.maketrans("123456789", "000000000")
_LONG_NUMBER: Final = "0" * 20  # JSON has no limit of 64 bits


@lru_cache(maxsize=32)  # the grids of a tree are often the same
def read_rows(text: str, indent: int) -> list[Any] | None:
    """`text` begins at a row's dash and ends with a line. None unless every row in it is plainly written."""
    rows = _plain_rows(text, indent)
    if rows is None:
        bare = _ASIDE.sub("", _ASIDE.sub("", text))
        rows = _plain_rows(bare, indent) if len(bare) < len(text) else None
    return rows


def _plain_rows(text: str, indent: int) -> list[Any] | None:
    line = "\n" + " " * indent
    if text.startswith("- - ["):
        flat = text[4:-1].replace(f"]{line}  - [", "],[").replace(f"]{line}- - [", "]],[[")
        one_list_a_line = text.count("[") == text.count("\n") == text.count("]") and text.endswith("]\n")
        if not one_list_a_line or flat.translate(_WITHOUT_LISTS):
            return None
    else:
        numbers = (
            text[6:-1].replace(f"{line}    - ", ",").replace(f"{line}  - - ", "],[").replace(f"{line}- - - ", "]],[[")
        )
        flat = f"[{numbers}]"
        if "," in text or "[" in text or "]" in text or not text.endswith("\n") or flat.translate(_WITHOUT_NUMBERS):
            return None
        if "[]" in flat:
            return None
    if _LONG_NUMBER in flat.translate(_DIGITS_AS_ZERO):
        return None
    try:
        rows: list[Any] = json.loads(f"[[{flat}]]")
    except ValueError:
        return None
    return rows
