"""The revision that a checkout is, and how the report describes it."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Protocol, get_args

from ..findings import counted
from ..schema.build import Build, Feature
from ..schema.gpus import GPUS
from ..schema.parameters import Parameter
from ..schema.revisions import BASE, Revision, base_revision, latest_revision
from .sources import Sources

OLDER = f"before {BASE}"

# The execution policy replaces these before a build checks types, and takes more than the table lists.
_TRANSLATED_FIRST = ("StreamKForceDPOnly",)
_TABLE_NAMES = {
    "parameters": "validParameters",
    "defaults": "defaultBenchmarkCommonParameters",
    "support": "defaultInternalSupportParams",
    "problem": "_defaultProblemType",
    "gemm_types": "_validGEMMTypes",
}
_DEFAULT_METRIC = "DeviceEfficiency"  # which becomes no predicate
_MOST_NAMES = 8


class Store(Protocol):
    def get(self, key: tuple[Any, ...]) -> Any: ...

    def put(self, key: tuple[Any, ...], value: Any) -> None: ...


_known: dict[str, "Checkout"] = {}


def checkout_of(sources: Sources, store: Store | None = None) -> "Checkout":
    """Parsing the sources takes longer than checking a few files, so what comes of it is kept in `store`."""
    digest = hashlib.sha256("\0".join(map("\0".join, sources)).encode()).hexdigest()
    if digest not in _known:
        key = ("checkout", digest)
        surveyed = store.get(key) if store else None
        if surveyed is None:
            from .survey import survey

            surveyed = json.dumps(survey(dict(sources)))
            if store:
                store.put(key, surveyed)
        _known[digest] = Checkout(json.loads(surveyed), digest)
    return _known[digest]


@cache
def unseen_revision(build_script: str) -> Revision:
    """For a stand-alone hipSPARSELt whose TensileLite is not at hand. All such builds are older than the base."""
    named = re.findall(r"gfx\w+", re.sub("#.*", "", build_script))
    isas = frozenset(gpu.isa for gpu in GPUS.values() if not gpu.retired or gpu.name in named)
    lacks = frozenset(get_args(Feature)) - {"XCC check"}
    build = Build(is_older=True, is_seen=False, lacks=lacks, isas=isas)
    return base_revision().but(OLDER, metrics=[*base_revision().metrics, "Experimental"], build=build)


class Checkout:
    """`revision` comes from a survey of the sources. `gaps` names what had to come from the built-in tables."""

    def __init__(self, found: Mapping[str, Any], digest: str) -> None:
        self.digest = digest
        self._unchecked = found["unchecked"] or ()
        self.gaps = [name for table, name in _TABLE_NAMES.items() if found[table] is None]
        verdicts = found["changes"]
        is_newer = any(verdicts.values())
        self._built_in = latest_revision() if is_newer else base_revision()
        self._build = Build(
            is_older=found["is_older"],
            lacks=frozenset(found["lacks"]),
            isas=frozenset(map(tuple, found["isas"])) if found["isas"] else None,
            type_letters=tuple(found["type_letters"] or ()),
            wire=found["wire"],
            listed_parameters=frozenset(found["parameters"]) if found["parameters"] else None,
        )
        support = {key: value[0] for key, value in (found["support"] or {}).items() if value}
        revision = self._built_in.but(
            OLDER if found["is_older"] else self._built_in.name,
            parameters=self._parameters(found["parameters"] or {}, found["defaults"] or {}),
            problem_parameters=self._problem_parameters(found["problem"] or {}),
            support_defaults={**base_revision().support_defaults, **support},
            gemm_types=self._gemm_types(found["gemm_types"] or []),
            changes=[name for name, has in verdicts.items() if (is_newer if has is None else has)],
            unsure=[name for name, has in verdicts.items() if has is None],
            other_keys=found["keys"],
            version=found["version"] or self._built_in.version,
            metrics=dict.fromkeys([_DEFAULT_METRIC, *found["metrics"]]) if found["metrics"] else self._built_in.metrics,
            build=self._build,
        )
        # With no table to go by, the files' own keys are the better guide.
        has_tables = found["parameters"] or found["defaults"] or found["support"]
        self.revision: Revision | None = revision if has_tables or found["is_older"] else None

    def remarks(self) -> Iterator[str]:
        """What a user must know to weigh the verdict."""
        if lacking := [feature for feature in ("type check", "gate") if feature in self._build.lacks]:
            yield f"the build has no {' and no '.join(lacking)}"
        if self.gaps:
            yield f"built-in tables stand in for {listed(self.gaps)}, which could not be read"

    def _parameters(self, valid: Mapping[str, list[Any]], defaults: Mapping[str, list[Any]]) -> dict[str, Parameter]:
        # The passes read every key of the base, so those keep their rows even if a checkout drops them.
        rows = dict(base_revision().parameters)
        rows.update({key: row for key, row in self._built_in.parameters.items() if key in rows or not valid})
        if len(valid) > len(rows) // 2:  # a whole table, so what it lacks is no longer checked
            rows.update({key: Parameter(default=rows[key].default) for key in rows.keys() - valid.keys()})
        for key, value in valid.items():
            rows[key] = row = self._allowed(key, value, rows.get(key) or latest_revision().parameters.get(key))
            if key == "ISA" or key in self._unchecked:
                rows[key] = row._replace(types=())
            elif key in _TRANSLATED_FIRST and "TileProcessingStrategy" in defaults:
                rows[key] = latest_revision().parameters[key]
        for key, value in defaults.items():
            row = rows.get(key, Parameter())
            rows[key] = row._replace(default=value[0]) if value else row
            if not value:
                self.gaps.append(key)
        return rows

    def _allowed(self, key: str, found: list[Any], known: Parameter | None) -> Parameter:
        row = known or Parameter()
        # Lists of shapes are built by loops upstream, and their rules are built in.
        has_rule = any(isinstance(item, dict) and "rule" in item for item in row.values or ())
        if not found and not has_rule and key != "MatrixInstruction":
            self.gaps.append(key)
        values = found[0] if found else None
        if values == -1:
            return row._replace(types=(), values=None)
        if not isinstance(values, list) or not values:
            return row
        types = tuple(sorted(set(map(type, values)), key=lambda kind: kind.__name__))
        return row._replace(types=types, values=None if dict in types else values)

    def _problem_parameters(self, defaults: Mapping[str, list[Any]]) -> dict[str, Parameter]:
        rows = dict((base_revision() if defaults else self._built_in).problem_parameters)
        for key, value in defaults.items():
            if value:
                names_a_type = "DataType" in key or (key in rows and not rows[key].types)
                rows[key] = Parameter(() if names_a_type else (type(value[0]),), None, value[0])
            else:
                self.gaps.append(key)
                rows.setdefault(key, Parameter())
        return rows

    def _gemm_types(self, rows: list[list[str]]) -> Iterator[str]:
        if not (rows and self._build.is_older):
            yield from self._built_in.gemm_types
        for row in rows:
            yield " ".join(row)
            for fnuz in (False, True):
                kinds = [kind for letters in row if (kind := self._build.type_spelt(letters, fnuz=fnuz))]
                if len(kinds) == len(row) == 3:  # from when one type stood for both inputs
                    inputs = (kinds[0].half_for(operand) for operand in "AB")
                    yield " ".join(kind.letters for kind in (*inputs, *kinds[1:]))


def listed(names: list[str], most: int = _MOST_NAMES) -> str:
    rest = f" and {counted(len(names) - most, 'other')}" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
