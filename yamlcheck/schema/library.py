"""The sections of a logic file, and the kinds of library."""

from collections.abc import Mapping

from .tables import table

# In the order of the list layout.
SECTIONS: list[str] = table("library")["sections"]
# Library type -> what its table holds: "exact", "grid", "ranges", "nearest", or None if it is not read.
LIBRARY_TYPES: Mapping[str, str | None] = table("library")["types"]
# Lower-case folder name -> the library type that it holds, or None if it promises none.
TYPE_OF_FOLDER: Mapping[str, str | None] = table("library")["folders"]
