"""What upstream changed after July 2026.

Each entry of `schema/data/changes.json` that touches the derivation has a module of its name here, whose `EDITS`
replace, remove, waive or insert whole passes. Changes landed one by one, so any subset of them must work.
"""

from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec

from ...schema.revisions import CHANGES
from ..state import Pass
from .edits import Edit, edited
from .kernel_name import custom_kernel_name

__all__ = ["custom_kernel_name", "edits_of", "passes_for"]


@cache
def edits_of(change: str) -> tuple[Edit, ...]:
    module = f"{__name__}.{change.replace('-', '_')}"
    return tuple(import_module(module).EDITS) if find_spec(module) else ()


@lru_cache(maxsize=1024)
def passes_for(base: tuple[Pass, ...], changes: frozenset[str]) -> tuple[Pass, ...]:
    """The July passes with these changes made, in the order of the table."""
    if not changes:
        return base
    return edited(base, [edit for change in CHANGES if change in changes for edit in edits_of(change)])
