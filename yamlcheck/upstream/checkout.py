"""The TensileLite sources around the checked files, and the revision that they are."""

import json
import os
import re
import warnings
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any, TypeVar

from ..files import read_bytes
from ..schema.parameters import NO_DEFAULT, Parameter
from ..schema.revisions import CHANGES, Revision, base_revision, latest_revision
from .static_values import StaticModule, Unreadable

T = TypeVar("T")

VALID = "Common/ValidParameters.py"
GLOBALS = "Common/GlobalParameters.py"
PROBLEM = "SolutionStructs/Problem.py"
_USING_KEYS = ("SolutionStructs/Solution.py", "Contractions.py", PROBLEM)
# The execution policy replaces these before a build checks types, and takes more than the table lists.
_TRANSLATED_FIRST = ("StreamKForceDPOnly",)
_SHORTEST_REAL_SOURCE = 3000
MARKERS = json.loads(read_bytes(os.path.join(os.path.dirname(__file__), "markers.json")))


def source_names() -> list[str]:
    """The files of the package that a result can depend on."""
    marked = [marker["file"] for marker in MARKERS.values() if "file" in marker]
    return sorted({VALID, GLOBALS, *_USING_KEYS, *marked})


def read_sources(package: str) -> tuple[tuple[str, str], ...]:
    sources = []
    for name in source_names():
        try:
            sources.append((name, read_bytes(os.path.join(package, name)).decode("utf-8-sig", "replace")))
        except OSError:
            continue
    return tuple(sources)


@cache
def checkout_of(sources: tuple[tuple[str, str], ...]) -> "Checkout":
    return Checkout(dict(sources))


