"""Why a file could not be read as logic."""

from typing import Literal

from ..findings import Spot

ReadFault = Literal[
    "unreadable-file",
    "syntax-error",
    "merge-marker",
    "unsupported-yaml",
    "limit-exceeded",
    "broken-skeleton",
    "shifted-list",
]
CUT_OFF = "the file ends too early: is it cut off?"


class ReadError(Exception):
    def __init__(self, fault: ReadFault, message: str, at: Spot, help: str = "") -> None:
        super().__init__(message)
        self.fault = fault
        self.message = message
        self.at = at
        self.help = help


def spot_at(text: str, offset: int) -> Spot:
    return Spot(line=text.count("\n", 0, offset) + 1, column=offset - text.rfind("\n", 0, offset))
