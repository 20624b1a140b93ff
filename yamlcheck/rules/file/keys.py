"""Keys that stand twice, mean nothing, or hold a value outside their set."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from ...analysis.checked_file import CheckedFile, Use
from ...analysis.entries import is_internal, repeated_in, unknown_members
from ...findings import DELETE_ENTRY, EACH, ERROR, NOTE, WARNING, Defect, Severity, Spot, either, shown
from ...schema.keys import Scope, known_keys, live_keys, retired_keys, settable_keys
from ...schema.parameters import Parameter
from ...schema.revisions import Revision, base_revision, newer_keys
from ...schema.tables import SECTIONS, table
from ...spelling import is_slip, nearest
from ...yaml.values import RepeatedKeys, kind_of
from ..registry import rule

_SAYING_MORE = ("unloadable-value", "rejected-solution", "derivation-crash", "execution-policy")
_TENSOR = re.compile(r"(?:MXS[AB]?|[A-E])$")
_LONG_NAME = 12
_Kind = Literal["assertion", "retired", "stray"]


@rule("duplicate-key", ERROR)
def duplicate_key(file: CheckedFile) -> Iterator[Defect]:
    """A mapping has the same key twice.

    A build silently takes the last value, so an edit to the first one does nothing. This is an error if the values
    differ. If they are the same it is a warning, which `--fix` repairs.

    Bad:  DepthU: 32 ⏎ DepthU: 64
    Good: DepthU: 64
    """
    logic = file.logic
    if isinstance(logic.document, RepeatedKeys):
        yield from _repeats(Use(Spot(), ()), logic.document)
    for step, section in enumerate(logic.document) if isinstance(logic.document, list) else logic.document.items():
        name = SECTIONS[step] if logic.is_list and step < len(SECTIONS) else step
        if name not in ("Solutions", "ExactLogic"):
            for path, repeated in repeated_in(section, (name if name in ("ProblemType", "DefaultSolution") else step,)):
                yield from _repeats(Use(Spot(path), ()), repeated)
    for position, solution in enumerate(logic.solutions):
        if isinstance(solution, RepeatedKeys):
            yield from _repeats(Use(Spot(("Solutions", EACH)), (position,)), solution)
    for key, value in file.unusual:
        for below, repeated in repeated_in(value):
            for use in file.uses(key, value):
                if not use.inherited:
                    # A build ignores a solution's own ProblemType.
                    found = _repeats(use._replace(at=Spot((*use.at.path, *below))), repeated)
                    yield from (item._replace(severity=WARNING) if key == "ProblemType" else item for item in found)


def _repeats(use: Use, repeated: RepeatedKeys) -> Iterator[Defect]:
    values: dict[Any, list[Any]] = {}
    for key, value in repeated.entries:
        values.setdefault(key, []).append(value)
    for key, (*overridden, last) in values.items():
        if not overridden:
            continue
        path = (*use.at.path, key)
        differing = [at for at, value in enumerate(overridden) if repr(value) != repr(last)]
        earlier = differing[0] if differing else 0
        told = f"{shown(last)} overrides {shown(overridden[earlier])}" if differing else "the values are the same"
        yield use.defect(
            f"{shown(key)} stands more than once: {told}",
            "keep one of them",
            at=Spot(path, on_key=True),
            key=str(key),
            once=False,
            related=(Spot(path, "has no effect", on_key=True, occurrence=earlier),),
            subject=shown(last),
            severity=ERROR if differing else WARNING,
            fix=None if differing else DELETE_ENTRY,
        )


def _unknown_entries(file: CheckedFile, kind: _Kind) -> Iterator[tuple[Scope, Any, Use]]:
    known = known_keys(file.revision, "problem_type")
    for key in file.logic.problem_type:
        if key not in known and _kind_of_unknown("problem_type", key) == kind:
            yield "problem_type", key, Use(Spot(("ProblemType", key), on_key=True), ())
    known = known_keys(file.revision, "solution")
    for key, value in file.unusual:
        if key not in known and _kind_of_unknown("solution", key) == kind:
            for use in file.uses(key, value):
                yield "solution", key, use._replace(at=use.at._replace(on_key=True))


def _kind_of_unknown(scope: Scope, key: Any) -> _Kind | None:
    if is_internal(key):
        return None
    if scope == "solution" and isinstance(key, str) and (key.startswith("Assert") or key.endswith("Multiple")):
        return "assertion"
    return "retired" if key in retired_keys(scope) else "stray"


def _removal(file: CheckedFile) -> str | None:
    """Unless the revision is known, and is one that is modelled, the build at hand may still read the key."""
    return None if file.revision.guessed or file.revision.build.is_older else DELETE_ENTRY


def _unknown(file: CheckedFile, use: Use, key: Any, message: str, names: Iterable[str]) -> Defect:
    defect = use.defect(message, "remove it", key=str(key), fix=_removal(file))
    if name := nearest(str(key), names):
        return defect._replace(help=f"did you mean {name}?", fix=None)
    if file.revision.guessed or key in newer_keys():
        return defect._replace(help="if it is a new parameter, pass --tensile-root", fix=None)
    return defect


@rule("unknown-assertion", ERROR)
def unknown_assertion(file: CheckedFile) -> Iterator[Defect]:
    """An unknown key starts with `Assert` or ends with `Multiple`.

    A build turns each such key into a test that the runtime makes, and stops if it knows no test of that name. A
    key that ends with `Multiple` and has the value 1 is only a warning, because a build skips it.

    Bad:  DepthU: 64 ⏎ AssertRowsDivisible: 4
    Good: DepthU: 64
    """
    for scope, key, use in _unknown_entries(file, "assertion"):
        if use.solutions:
            value = file.value(use.solutions[0], key)
            # Upstream drops a multiple of 1 before it looks at the name.
            is_skipped = key.endswith("Multiple") and value == 1
            effect = "; any value but 1 would stop the build" if is_skipped else ", so the build stops"
            message = f"{shown(key)} is no assertion that a build knows{effect}"
            defect = _unknown(file, use, key, message, live_keys(file.revision, scope))
            if key in retired_keys(scope):
                defect = defect._replace(help="remove it", fix=_removal(file))
            elif defect.fix and value and not is_skipped:  # without it, the kernel gets sizes that it cannot take
                defect = defect._replace(help="write an assertion that a build knows", fix=None)
            yield defect._replace(severity=WARNING if is_skipped else ERROR)


@rule("unknown-key", ERROR)
def unknown_key(file: CheckedFile) -> Iterator[Defect]:
    """A key is neither a parameter nor a value that a build derives.

    A build ignores the key. If it is a near miss of a parameter that is not written beside it, that parameter
    silently keeps its default, and this is an error. Any other unknown key is a warning.

    Bad:  PrefechLocalRead: 1
    Good: PrefetchLocalRead: 1
    """
    logic, revision = file.logic, file.revision
    for scope, key, use in _unknown_entries(file, "stray"):
        beside = logic.defaults if use.inherited else {}
        holders: dict[int | None, Any] = {at: ChainMap(file.inputs[at], beside) for at in use.solutions}
        holders = holders if scope == "solution" else {None: logic.problem_type}
        yield from _stray(file, use, key, holders, settable_keys(revision, scope), live_keys(revision, scope))
    for key, support in file.unusual:
        for name in unknown_members(support, revision) if key == "InternalSupportParams" else ():
            for use in file.uses(key, support):
                member, names = Use(Spot((*use.at.path, name), on_key=True), use.solutions), revision.support_defaults
                yield from _stray(file, member, name, dict.fromkeys(use.solutions, support), names, names)
    sections = [*SECTIONS, "CUCount"]
    for key in logic.document if isinstance(logic.document, dict) else ():
        if key not in (*sections, "Library") and nearest(str(key), sections):
            yield from _stray(file, Use(Spot((key,), on_key=True), ()), key, {None: logic.document}, sections, sections)


def _stray(
    file: CheckedFile, use: Use, key: Any, holders: Mapping[Any, Any], settable: Iterable[str], live: Iterable[str]
) -> Iterator[Defect]:
    """`holders` has the keys that are written beside it, for each solution or else under None."""
    left = dict(holders)
    for name in settable:
        if _is_meant(str(key), name, file.revision) and (lacking := [at for at in left if name not in left[at]]):
            message = f"{shown(key)} is not a known key, so a build silently takes the default of {name}"
            solutions = tuple(at for at in lacking if at is not None)
            yield Use(use.at, solutions).defect(message, f"did you mean {name}?", key=str(key), once=True)
            left = {at: keys for at, keys in left.items() if name in keys}
    if left or not holders:
        others = Use(use.at, tuple(at for at in left if at is not None))
        defect = _unknown(file, others, key, f"{shown(key)} is not a known key, so a build ignores it", live)
        yield defect._replace(once=True, severity=WARNING)


def _is_meant(key: str, name: str, revision: Revision) -> bool:
    if not revision.guessed:
        return key not in newer_keys() and is_slip(key, name, 2 if len(name) >= _LONG_NAME else 1)
    # Upstream keeps adding parameters for one more tensor, which are a letter away from the old ones.
    is_for_a_tensor = _TENSOR.search(key) and _TENSOR.sub("", key) in (name, _TENSOR.sub("", name))
    return not is_for_a_tensor and is_slip(key, name)


@rule("retired-key", NOTE)
def retired_key(file: CheckedFile) -> Iterator[Defect]:
    """A key belongs to a parameter that upstream has dropped.

    It has no effect any more, and may mislead whoever tunes the solution next.

    Bad:  DepthU: 64 ⏎ MaxVgprNumber: 256
    Good: DepthU: 64
    """
    for scope, key, use in _unknown_entries(file, "retired"):
        successors = retired_keys(scope)[key]
        help = f"remove it; its place is taken by {successors}" if successors else "remove it"
        # Where a successor is not written yet, somebody has to decide whether it takes the value.
        is_settled = not successors or all(
            file.spot(at, name.partition(".")[0]) for at in use.solutions for name in successors.split(", ")
        )
        fix = _removal(file) if is_settled else None
        yield use.defect(f"{key} is retired and has no effect", help, key=key, once=True, fix=fix)


@rule("disallowed-value", ERROR, follows=_SAYING_MORE)
def disallowed_value(file: CheckedFile) -> Iterator[Defect]:
    """A parameter has a value that is not in upstream's list of valid values.

    A build does not check the values in a logic file. The finding is an error if the library then fails to load or
    to run. Otherwise it is a warning, because the generator was never tested with the value.

    A value is not reported if the derivation replaces it, or if it is a size that the derivation itself may
    produce, such as a large LdsPadA.

    Bad:  PrefetchLocalRead: 1 ⏎ MagicDivAlg: 7
    Good: PrefetchLocalRead: 1
    """
    grades = table("value_grades")
    for key, oldest in grades["problem_type"].items():
        values = [*oldest, *file.revision.newer_values(key)]
        value = file.logic.problem_type.get(key, values[0])
        if type(value) is type(values[0]) and value not in values:
            message = f"{key} is {shown(value)}, which no problem asks for, so the library's kernels are never used"
            yield Defect(message, Spot(("ProblemType", key)), f"use {either(values)}", key, subject=shown(value))
    activation, activations = file.logic.problem_type.get("ActivationType", "none"), grades["activation_types"]
    if activation not in activations:
        at, help = Spot(("ProblemType", "ActivationType")), f"use {either(activations)}"
        message = f"ActivationType is {shown(activation)}, which a build silently takes for none"
        is_none = str(activation).lower() in ("none", "false")
        yield Defect(message, at, help, "ActivationType", severity=WARNING if is_none else ERROR)
    for key, value in file.unusual:
        parameter = file.revision.parameters.get(key)
        if not parameter or kind_of(value) not in parameter.types or parameter.allows(value):
            continue
        graded = _grade(key, value, file.revision)
        for use in file.uses(key, value) if graded else ():
            kept = tuple(at for at in use.solutions if _is_in_effect(file.derived[at].state, key, value))
            if graded and kept:
                yield Use(use.at, kept).defect(
                    f"{key} is {shown(value)}, {graded[1]}",
                    _allowed(parameter),
                    key=key,
                    subject=shown(value),
                    severity=graded[0],
                    follows=file.blamed_by(kept[0], [key], _SAYING_MORE),
                )


def _is_in_effect(state: Mapping[str, Any], key: str, value: Any) -> bool:
    """An older derivation itself clears the stride of a kernel that does not stagger."""
    return bool(state.get(key) == value) and (key, value, state.get("StaggerU")) != ("StaggerUStride", 0, 0)


def _grade(key: str, value: Any, revision: Revision) -> tuple[Severity, str] | None:
    grades = table("value_grades")
    if key in grades["has_its_own_rule"] or (
        key in grades["any_positive_size"] and isinstance(value, int) and value > 0
    ):
        return None
    # An older list can lag behind its own generator, so a value that is right today may have worked there too.
    lags = revision.build.is_older and key in grades["fatal"] and base_revision().parameters[key].allows(value)
    if key in grades["fatal"] and not lags:
        return ERROR, grades["fatal"][key]
    return WARNING, "which is outside the values that the generator is tested with"


def _allowed(parameter: Parameter) -> str:
    parts = [
        f"{item['min']} to {item['max']}" if isinstance(item, dict) else item
        for item in parameter.values or ()
        if not isinstance(item, dict) or "min" in item
    ]
    return f"use {either(parts)}" if 0 < len(parts) <= 16 else "use a value from upstream's list of valid parameters"
