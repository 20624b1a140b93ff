"""One line for each finding, in the form that editors parse."""

from typing import TextIO

from ..results import Listing, Report
from .inert import inert


def write(report: Report, stream: TextIO) -> None:
    stream.writelines(report.place.formatted(report.files, _lines))


def _lines(listing: Listing) -> str:
    path = inert(f"{listing.findings[0].location.path}:")
    told = [inert(f": {finding.severity}[{finding.rule}] {finding.message}") for finding in listing.findings]
    return "".join([f"{path}{line}:{column}{told[at]}\n" for line, column, at, _ in listing.places])
