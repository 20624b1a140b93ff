"""JUnit XML: one test case for each file."""

from itertools import islice
from typing import TextIO
from xml.etree import ElementTree

from ..findings import ERROR, SEVERITIES, WARNING, counted
from ..results import INTERNAL_ERROR, FileReport, Report, occurrences
from .inert import inert
from .wording import context, label, totals, with_help

MOST_A_FILE = 20
MOST_IN_ALL = 10_000  # a few megabytes, which CI servers still take


def write(report: Report, stream: TextIO) -> None:
    files = [file for file in report.files if file.result.kind != "other" or file.defects]
    failing = (ERROR, WARNING) if report.strict else (ERROR,)
    most = max(min(MOST_A_FILE, MOST_IN_ALL // max(sum(bool(file.defects) for file in files), 1)), 1)
    suite = ElementTree.Element("testsuite", name="yamlcheck")
    for file in files:
        case = ElementTree.SubElement(
            suite, "testcase", classname="yamlcheck", name=inert(file.path), file=inert(file.path)
        )
        failures = sum(defect.finding_count for defect in file.defects if defect.severity in failing)
        if failures:
            tag = "error" if any(defect.rule == INTERNAL_ERROR for defect in file.defects) else "failure"
            ElementTree.SubElement(case, tag, message=counted(failures, "finding")).text = _listing(report, file, most)
        elif file.defects:
            ElementTree.SubElement(case, "system-out").text = _listing(report, file, most)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(inert, (*context(report), totals(report))))
    counts = {f"{tag}s": str(len(suite.findall(f"testcase/{tag}"))) for tag in ("failure", "error")}
    suite.attrib.update(counts, tests=str(len(files)), skipped="0")
    root = ElementTree.Element("testsuites", counts, tests=str(len(files)))
    root.append(suite)
    ElementTree.indent(root)
    stream.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        + ElementTree.tostring(root, "us-ascii", xml_declaration=False).decode()
        + "\n"
    )


def _listing(report: Report, file: FileReport, most: int) -> str:
    defects = sorted(file.defects, key=lambda defect: (SEVERITIES.index(defect.severity), defect.rule == "wrong-type"))
    findings = report.place(list(islice((each for defect in defects for each in occurrences(file, defect)), most)))
    lines = [inert(f"{f.location.path}:{f.location.line}: {f.severity}[{label(f)}]: {with_help(f)}") for f in findings]
    hidden = sum(defect.finding_count for defect in defects) - len(findings)
    return "\n".join([*lines, *([f"{counted(hidden, 'more finding')} not listed"] if hidden else [])])