class Checkout:
    """`revision` is read from the sources. `gaps` names what had to come from the built-in tables."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._modules: dict[str, StaticModule] = {}
        self.gaps: list[str] = []
        self._valid = self._read(VALID, "validParameters", StaticModule.entries)
        self._defaults = self._read(GLOBALS, "defaultBenchmarkCommonParameters", _default_expressions)
        self._support = self._read(GLOBALS, "defaultInternalSupportParams", _mapping)
        problem = self._read(PROBLEM, "_defaultProblemType", StaticModule.entries)
        gemm_types = self._read(PROBLEM, "_validGEMMTypes", _gemm_types)

        verdicts = {name: self._has(MARKERS.get(name)) for name in CHANGES}
        is_newer = any(verdicts.values())
        self._built_in = latest_revision() if is_newer else base_revision()
        revision = self._built_in.but(
            self._built_in.name,
            parameters=self._parameters(),
            problem_parameters=self._problem_parameters(problem or {}),
            support_defaults={**base_revision().support_defaults, **(self._support or {})},
            gemm_types=[*self._built_in.gemm_types, *(gemm_types or ())],
            changes=[name for name, has in verdicts.items() if (is_newer if has is None else has)],
            unsure=[name for name, has in verdicts.items() if has is None],
            other_keys=re.findall(r"""["']([A-Za-z]\w{2,})["']""", "".join(sources.get(n, "") for n in _USING_KEYS)),
        )

        # With no table to go by, the files' own keys are the better guide.
        self.revision: Revision | None = revision if self._valid or self._defaults or self._support else None

    def _read(self, file: str, name: str, reader: Callable[[StaticModule, Any], T]) -> T | None:
        try:
            if file not in self._modules:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._modules[file] = StaticModule(self._sources[file])
            return reader(self._modules[file], self._modules[file].expression(name))
        except (KeyError, Unreadable, SyntaxError, ValueError, RecursionError, MemoryError):
            self.gaps.append(name)
            return None

    @cached_property
    def _squeezed(self) -> dict[str, str]:
        return {name: "".join(text.split()) for name, text in self._sources.items()}

    def _has(self, marker: Mapping[str, Any] | None) -> bool | None:
        """None where the sources do not say."""
        if marker is None:
            return None
        if "default" in marker:
            return None if self._defaults is None else marker["default"] in self._defaults
        if "parameter" in marker:
            return None if self._valid is None else marker["parameter"] in self._valid
        if "support" in marker:
            value = (self._support or {}).get(marker["support"])
            return value >= marker["at_least"] if isinstance(value, int) else None
        source = self._squeezed.get(marker["file"], "")
        if "".join(marker.get("has", marker.get("lacks")).split()) in source:
            return "has" in marker
        # That a missing or gutted file lacks some text proves nothing.
        return "lacks" in marker if len(source) >= _SHORTEST_REAL_SOURCE else None

    def _parameters(self) -> dict[str, Parameter]:
        # The passes read every key of the base, so those keep their rows even if a checkout drops them.
        rows = dict(base_revision().parameters)
        rows.update({key: row for key, row in self._built_in.parameters.items() if key in rows or not self._valid})
        if len(self._valid or ()) > len(rows) // 2:  # a whole table, so what it lacks is no longer checked
            dropped = rows.keys() - (self._valid or {}).keys()
            rows.update({key: Parameter(default=rows[key].default) for key in dropped})
        unchecked = self._unchecked()
        for key, expression in (self._valid or {}).items():
            known = rows.get(key) or latest_revision().parameters.get(key)
            rows[key] = row = self._allowed(key, expression, known)
            if key in unchecked:
                rows[key] = row._replace(types=())
            elif key in _TRANSLATED_FIRST and "TileProcessingStrategy" in (self._defaults or ()):
                rows[key] = latest_revision().parameters[key]
        for key, expression in (self._defaults or {}).items():
            row = rows.get(key, Parameter())
            rows[key] = row._replace(default=self._value(GLOBALS, key, expression, row.default))
        return rows

    def _unchecked(self) -> list[Any]:
        try:
            return ["ISA", *self._modules[VALID].value(self._modules[VALID].expression("_skipTypeCheck"))]
        except (KeyError, Unreadable, TypeError):
            return ["ISA"]

    def _allowed(self, key: str, expression: Any, known: Parameter | None) -> Parameter:
        row = known or Parameter()
        # Lists of shapes are built by loops upstream, and their rules are built in.
        has_rule = any(isinstance(item, dict) and "rule" in item for item in row.values or ())
        values = self._value(VALID, None if has_rule else key, expression, NO_DEFAULT)
        if values == -1:
            return row._replace(types=(), values=None)
        if not isinstance(values, list) or not values:
            return row
        types = tuple(sorted(set(map(type, values)), key=lambda kind: kind.__name__))
        return row._replace(types=types, values=None if dict in types else values)

    def _problem_parameters(self, expressions: Mapping[str, Any]) -> dict[str, Parameter]:
        rows = dict((base_revision() if expressions else self._built_in).problem_parameters)
        for key, expression in expressions.items():
            default = self._value(PROBLEM, key, expression, NO_DEFAULT)
            names_a_type = "DataType" in key or (key in rows and not rows[key].types)
            if default is NO_DEFAULT:
                rows.setdefault(key, Parameter())
            else:
                rows[key] = Parameter(() if names_a_type else (type(default),), None, default)
        return rows

    def _value(self, file: str, key: str | None, expression: Any, fallback: Any) -> Any:
        try:
            return self._modules[file].value(expression)
        except Unreadable:
            if key:
                self.gaps.append(key)
            return fallback


def _default_expressions(module: StaticModule, node: Any) -> dict[str, Any]:
    try:
        return {key: values.elts[0] for item in node.elts for key, values in _items(module, item)}
    except (AttributeError, IndexError):
        raise Unreadable from None


def _items(module: StaticModule, node: Any) -> list[tuple[str, Any]]:
    return list(module.entries(node).items())


def _mapping(module: StaticModule, node: Any) -> dict[str, Any]:
    return {key: module.value(item) for key, item in module.entries(node).items()}


def _gemm_types(module: StaticModule, node: Any) -> list[str]:
    try:
        return [" ".join(row) for row in module.value(node)]
    except TypeError:
        raise Unreadable from None
