"""Exact types, as create-library checks them, and values that the `.dat` reader throws on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from ...analysis.checked_file import CheckedFile, Use
from ...analysis.entries import expected_instead, is_size_assertion, unloadable_parts
from ...derive import type_signature
from ...findings import EACH, ERROR, WARNING, Defect, Spot, TypeClash, shown
from ...schema.build import loads_as
from ...schema.keys import known_keys
from ...schema.revisions import Revision
from ...schema.tables import table
from ...yaml.values import kind_of
from ..registry import rule

_AUTOMATIC = (-1, -2)
_BREAKS_LOAD = "the whole .dat file fails to load with std::bad_cast"
LOSES_THE_GPU = "so the master file fails to load and every GEMM of this architecture is lost"
_FAILS_BUILD = "it fails the build's type check"


@rule("wrong-type", ERROR)
def wrong_type(file: CheckedFile) -> Iterator[Defect]:
    """A parameter has a value of the wrong type.

    create-library checks types exactly: `0` is not `false`, and `1` is not `1.0`. It fails on a mismatch, and does
    not say in which file it is. `--fix` repairs the mismatches that have one certain meaning.

    Some values are also copied into the built `.dat` file. The C++ reader then throws std::bad_cast, and every
    solution in that file is lost. If the value is part of the ProblemType and goes into the master file, every GEMM
    of the architecture is lost.

    Like a build, yamlcheck checks the types as they are written, and again after the derivation. In an older
    checkout whose build checks no types, only a value that breaks the `.dat` file is reported.

    Bad:  SourceSwap: 1
    Good: SourceSwap: true
    """
    checks_types = file.revision.build.has("type check")
    return (defect for defect in _mismatches(file) if checks_types or (defect.clash and defect.clash.breaks_load))


def _mismatches(file: CheckedFile) -> Iterator[Defect]:
    yield from _in_problem_type(file)
    mistyped: set[int] = set()
    for key, value in file.unusual:
        expected = expected_instead(file.revision, key, value)
        for use in file.uses(key, value) if expected else ():
            mistyped.update(use.solutions)
            yield from _as_written(file, use, key, value, expected)
    yield from _after_derivation(file, mistyped)


def _in_problem_type(file: CheckedFile) -> Iterator[Defect]:
    for key, value in file.logic.problem_type.items():
        parameter = file.revision.problem_parameters.get(key)
        if parameter and parameter.types and kind_of(value) not in parameter.types:
            final = file.problem.values[key] if file.problem else value
            cpp_type = file.revision.build.wire_fields("problem_type").get(key)
            breaks_load = cpp_type is not None and not loads_as(cpp_type, final)
            yield _mismatch(Use(Spot(("ProblemType", key)), ()), key, value, parameter.types, breaks_load)


def _as_written(file: CheckedFile, use: Use, key: str, value: Any, expected: tuple[type, ...]) -> Iterator[Defect]:
    if not use.solutions:
        defect = _mismatch(use, key, value, expected, breaks_load=False)
        message = f"{defect.message.partition(';')[0]}; no solution inherits it yet"
        yield defect._replace(message=message, severity=WARNING, clash=None)
        return
    breaking = (
        _reaching_the_library(file, use.solutions, key, value) if unloadable_parts(file.revision, key, value) else ()
    )
    if use.inherited or len(breaking) in (0, len(use.solutions)):
        yield _mismatch(use, key, value, expected, bool(breaking))
    else:
        yield _mismatch(Use(use.at, breaking), key, value, expected, breaks_load=True)
        harmless = tuple(sorted(set(use.solutions).difference(breaking)))
        yield _mismatch(Use(use.at, harmless), key, value, expected, breaks_load=False)


def _reaching_the_library(file: CheckedFile, solutions: Sequence[int], key: str, value: Any) -> tuple[int, ...]:
    """Those solutions whose derivation leaves an unloadable value under the key."""
    derived = file.derived
    return tuple(
        position
        for position in solutions
        if ((final := derived[position].state.get(key, value)) is value or unloadable_parts(file.revision, key, final))
        and not (key == "WorkGroupMapping" and derived[position].state.get("SpaceFillingAlgo"))
    )


def _after_derivation(file: CheckedFile, mistyped: set[int]) -> Iterator[Defect]:
    keys, clean_signatures = _typed_keys(file.revision)
    for position, derived in enumerate(file.derived):
        if derived.outcome != "accepted" or position in mistyped:
            continue
        signature = type_signature(derived.state, keys)
        if signature in clean_signatures:
            continue
        clashes = [
            (key, value, expected)
            for key, value in derived.state.items()
            if (expected := expected_instead(file.revision, key, value))
        ]
        if not clashes:
            clean_signatures.add(signature)
        for key, value, expected in clashes:
            use = Use(file.spot(position, key) or Spot(("Solutions", EACH)), (position,))
            defect = _mismatch(use, key, value, expected, bool(unloadable_parts(file.revision, key, value)))
            help = f"set {key} to a value that the derivation keeps"
            yield defect._replace(message=f"after derivation, {defect.message}", help=help, fix=None, once=False)


@lru_cache(maxsize=16)
def _typed_keys(revision: Revision) -> tuple[tuple[str, ...], set[tuple[object, ...]]]:
    return tuple(key for key, parameter in revision.parameters.items() if parameter.types), set()


def _mismatch(use: Use, key: str, value: Any, expected: tuple[type, ...], breaks_load: bool) -> Defect:
    scope = "problem_type" if use.at.path[0] == "ProblemType" else "solution"
    grade = _BREAKS_LOAD if breaks_load else _FAILS_BUILD
    if breaks_load and scope == "problem_type" and key in table("wire_types")["in_master"]:
        grade = f"the reader throws std::bad_cast, {LOSES_THE_GPU}"
    message, help, fix, clash = type_clash(scope, key, value, expected, breaks_load)
    return use.defect(f"{message}; {grade}", help, key=key, subject=shown(value), clash=clash, fix=fix)


def type_clash(
    scope: str, key: str, value: Any, expected: tuple[type, ...], breaks_load: bool = False
) -> tuple[str, str, str | None, TypeClash]:
    """The message, the help, the repair, and the row for the table of mismatches."""
    names, found = tuple(sorted(kind.__name__ for kind in expected)), kind_of(value).__name__
    fix = _same_meaning(key, value, expected)
    help = f"write {fix}" if fix else f"write a value of type {' or '.join(names)}"
    clash = TypeClash(scope, found, names, repr(value)[:60], breaks_load)
    return f"{key} takes {' or '.join(names)}, not the {found} {shown(value)}", help, fix, clash


def _same_meaning(key: str, value: Any, expected: tuple[type, ...]) -> str | None:
    """The text of an equal value of an expected type, if there is one."""
    if key == "UseScaleAB" and value in (False, 0):
        return "''"
    if isinstance(value, int | float) and abs(value) < 2**53:
        for kind in (int, bool, float):
            if kind in expected and kind(value) == value:
                return shown(kind(value))
    return None


@rule("unloadable-value", ERROR)
def unloadable_value(file: CheckedFile) -> Iterator[Defect]:
    """A value passes the build's type check, but the C++ reader cannot take it.

    A build does not look inside lists and mappings, such as WorkGroup, InternalSupportParams or AssertSizeEqual,
    and it does not check that a number fits its C++ type. It copies the value into the `.dat` file. The reader then
    throws std::bad_cast, and users see "no solution found".

    Bad:  WorkGroup: [32.0, 8, 1]
    Good: WorkGroup: [32, 8, 1]
    """
    for key, value in file.unusual:
        is_unknown = is_size_assertion(key) and key not in known_keys(file.revision, "solution")
        has_its_own_rule = is_unknown or expected_instead(file.revision, key, value)
        parts = [] if has_its_own_rule else unloadable_parts(file.revision, key, value)
        for use in file.uses(key, value) if parts else ():
            for below, cpp_type, part in parts:
                solutions = tuple(at for at in use.solutions if _stays_unloadable(file, at, key, value, below))
                if solutions:
                    is_index = is_size_assertion(key) and part is below[0] and part is not value[part]
                    at = Spot((*use.at.path, *below), on_key=is_index)
                    yield _unloadable(Use(at, solutions), key, part, cpp_type)


def _stays_unloadable(file: CheckedFile, position: int, key: str, value: Any, below: tuple[Any, ...]) -> bool:
    derived = file.derived[position]
    if derived.outcome != "accepted":  # only a finished derivation has replaced an automatic value
        return not (type(value) is int and value in _AUTOMATIC)
    return any(path == below for path, _, _ in unloadable_parts(file.revision, key, derived.state.get(key, value)))


def _unloadable(use: Use, key: str, value: Any, cpp_type: str) -> Defect:
    wanted = {"bool": (bool,), "double": (float,), "string": (), "enum": ()}.get(cpp_type, (int,))
    fix = None if type(value) in wanted or "[" in cpp_type or use.at.on_key else _same_meaning(key, value, wanted)
    return use.defect(
        f"{key} holds {shown(value)}, which C++ cannot read as {cpp_type}; {_BREAKS_LOAD}",
        f"write {fix}" if fix else f"write a value that fits {cpp_type}",
        key=key,
        subject=shown(value),
        fix=fix,
    )
