"""Baseline entries of format 1, which know a finding by its rule, key and subject, and a solution by one checksum."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ....analysis.consequences import causes_among, only
from ....findings import WHOLE_FILE, Defect
from ....results import INTERNAL_ERROR, FileResult

Groups = Sequence[Mapping[str, Any]]

# These had no subject when format 1 was written, so their one entry stands for whatever they find.
_WITHOUT_SUBJECT = ("joined-duplicate-size", "missing-gate-key", "sibling-devices", "sibling-range")
_WITH_A_REJECT = ("derivation-crash", "execution-policy", "rejected-solution")


def what_it_is(defect: Defect) -> str:
    subject = "" if defect.rule in _WITHOUT_SUBJECT else defect.subject
    return " ".join(filter(None, (defect.rule, defect.key, subject)))


def _lookup_name(finding: str) -> str:
    """Which key a reject is blamed on may change between releases."""
    rule, *rest = finding.split(" ")
    return " ".join((rule, *rest[-1:])) if rule in _WITH_A_REJECT else finding


class Format1Ledger:
    def __init__(self, groups: Groups, result: FileResult) -> None:
        self._groups = groups
        self._result = result
        self._unused: dict[str, Counter[str]] = defaultdict(Counter)
        for group in groups:
            for finding in group["findings"]:
                self._unused[_lookup_name(finding)].update(holders_of(group))

    def waived(self, defects: Sequence[Defect]) -> list[set[int]]:
        """For each defect, its solutions that are waived, or WHOLE_FILE."""
        waived = list(map(self._take, defects))
        # Format 1 left out what follows from a recorded finding, so its entry stands for that too.
        causes = causes_among(only(*pair) for pair in zip(defects, waived, strict=True) if pair[1])
        for defect, holders in zip(defects, waived, strict=True):
            for covered in (causes[rule] for rule in defect.follows if rule in causes):
                own = defect.solutions or (WHOLE_FILE,)
                holders.update(own if WHOLE_FILE in covered or not defect.solutions else covered.intersection(own))
        return waived

    def _take(self, defect: Defect) -> set[int]:
        unused = self._unused.get(_lookup_name(what_it_is(defect)))
        if not unused or defect.rule == INTERNAL_ERROR:
            return set()
        if (defect.once or not defect.solutions) and "" in unused and (unused[""] or defect.rule in _WITHOUT_SUBJECT):
            unused[""] = max(unused[""] - 1, 0)
            return set(defect.solutions or (WHOLE_FILE,))
        taken = set()
        for position in defect.solutions:
            if unused[identity := self._result.identity(position)]:
                unused[identity] -= 1
                taken.add(position)
        return taken

    def unused(self) -> list[tuple[str, list[str]]]:
        """Each finding that has waived nothing, with its solutions' checksums."""
        spelt = {_lookup_name(finding): finding for group in self._groups for finding in group["findings"]}
        return [(spelt[name], list(left.elements())) for name, left in self._unused.items() if left.total()]


def holders_of(group: Mapping[str, Any]) -> list[str]:
    return str(group.get("solutions", "")).split() or [""]
