"""Kinds of library on upstream's branches, which are not broken but which yamlcheck cannot read."""

from collections.abc import Iterator

from ..findings import Defect, Spot
from ..schema.tables import table
from .checked_file import CheckedFile


def has_newer_library(file: CheckedFile) -> bool:
    return file.logic.library_type in table("library")["newer_types"] and not file.revision.build.is_older


def newer_features(file: CheckedFile) -> Iterator[Defect]:
    """For the rule `unconfirmed`."""
    help = "build the library to be sure, or upgrade yamlcheck"
    if has_newer_library(file):
        message = f"the table is unchecked: the library type {file.logic.library_type} is newer than yamlcheck"
        yield Defect(message, Spot(("LibraryType",)), help, "LibraryType")
    elif file.logic.table_file:
        message = f"the table is unchecked: keeping it in a file, {file.logic.table_file}, is newer than yamlcheck"
        yield Defect(message, Spot(("ExactLogic",)), help, "ExactLogic")
