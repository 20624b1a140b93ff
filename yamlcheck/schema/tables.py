"""Access to the JSON tables in `data/`."""

import json
import os
from functools import cache
from typing import Any


@cache
def table(name: str) -> Any:
    """The parsed table. It is shared, so callers must not change it."""
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.json"), encoding="utf-8") as file:
        return json.load(file)
