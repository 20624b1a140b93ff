"""`.yamlcheck.yaml`: the nearest one above a file decides what is reported for it."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..analysis.judge import CHECKOUT_REASONS
from ..derive import reasons
from ..findings import Defect, Severity, Spot, UsageError
from ..results import INTERNAL_ERROR
from ..rules import RULES
from .patterns import matches_any
from .settings import StrPath
from .user_files import UserFile, did_you_mean

FILE_NAME = ".yamlcheck.yaml"


class RuleChoice(NamedTuple):
    """Ids are those of rules or of rejects. An empty `select` means all."""

    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    severities: tuple[tuple[str, Severity], ...] = ()

    def under(self, layer: Mapping[str, Any]) -> "RuleChoice":
        """A later `select` replaces the earlier one, and brings back what it names; the rest adds up."""
        select = frozenset(layer.get("select") or ())
        return RuleChoice(
            select or self.select,
            (self.ignore - select).union(layer.get("ignore") or ()),
            (*self.severities, *(layer.get("severity") or {}).items()),
        )

    def wants(self, rule: str, reject: str | None = None) -> bool:
        ids = (rule, reject)
        selected = not self.select or not self.select.isdisjoint(ids)
        return rule == INTERNAL_ERROR or (selected and self.ignore.isdisjoint(ids))

    def graded(self, defect: Defect) -> Defect:
        for id, severity in reversed(self.severities):
            if id in (defect.rule, defect.reject) and defect.rule != INTERNAL_ERROR:
                return defect._replace(severity=severity)
        return defect


class Config(NamedTuple):
    folder: str = ""
    content: Mapping[str, Any] = {}

    def path(self, key: str) -> str | None:
        name = self.content.get(key)
        return os.path.normpath(os.path.join(self.folder, name)) if name else None

    def excludes(self, file: str) -> bool:
        return matches_any(file, self.folder, self.content.get("exclude") or ())

    def choice(self, file: str) -> RuleChoice:
        choice = RuleChoice().under(self.content)
        for override in self.content.get("overrides") or ():
            if matches_any(file, self.folder, override["paths"]):
                choice = choice.under(override)
        return choice


class Configs:
    def __init__(self, fixed: StrPath | None) -> None:
        self._fixed = _load(os.fspath(fixed)) if fixed else None
        self._by_folder: dict[str, Config] = {}

    def of(self, file: str) -> Config:
        return self._fixed or self._above(os.path.dirname(os.path.abspath(file)))

    def _above(self, folder: str) -> Config:
        if folder not in self._by_folder:
            path, parent = os.path.join(folder, FILE_NAME), os.path.dirname(folder)
            found = _load(path) if os.path.lexists(path) else self._above(parent) if parent != folder else Config()
            self._by_folder[folder] = found
        return self._by_folder[folder]


def _load(path: str) -> Config:
    file = UserFile(path, "settings.schema")
    overrides = enumerate(file.content.get("overrides") or ())
    for where, layer in [((), file.content), *((("overrides", at), layer) for at, layer in overrides)]:
        for key in ("select", "ignore", "severity"):
            for at, id in enumerate(layer.get(key) or ()):
                if fault := _unknown_id(id):
                    raise file.error(Spot((*where, key, id if key == "severity" else at), on_key=True), fault)
    return Config(os.path.dirname(os.path.abspath(path)), file.content)


def check_ids(ids: Iterable[str]) -> None:
    for id in ids:
        if fault := _unknown_id(id):
            raise UsageError(fault)


def _unknown_id(id: str) -> str | None:
    # Stored settings may name checkout-unanswered, which no finding carries.
    if id in RULES or id in CHECKOUT_REASONS or id == "checkout-unanswered" or id in reasons():
        return None
    return f"no rule or reject is called {id}{did_you_mean(id, [*RULES, *reasons()])}"
