"""Settings and waiver files: read, and held against their JSON Schemas."""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..findings import WARNING, Defect, Spot, UsageError, shown
from ..schema.tables import table
from ..spelling import nearest
from ..yaml.errors import ReadError, spot_at
from ..yaml.locate import Locator
from ..yaml.text import decode, read_source

_IN_A_PACKAGE = ("TensileLogic/known_bugs.yaml", "tensilelite_logic/known_bugs.yaml", "logic/known_bugs.yaml")


class UserFile:
    """Raises UsageError. An empty file is an empty mapping."""

    def __init__(self, path: str, schema_name: str) -> None:
        self.path = path
        try:
            self.text = decode(read_source(path))
            self.content: dict[str, Any] = _parse(self.text)
        except ReadError as error:
            raise UsageError(f"{path}:{error.at.line or 1}: {error.message}") from None
        self._validate(table(schema_name))

    def error(self, at: Spot, message: str) -> UsageError:
        return UsageError(f"{self.path}:{Locator(self.path, self.text, False).locate(at).line}: {message}")

    def defect(self, message: str, help: str, *landmarks: str) -> Defect:
        """A warning on an entry. `landmarks` are texts that lead, one after another, to its line."""
        offset = 0
        for landmark in landmarks:
            offset = max(self.text.find(landmark, offset), offset)
        return Defect(message, Spot(line=spot_at(self.text, offset).line), help, severity=WARNING)

    def _validate(self, schema: dict[str, Any]) -> None:
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match

        error = best_match(Draft202012Validator(schema).iter_errors(self.content))
        if error is None:
            return
        path = tuple(error.absolute_path)
        part: Any = error.schema
        if error.validator == "additionalProperties":
            key = next(key for key in error.instance if key not in part["properties"])
            message = f"unknown key {shown(key)}{did_you_mean(key, part['properties'])}"
            raise self.error(Spot((*path, key), on_key=True), message)
        if path == ("version",):
            raise self.error(Spot(path), f"version {shown(error.instance)} is not one that this yamlcheck reads")
        hint = did_you_mean(error.instance, part["enum"]) if error.validator == "enum" else ""
        raise self.error(Spot(path), f"{shown(error.message, 200)}{hint}")


def did_you_mean(name: object, names: Any) -> str:
    best = nearest(str(name), names, closeness=0.4)
    return f"; did you mean {best}?" if best else ""


def _parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)  # a baseline as we write it, which can be megabytes
    except (ValueError, RecursionError):
        from ..yaml.plain_yaml import load_plain_yaml

        content = load_plain_yaml(text)
        return {} if content is None else content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(built := dict(pairs)) < len(pairs):
        raise ValueError  # ruamel.yaml then says which key, and where
    return built


class Skip(NamedTuple):
    position: int  # in the list
    path: str  # as it is written
    is_by_name: bool
    wanted: str  # the name or the index

    def among(self, solutions: Sequence[dict[Any, Any]]) -> set[int]:
        key = "SolutionNameMin" if self.is_by_name else "SolutionIndex"
        return {at for at, solution in enumerate(solutions) if str(solution.get(key, at)) == self.wanted}


class KnownBugs(UserFile):
    """Upstream's `known_bugs.yaml`, in both of its forms."""

    def __init__(self, path: str) -> None:
        super().__init__(path, "known_bugs.schema")
        self.skips: dict[str, list[Skip]] = defaultdict(list)
        for at, entry in enumerate(self.content.get("skips") or ()):
            is_by_name = "solution_name" in entry
            wanted = str(entry["solution_name" if is_by_name else "solution_index"]).strip()
            self.skips[posixpath.normpath(entry["path"].replace("\\", "/"))].append(
                Skip(at, entry["path"], is_by_name, wanted)
            )

    def name_of(self, path: str) -> str | None:
        """Names start at the folder that the gate is given, so they are matched against the end of a file's path."""
        parts = os.path.abspath(path).split(os.sep)
        return next((name for at in range(len(parts)) if (name := "/".join(parts[at:])) in self.skips), None)


def bundled_known_bugs(package: str | None) -> str | None:
    candidates = (os.path.normpath(os.path.join(package, name)) for name in _IN_A_PACKAGE if package)
    return next(filter(os.path.isfile, candidates), None)
