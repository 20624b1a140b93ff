"""The reference pages of rules and rejects, in Markdown."""

import re
from collections.abc import Iterable, Sequence

from ...rules import RULES
from ...schema.revisions import BASE
from ...schema.tables import table
from .derivation import rejects_by_subject

_EFFECTS = {"rejected": "", "crashed": " *(crash)*", "unconfirmed": " *(not judged)*"}


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def link_to(heading: str) -> str:
    anchor = re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-")
    return f"[{heading}](#{anchor})"


def rules_page() -> str:
    infos = sorted((rule.info for rule in RULES.values()), key=lambda info: info.id)
    parts = [
        "# Rules",
        "Every finding names one of these rules. `yamlcheck explain ID` prints a rule's text in the terminal.\n"
        "The severity is the worst that the rule reports. `yamlcheck rules --format markdown` generates this page.",
        markdown_table(
            ["Rule", "Severity", "What it finds"], ([link_to(info.id), info.severity, info.summary] for info in infos)
        ),
    ]
    for info in infos:
        parts += [f"## {info.id}", f"**{info.severity}.** {info.summary}", info.explanation]
        parts += [f"```yaml\n# bad\n{info.bad}\n# good\n{info.good}\n```"] if info.bad else []
    return "\n\n".join(filter(None, parts))


def rejects_page() -> str:
    subjects = rejects_by_subject()
    parts = [
        "# Rejects",
        "A build works out many values from each solution's parameters, and stops if they do not fit together. Each\n"
        "reason to stop is a reject, and the tables give the constraint behind it. `yamlcheck explain ID` adds the\n"
        "keys involved and what to change. `yamlcheck rules --rejects --format markdown` generates this page.",
        "- *(crash)* means that the build fails with an exception, or hangs, instead of refusing the solution.\n"
        "- *(not judged)* means that yamlcheck cannot tell what the build does, and reports `unconfirmed`.\n"
        f"- *Added by* is filled in for a reject that is newer than [revision](revisions.md) `{BASE}`. It is our name\n"
        "  for the upstream change that brought the reject, and `yamlcheck explain ID` says what that change did.",
        f"The tables follow ROCm/rocm-libraries up to commit {table('latest')['commit'][:8]}. A *matrix kernel* "
        "multiplies with MFMA or WMMA\ninstructions. A *MAC kernel* uses plain multiply-add instructions, and a "
        "*dot2 kernel* is a MAC kernel that multiplies\ntwo pairs at once. An operand is *K-major* if neighbours "
        "along K are neighbours in memory, and otherwise *tile-major*.\n"
        "A key such as VectorWidthA/B stands for the key of the operand in question.",
        markdown_table(["Subject", "Rejects"], ([link_to(name), str(len(each))] for name, each in subjects.items())),
    ]
    for subject, listed in subjects.items():
        rows = ([f"`{each.id}`", each.rule + _EFFECTS[each.outcome], each.since or ""] for each in listed)
        parts += [f"## {subject}", markdown_table(["Id", "Constraint", "Added by"], rows)]
    return "\n\n".join(parts)
