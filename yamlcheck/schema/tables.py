"""Access to the JSON tables in `data/`, and the sections and library types of a logic file."""

import json
import os
from collections.abc import Mapping
from functools import cache
from typing import Any


@cache
def table(name: str) -> Any:
    """The parsed table. It is shared, so callers must not change it."""
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.json"), encoding="utf-8") as file:
        return json.load(file)


# In the order of the list layout.
SECTIONS: list[str] = table("library")["sections"]
# Library type -> what its table holds: "exact", "grid", "ranges", "nearest", or None if it is not read.
LIBRARY_TYPES: Mapping[str, str | None] = table("library")["types"]
# Lower-case folder name -> the library type that it holds, or None if it promises none.
TYPE_OF_FOLDER: Mapping[str, str | None] = table("library")["folders"]
