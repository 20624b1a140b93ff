"""What makes a solution the kernel that it is, however it is written down, and how it is known again later.

Baselines store its `Marks`, and SARIF reports its fingerprint, so those must never change.
"""

import hashlib
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from ..logic.document import LogicFile
from ..results import IDENTITY_BYTES
from ..schema.data_types import DataType
from ..schema.keys import retired_keys
from ..schema.parameters import Parameter
from ..schema.revisions import Revision, base_revision, latest_revision
from ..schema.tables import table
from .judge import deriver_for

Setting = tuple[str, Any]  # a member of a mapping is named as in `InternalSupportParams.KernArgsVersion`
Kernel = frozenset[Setting]  # the settings that differ from their defaults

# These are stored beside the derived values, but a build reads them instead of working them out.
_STORED_INPUTS = frozenset(
    (
        *("EnableMatrixInstruction", "MFMA_BF16_1K", "MIBlock", "MIInputPerThread", "MIWaveGroup", "MIWaveTile"),
        *("BatchSizeEqual", "InternalSupportParams"),
    )
)
_RETYPED = re.compile(r"True|False|\.0\b")  # what --fix changes


class Marks(NamedTuple):
    """Checksums by which a solution is recognised. One that it lacks is empty."""

    name: str
    uid: str
    kernel: str


def checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}" if value else ""


def marks_of(logic: LogicFile) -> list[Marks]:
    return [
        Marks(
            checksum(solution.get("SolutionNameMin") or solution.get("KernelNameMin")),
            checksum(solution.get("SolutionUID")),
            kernel_digest(kernel)[:4].hex(),
        )
        for solution, kernel in zip(logic.solutions, kernels_of(logic, base_revision()), strict=True)
    ]


# The surest sign first. An edited solution keeps its name, a renamed one its kernel, and one with neither its place.
_SIGNS: tuple[Callable[[int, Marks], Hashable], ...] = (
    lambda at, marks: marks,
    lambda at, marks: (marks.name, marks.kernel),
    lambda at, marks: marks.name and marks.uid and (marks.name, marks.uid),
    lambda at, marks: marks.name,
    lambda at, marks: marks.uid,
    lambda at, marks: marks.kernel,
    lambda at, marks: not marks.name and (at,),
)


def present_positions(then: Sequence[Marks], now: Sequence[Marks]) -> dict[int, int]:
    """Which of a file's present solutions is which of those that it had."""
    olds, news, pairs = dict(enumerate(then)), dict(enumerate(now)), {}
    for sign in _SIGNS:
        with_sign = defaultdict(list)
        for at, marks in reversed(olds.items()):
            with_sign[sign(at, marks)].append(at)
        for at, marks in list(news.items()):
            if (own := sign(at, marks)) and with_sign[own]:
                old = with_sign[own].pop()
                pairs[old] = at
                del olds[old], news[at]
    return pairs


def fingerprint(solution: Mapping[Any, Any]) -> bytes:
    """By name where there is one, so that editing a parameter does not make it another solution."""
    name = solution.get("SolutionUID") or solution.get("SolutionNameMin") or solution.get("KernelNameMin")
    if not name:
        name = sorted(f"{key}={value}" for key, value in solution.items() if key != "SolutionIndex")
        name = _RETYPED.sub(lambda found: {"True": "1", "False": "0"}.get(found[0], ""), str(name))
    return zlib.crc32(str(name).encode(errors="replace")).to_bytes(IDENTITY_BYTES, "big")


def kernels_of(logic: LogicFile, revision: Revision) -> list[Kernel]:
    """Each solution's kernel. Files that are to be compared need the same revision, since it gives the defaults.

    Position, index, names, id, layout, type spelling and written-out defaults make no difference, and neither
    do the keys that a build ignores or works out afresh. A key that nobody knows does.
    """
    settings = {(key, id(value)): _settings(key, value, revision) for key, value in logic.entries}.__getitem__
    layered = ({**logic.defaults, **solution} for solution in logic.solutions)
    return [
        frozenset(chain.from_iterable(map(settings, zip(solution, map(id, solution.values()), strict=True))))
        for solution in layered
    ]


def kernel_digest(kernel: Kernel) -> bytes:
    """32 bytes that are the same in every process."""
    return hashlib.sha256(ascii(sorted(kernel, key=lambda setting: setting[0])).encode()).digest()


@lru_cache(maxsize=16)
def default_settings(revision: Revision) -> dict[str, Any]:
    """The value of each setting that a kernel leaves out, if it has one."""
    latest = latest_revision()
    support = {**latest.support_defaults, **revision.support_defaults}
    defaults = {
        **dict.fromkeys(("EnableMatrixInstruction", "MFMA_BF16_1K"), False),
        **{f"InternalSupportParams.{name}": value for name, value in support.items()},
        **latest.defaults,
        **revision.defaults,
    }
    return {key: plain_value(value, latest.parameters.get(key)) for key, value in defaults.items()}


def problem_of(logic: LogicFile, revision: Revision) -> dict[str, Any]:
    """The ProblemType as a build completes it, with the names of data types in place of their numbers."""
    latest = latest_revision()
    ignored = {*table("keys")["problem_type"]["stored"], *retired_keys("problem_type")}
    values = {**latest.problem_defaults, **logic.problem_type}
    if problem := deriver_for(logic.problem_type, logic.header.architecture, revision).problem:
        values = {key: value for key, value in values.items() if key not in ignored} | problem.values
    return {str(key): plain_value(value, latest.problem_parameters.get(key)) for key, value in values.items()}


def plain_value(value: Any, parameter: Parameter | None = None) -> Any:
    """One hashable spelling for all the values that mean the same."""
    if isinstance(value, list):
        return tuple(map(plain_value, value))
    if isinstance(value, dict):
        return tuple(sorted(((str(name), plain_value(item)) for name, item in value.items()), key=repr))
    if isinstance(value, DataType) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    types = parameter.types if parameter else ()
    if types == (bool,) and value in (0, 1):
        return bool(value)
    if types == (str,) and value == 0:
        return ""
    return int(value) if isinstance(value, bool | float) and float(value).is_integer() else value


def _settings(key: Any, value: Any, revision: Revision) -> tuple[Setting, ...]:
    name = str(key)
    if name in _ignored_keys(revision) or name.startswith("_"):
        return ()
    members: Mapping[str, Any] = {name: value}
    if isinstance(value, dict):
        if name == "CustomKernel" and value.get("generated"):  # it only describes what the other keys lead to
            return ()
        members = {f"{name}.{member}": item for member, item in value.items()}
    defaults, parameter = default_settings(revision), latest_revision().parameters.get(name)
    plain = ((member, plain_value(item, parameter)) for member, item in members.items())
    return tuple((member, item) for member, item in plain if item != defaults.get(member))


@lru_cache(maxsize=16)
def _ignored_keys(revision: Revision) -> frozenset[str]:
    unread = {*table("keys")["solution"]["stored"], *table("latest")["derived_keys"], *retired_keys("solution")}
    return frozenset((unread - _STORED_INPUTS - revision.parameters.keys()) | {"ISA"})
