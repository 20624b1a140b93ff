"""How a rule is declared. Its docstring feeds `explain`, the reference page and SARIF, and a test runs its examples."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeVar

from ..findings import Defect, RuleInfo, Severity
from ..schema.build import Feature

Check = TypeVar("Check", bound=Callable[..., Iterable[Any]])
# A "file" rule takes a CheckedFile; the others are called by whoever has what they need.
Stage = Literal["file", "elsewhere"]


class Rule(NamedTuple):
    id: str
    severity: Severity
    text: str
    check: Callable[..., Iterable[Defect]] | None
    needs: Feature | None = None  # without it, a checkout's build has nothing against what the rule finds

    @property
    def info(self) -> RuleInfo:
        prose, *examples = re.split(r"^ *(?:Bad|Good): *", self.text, flags=re.MULTILINE)
        summary, *paragraphs = (" ".join(part.split()) for part in prose.strip().split("\n\n"))
        bad, good = (example.strip().replace(" ⏎ ", "\n") for example in examples or ("", ""))
        return RuleInfo(self.id, self.severity, summary, "\n\n".join(paragraphs), bad, good)


RULES: dict[str, Rule] = {}


def rule(
    id: str, severity: Severity, stage: Stage = "file", *, needs: Feature | None = None
) -> Callable[[Check], Check]:
    """`severity` is the worst that the rule reports, and that of every defect that does not name a milder one."""

    def register(check: Check) -> Check:
        RULES[id] = Rule(id, severity, check.__doc__ or "", check if stage == "file" else None, needs)
        return check

    return register


def declare(id: str, severity: Severity, text: str) -> None:
    """A rule whose findings come from the reader or the runner."""
    RULES[id] = Rule(id, severity, text, None)


def signed(id: str, defect: Defect) -> Defect:
    severity = RULES[id].severity if defect.severity == "error" else defect.severity
    return defect._replace(rule=id, severity=severity)
