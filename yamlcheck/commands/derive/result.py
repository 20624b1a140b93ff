"""What `yamlcheck derive` shows of one solution."""

from collections.abc import Mapping
from typing import Any

from ...analysis.checked_file import CheckedFile
from ...derive import Derived, Failure, plain_state
from ...derive.registers import register_budget
from ...findings import ERROR
from ...rules.file.engines import differing_outcomes, differing_values, modelled
from .what_if import Edits, Trial, WhatIf


class DerivedSolution:
    trial: Trial | None = None
    disagreements: list[str] | None = None  # under --engine both
    generated: Mapping[str, Any] | None = None  # under --generate: the outcome, and the kernel's real resources

    def __init__(self, path: str, file: CheckedFile, position: int, derived: Derived, edits: Edits) -> None:
        self.path = path
        self.solution = position
        self.derived = derived
        self.outcome, self.failure = derived.outcome, derived.failure  # under --set, a rule may overturn these
        self.state = plain_state(derived.state)
        self.stored = file.logic.defaults | file.logic.solutions[position]
        self.gpu = file.gpu.name if file.gpu else file.logic.header.architecture
        self.revision = "of the checkout" if derived.by_checkout else file.revision.name
        self.excuse = derived.excuse or file.judge.excuse  # why the checkout's own code did not judge
        is_generated = derived.outcome == "accepted" and not derived.hand_written
        self.registers = register_budget(derived.state, file.deriver) if is_generated else None
        if file.judge.compares:
            ours = modelled(file, position, edits)
            values = [f"{key}: {both}" for key, both in differing_values(derived, ours).items()]
            self.disagreements = list(filter(None, (differing_outcomes(derived, ours), *values)))

    @classmethod
    def tried(cls, path: str, what_if: WhatIf, position: int) -> "DerivedSolution":
        edits, trial = what_if.edits[position], what_if.trial(position)
        self = cls(path, what_if.original, position, what_if.file.derived[position], edits)
        self.trial = trial
        self.stored |= {key: value for key, value in edits.items() if key not in what_if.asked}
        if not self.derived.by_checkout:
            self.revision = what_if.file.revision.name
        error = next((each for each in trial.findings if each.new and each.severity == ERROR), None)
        if error and self.outcome in ("accepted", "unconfirmed"):
            self.outcome, self.failure = "rejected", Failure(error.rule, error.message, error.help)
        return self

    @property
    def has_failed(self) -> bool:
        return self.outcome != "accepted" or bool(self.generated and self.generated["outcome"] != "built")

    def as_json(self) -> dict[str, Any]:
        reason, message = self.failure[:2] if self.failure else (None, None)
        fields: dict[str, Any] = {
            "path": self.path,
            "solution": self.solution,
            "outcome": self.outcome,
            "reject": reason if self.outcome == "rejected" else None,
            "reason": reason,
            "message": message,
            "revision": self.revision,
            "judge": "checkout" if self.derived.by_checkout else "builtin",
            "state": self.state,
            "registers": None,
        }
        if budget := self.registers:
            counts = {"needed": budget.needed, "limit": budget.limit, "uses": budget.uses, "accumulation": budget.apart}
            fields["registers"] = {**counts, "counts_operands": budget.operands is not None}
        if self.disagreements is not None:
            fields["disagreements"] = self.disagreements
        if self.generated:
            fields["generated"] = self.generated
        if self.trial:
            findings = [finding._asdict() for finding in self.trial.findings]
            fields |= {**self.trial._asdict(), "findings": findings, "derivation": self.derived.outcome}
        return fields
