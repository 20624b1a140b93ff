"""How a rule is declared. Its docstring feeds `explain`, the reference page and SARIF, and a test runs its examples."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from ..analysis.member import Member
from ..findings import Defect, RuleInfo, Severity
from ..schema.build import Feature

Check = TypeVar("Check", bound=Callable[..., Iterable[Any]])
# A "file" rule takes a CheckedFile, and a "tree" rule a group of Members. The others have no check of their own.
Stage = Literal["file", "tree", "config", "run"]
ANY = object()  # the key of a file that may belong to any group


class Grouping(NamedTuple):
    """The files that a tree rule holds against each other. It also tells which files a change can affect."""

    within: Callable[[Member], str | None]  # the folder that a file's group lies in
    by: Sequence[Callable[[Member], Hashable]] = ()  # what its files have in common, cheapest first; None for no group
    on_disk: bool = False  # files count even if the run leaves them out
    reads: Callable[[Member], object] | None = None  # an edit that leaves this alone changes no finding
    # Quick to find. Two files that share none of them do not affect each other. None if they are not known.
    words: Callable[[Member], set[bytes] | None] | None = None
    opens_files: bool = False  # so it runs in the workers, and its findings are cached

    def split(self, members: Iterable[Member], probes: Sequence[Member], level: int = 0) -> Iterator[list[Member]]:
        """The groups of one folder's members to which one of `probes` would belong."""
        if level == len(self.by):
            yield list(members)
            return
        groups: dict[Hashable, list[Member]] = {}
        wanted: dict[Hashable, list[Member]] = {}
        for side, by_key in ((probes, wanted), (members, groups)):
            for member in side if side is probes or wanted.keys() - {None} else ():
                by_key.setdefault(self.by[level](member), []).append(member)
        for key, group in groups.items():
            if key not in (None, ANY) and (near := wanted.get(key, []) + wanted.get(ANY, [])):
                yield from self.split(group + groups.get(ANY, []), near, level + 1)


class Rule(NamedTuple):
    id: str
    severity: Severity
    text: str
    stage: Stage
    check: Callable[..., Iterable[Any]] = lambda *_: ()
    needs: Feature | None = None  # without it, a checkout's build has nothing against what the rule finds
    follows: Sequence[str] = ()  # the rules whose findings can be the cause of its own, and so run before it
    grouping: Grouping | None = None

    @property
    def info(self) -> RuleInfo:
        prose, *examples = re.split(r"^ *(?:Bad|Good): *", self.text, flags=re.MULTILINE)
        summary, *paragraphs = (" ".join(part.split()) for part in prose.strip().split("\n\n"))
        bad, good = (example.strip().replace(" ⏎ ", "\n") for example in examples or ("", ""))
        return RuleInfo(self.id, self.severity, summary, "\n\n".join(paragraphs), bad, good)


RULES: dict[str, Rule] = {}


def rule(
    id: str,
    severity: Severity,
    grouping: Grouping | None = None,
    *,
    needs: Feature | None = None,
    follows: Sequence[str] = (),
) -> Callable[[Check], Check]:
    """`severity` is the worst that the rule reports, and that of every defect that does not name a milder one."""

    def register(check: Check) -> Check:
        stage: Stage = "tree" if grouping else "file"
        RULES[id] = Rule(id, severity, check.__doc__ or "", stage, check, needs, follows, grouping)
        return check

    return register


def declare(id: str, severity: Severity, text: str) -> None:
    """A rule whose findings come from reading a tuning config, or from the run itself."""
    RULES[id] = Rule(id, severity, text, "config" if id.startswith("config-") else "run")


def rules_of(stage: Stage) -> list[Rule]:
    """Each after those that it follows."""
    ordered: dict[str, Rule] = {}

    def add(rule: Rule) -> None:
        if rule.id not in ordered:
            for cause in rule.follows:
                add(RULES[cause])
            ordered[rule.id] = rule

    for each in RULES.values():
        add(each)
    return [each for each in ordered.values() if each.stage == stage]


def signed(id: str, defect: Defect) -> Defect:
    severity = RULES[id].severity if defect.severity == "error" else defect.severity
    return defect._replace(rule=id, severity=severity)
