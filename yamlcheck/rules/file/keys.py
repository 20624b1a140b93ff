"""Keys that stand twice, mean nothing, or hold a value outside their set."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ...analysis.checked_file import CheckedFile, Use
from ...analysis.entries import is_internal, repeated_in, unknown_members
from ...findings import DELETE_ENTRY, EACH, ERROR, NOTE, WARNING, Defect, Severity, Spot, either, shown
from ...schema.keys import Scope, known_keys, retired_keys
from ...schema.library import SECTIONS
from ...schema.parameters import Parameter
from ...schema.revisions import Revision, base_revision
from ...schema.tables import table
from ...spelling import nearest
from ...yaml.values import RepeatedKeys, kind_of
from ..registry import rule

_SAYING_MORE = ("unloadable-value", "rejected-solution", "derivation-crash", "execution-policy")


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


def _unknown_entries(file: CheckedFile, is_wanted: Callable[[Scope, Any], bool]) -> Iterator[tuple[Scope, Any, Use]]:
    known = known_keys(file.revision, "problem_type")
    for key in file.logic.problem_type:
        if key not in known and not is_internal(key) and is_wanted("problem_type", key):
            yield "problem_type", key, Use(Spot(("ProblemType", key), on_key=True), ())
    known = known_keys(file.revision, "solution")
    for key, value in file.unusual:
        if key not in known and not is_internal(key) and is_wanted("solution", key):
            for use in file.uses(key, value):
                yield "solution", key, use._replace(at=use.at._replace(on_key=True))


def _is_assertion(scope: Scope, key: Any) -> bool:
    return scope == "solution" and isinstance(key, str) and (key.startswith("Assert") or key.endswith("Multiple"))


def _is_retired(scope: Scope, key: Any) -> bool:
    return key in retired_keys(scope) and not _is_assertion(scope, key)


def _is_stray(scope: Scope, key: Any) -> bool:
    return key not in retired_keys(scope) and not _is_assertion(scope, key)


def _did_you_mean(key: Any, names: Iterable[str], otherwise: str) -> str:
    name = nearest(str(key), names)
    return f"did you mean {name}?" if name else otherwise


@rule("unknown-assertion", ERROR)
def unknown_assertion(file: CheckedFile) -> Iterator[Defect]:
    """An unknown key starts with `Assert` or ends with `Multiple`.

    A build turns each such key into a test that the runtime makes, and stops if it knows no test of that name. The
    key is usually misspelt, or was left behind by a feature that upstream took back. A key that ends with
    `Multiple` and has the value 1 is only a warning, because a build skips it.

    Bad:  DepthU: 64 ⏎ AssertRowsDivisible: 4
    Good: DepthU: 64
    """
    for scope, key, use in _unknown_entries(file, _is_assertion):
        if use.solutions:
            help = _did_you_mean(key, known_keys(file.revision, scope), "remove it")
            unknown = f"{shown(key)} is no assertion that a build knows"
            # Upstream drops a multiple of 1 before it looks at the name.
            if key.endswith("Multiple") and file.value(use.solutions[0], key) == 1:
                yield use.defect(f"{unknown}; any value but 1 would stop the build", help, key=key, severity=WARNING)
            else:
                yield use.defect(f"{unknown}, so the build stops", help, key=key)


@rule("unknown-key", WARNING)
def unknown_key(file: CheckedFile) -> Iterator[Defect]:
    """A key is neither a parameter nor a value that a build derives.

    A build ignores the key. If it is a misspelt parameter, that parameter silently keeps its default. Each such key
    is reported once for a file.

    Bad:  PrefechLocalRead: 1
    Good: PrefetchLocalRead: 1
    """
    for scope, key, use in _unknown_entries(file, _is_stray):
        newer = "if it is a new parameter, pass --tensile-root" if file.revision.guessed else "remove it"
        help = _did_you_mean(key, known_keys(file.revision, scope), newer)
        yield use.defect(f"{shown(key)} is not a known key, so a build ignores it", help, key=str(key), once=True)
    for key, support in file.unusual:
        for name in unknown_members(support, file.revision) if key == "InternalSupportParams" else ():
            help = _did_you_mean(name, file.revision.support_defaults, "remove it")
            for use in file.uses(key, support):
                at = Spot((*use.at.path, name), on_key=True)
                yield use.defect(f"{shown(name)} is not a known member of {key}", help, at=at, key=str(name), once=True)
    for key in file.logic.document if isinstance(file.logic.document, dict) else ():
        if (
            key not in SECTIONS
            and key not in ("CUCount", "Library")
            and (name := nearest(str(key), [*SECTIONS, "CUCount"]))
        ):
            message = f"{shown(key)} is not a known section, so a build ignores it"
            yield Defect(message, Spot((key,), on_key=True), f"did you mean {name}?", str(key))


@rule("retired-key", NOTE)
def retired_key(file: CheckedFile) -> Iterator[Defect]:
    """A key belongs to a parameter that upstream has dropped.

    It has no effect any more, and may mislead whoever tunes the solution next. Each such key is reported once for a
    file.

    Bad:  DepthU: 64 ⏎ MaxVgprNumber: 256
    Good: DepthU: 64
    """
    for scope, key, use in _unknown_entries(file, _is_retired):
        successor = retired_keys(scope)[key]
        help = f"remove it; its place is taken by {successor}" if successor else "remove it"
        yield use.defect(f"{key} is retired and has no effect", help, key=key, once=True)


@rule("disallowed-value", ERROR)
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
        yield Defect(message, at, help, "ActivationType", severity=WARNING)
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
