"""The lists of rules and rejects, and their pages in Markdown."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache

from ... import derive
from ...derive import Reason, reasons
from ...findings import SEVERITIES
from ...rules import RULES

# By the package that declares the reject.
_SUBJECTS = {
    "tiles": "Tiles and workgroups",
    "compute": "Matrix instructions and data types",
    "work": "Split-U, Stream-K and clusters",
    "loads": "Global loads",
    "lds": "LDS",
    "tdm": "The tensor data mover (TDM)",
    "subtile": "Subtile kernels",
    "loop": "The main loop",
    "stores": "Stores and the epilogue",
    "custom_kernels": "Hand-written kernels",
}
_OTHER = "Other"
_EFFECTS = {"rejected": "", "crashed": " *(crash)*", "unconfirmed": " *(not judged)*"}


@cache
def rejects_by_subject() -> dict[str, list[Reason]]:
    listed, prefix = reasons().values(), f"{derive.__name__}."
    modules = [name.removeprefix(prefix) for name in sys.modules if name.startswith(prefix)]
    subjects: dict[Reason, str] = {}
    # The modules at the top import rejects from the subjects, so those come last.
    for name in sorted(modules, key=lambda name: ("." not in name, name)):
        for value in vars(sys.modules[prefix + name]).values():
            if isinstance(value, Reason):
                subjects.setdefault(value, _SUBJECTS.get(name.partition(".")[0], _OTHER))
    by_id = sorted(listed, key=lambda reason: reason.id)
    return {title: [each for each in by_id if subjects[each] == title] for title in (*_SUBJECTS.values(), _OTHER)}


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
        "A rule is listed under the worst severity that it reports. `yamlcheck rules --format markdown` generates\n"
        "this page, and `yamlcheck rules --rejects` lists the reasons for which a build rejects a solution.",
    ]
    for severity in SEVERITIES:
        links = (link_to(info.id) for info in infos if info.severity == severity)
        parts.append(f"**{severity.title()}s:** {', '.join(links)}")
    for info in infos:
        parts += [f"## {info.id}", f"**{info.severity}.** {info.summary}", info.explanation]
        parts += [f"```yaml\n# bad\n{info.bad}\n# good\n{info.good}\n```"] if info.bad else []
    return "\n\n".join(filter(None, parts))


def rejects_page() -> str:
    parts = ["# Rejects"]
    for subject, listed in rejects_by_subject().items():
        rows = ([f"`{each.id}`", each.rule + _EFFECTS[each.outcome], each.since or ""] for each in listed)
        parts += [f"## {subject}", markdown_table(["Id", "Constraint", "Added by"], rows)]
    return "\n\n".join(parts)
