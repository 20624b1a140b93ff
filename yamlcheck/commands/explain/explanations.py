"""What `yamlcheck explain` says about a rule, a reject or a key."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ...analysis.judge import CHECKOUT_REASONS
from ...derive import Reason, reasons
from ...derive.model.sources import DERIVED, OVERRIDDEN, for_operand
from ...findings import RuleInfo, UsageError, both, shown
from ...rules import RULES
from ...schema.keys import Scope, retired_keys
from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import Revision, latest_revision
from ...schema.tables import table
from ...spelling import nearest
from ...tuning.tuner import todays_tuner
from .keys import Key, description, keys_of, type_spellings, types_in_words, values_in_words
from .pages import rejects_by_subject

_SCOPES: dict[Scope, str] = {"solution": "a solution", "problem_type": "a ProblemType"}
_KERNELS = {"matrix": "with matrix instructions", "mac": "without matrix instructions"}
_OF_THE_CHECKOUT = (
    "You get this id only where the checkout's own code has judged the solution. The finding "
    "quotes what that code said, so read its message for the cause."
)
_OUTCOMES = {
    "rejected": "A build rejects a solution that breaks this constraint:",
    "crashed": "A build crashes or hangs on a solution that breaks this constraint:",
    "unconfirmed": "yamlcheck cannot tell whether a build accepts the solution:",
}


class Explanation(NamedTuple):
    title: str
    paragraphs: Sequence[str]
    facts: Sequence[tuple[str, str]] = ()  # a label and its text
    lists: Sequence[tuple[str, Sequence[str]]] = ()  # a heading and its lines


def explanations(name: str, revision_in_force: Callable[[], Revision]) -> list[Explanation]:
    """One name can be a key of both a solution and a ProblemType. Raises UsageError if it is nothing."""
    if name in CHECKOUT_REASONS:
        return [Explanation(f"{name} (from the checkout's own code)", [CHECKOUT_REASONS[name], _OF_THE_CHECKOUT])]
    if name in RULES:
        return [_rule(RULES[name].info)]
    if name in reasons():  # this loads every module of the derivation, and so fills DERIVED and OVERRIDDEN
        return [_reject(reasons()[name])]
    revision = revision_in_force()  # only now, since a checkout takes a moment to read
    keys = _keys(revision)
    if found := [_key(key, revision) for key in keys if key.name == name] or list(_other_keys(name, revision)):
        # The derivation does not tell two keys of one name apart, so its part is printed once.
        return [*(each._replace(lists=()) for each in found[:-1]), found[-1]]
    if any(key.name == name for key in _keys(latest_revision())):
        raise UsageError(f"{name} is newer than this revision of TensileLite; --revision latest explains it")
    others = [*CHECKOUT_REASONS, *revision.support_defaults, *table("descriptions")["section"], *todays_tuner().globals]
    best = nearest(name, [*RULES, *reasons(), *others, *(key.name for key in keys)], closeness=0.5)
    raise UsageError(f"no rule, reject or key is called {shown(name)}" + (f"; did you mean {best}?" if best else ""))


def _rule(info: RuleInfo) -> Explanation:
    examples = [("Bad", info.bad.splitlines()), ("Good", info.good.splitlines())]
    return Explanation(f"{info.id} ({info.severity})", [info.summary, *info.explanation.split("\n\n")], lists=examples)


def _generic(template: str) -> str:
    """A message or key with its blanks left in."""
    return template.replace("@", "A").replace("#", "0").replace("{", "<").replace("}", ">")


def _reject(reason: Reason) -> Explanation:
    since = reason.since
    is_for_both = "@" in reason.message + "".join(reason.keys)
    facts = [
        ("Message", _generic(reason.message)),
        ("Help", _generic(reason.help)),
        ("Depends on", ", ".join(map(_generic, reason.keys))),
        ("Operands", "This is written for A, and holds for B too." if is_for_both else ""),
        ("Added by", f"upstream's change {since}: {table('changes')[since]['summary']}" if since else ""),
    ]
    title = f"{reason.id} (outcome of the derivation: {reason.outcome})"
    return Explanation(title, [f"{_OUTCOMES[reason.outcome]} {reason.rule}"], facts)


def _keys(revision: Revision) -> list[Key]:
    keys = [key for scope in _SCOPES for key in keys_of(revision, scope).values()]
    unlisted = set().union(*DERIVED.values()).difference(key.name for key in keys)
    return [*keys, *(Key(name, "solution", Parameter(), False) for name in sorted(unlisted))]


def _other_keys(name: str, revision: Revision) -> Iterator[Explanation]:
    if name in revision.support_defaults:
        default = revision.support_defaults[name]
        facts = [("Type", types_in_words((type(default),))), ("Default", shown(default))]
        yield Explanation(f"{name} (member of InternalSupportParams)", [description("support", name)], facts)
    elif text := description("section", name):
        yield Explanation(f"{name} (section of a file)", [text])
    elif types := todays_tuner().globals.get(name):
        text = "It is a setting for a whole tuning run, and has no part in a logic file."
        yield Explanation(f"{name} (member of GlobalParameters)", [text], [("Type", types_in_words(types))])
    for scope, owner in _SCOPES.items():
        if name in retired_keys(scope):
            successor = retired_keys(scope)[name]
            text = "Upstream has dropped this key, so it has no effect."
            yield Explanation(f"{name} (retired key of {owner})", [text], [("Successor", successor or "")])


def _key(key: Key, revision: Revision) -> Explanation:
    name, row = key.name, key.parameter
    is_derived = any(name in table for table in DERIVED.values())
    kind = "parameter" if key.is_parameter else "derived key" if is_derived else "stored key"
    undescribed = "Only this checkout has it." if key.is_parameter else "Upstream's tools store it with the parameters."
    override = OVERRIDDEN.get(name)
    types = ", ".join(f"{number}\xa0{letters}\xa0({word})" for number, letters, word in type_spellings(revision))
    as_type = f"{'a list of data types' if name.endswith('List') else 'a data type'}, by number, letters or name"
    facts = [
        ("Type", as_type if key.names_types else types_in_words(row.types)),
        ("Values", types if key.names_types else values_in_words(row)),
        ("Default", "" if row.default is NO_DEFAULT else shown(row.default)),
        ("Adjusted", f"a build may change it to suit {both(list(override.keys))}" if override else ""),
    ]
    derived, as_a_word = _derived_from(name), re.compile(rf"\b{re.escape(name)}\b")
    readers = list(_readers(name, revision)) or ["None reads it directly."]
    lists = [
        ("How a build computes it", list(_origins(name))),
        ("What is derived from it", list(_results(name, derived))),
        ("Rules about it", [", ".join(id for id, rule in RULES.items() if as_a_word.search(rule.info.summary))]),
        ("Rejects that read it", readers),
        ("Further rejects that read a key derived from it", [_indirect_readers(name, derived, revision)]),
    ]
    return Explanation(f"{name} ({kind} of {_SCOPES[key.scope]})", [key.description or undescribed], facts, lists)


def _origins(name: str, term: str | None = None) -> Iterator[str]:
    """Its formula for each kind of kernel. With a term, only those that use it."""
    sources = {kernel: table[name] for kernel, table in DERIVED.items() if name in table}
    is_shared = len(sources) == len(_KERNELS) and len(set(sources.values())) == 1
    for kernel, source in list(sources.items())[: 1 if is_shared else None]:
        if source.keys and term in (None, *source.keys):
            how = f"= {source.formula}" if source.formula else f"comes from {both(list(source.keys))}"
            yield f"{name} {how}" + ("" if is_shared else f", {_KERNELS[kernel]}")


def _results(name: str, derived: list[str]) -> Iterator[str]:
    direct = {key: list(_origins(key, name)) for key in derived}
    yield from (line for lines in direct.values() for line in lines)
    if further := [key for key, lines in direct.items() if not lines]:
        yield f"These in turn feed into {both(further)}."
    if adjusted := sorted(key for key, source in OVERRIDDEN.items() if name in source.keys):
        yield f"To suit it, a build may choose or change {both(adjusted)}."


def _rejects_of(revision: Revision) -> list[Reason]:
    return [each for each in reasons().values() if each.since in {None, *revision.changes, *revision.unsure}]


def _readers(name: str, revision: Revision) -> Iterator[str]:
    readers = {reason for reason in _rejects_of(revision) if name in _keys_read(reason)}
    for subject, listed in rejects_by_subject().items():
        if ids := [reason.id for reason in listed if reason in readers]:
            yield f"{subject}: {', '.join(ids)}"


def _indirect_readers(name: str, derived: list[str], revision: Revision) -> str:
    counts = Counter(key for keys in map(_keys_read, _rejects_of(revision)) if name not in keys for key in keys)
    return ", ".join(f"{counts[key]}\xa0for\xa0{key}" for key in derived if counts[key])


@cache
def _keys_read(reason: Reason) -> frozenset[str]:
    """Those that it may blame, and those that its message shows."""
    named = [*reason.keys, *re.findall(r"\{([\w@#]+)\}", reason.message)]
    return frozenset(for_operand(key, name, side) for key in named for side, name in enumerate("AB"))


def _derived_from(key: str) -> list[str]:
    """The nearest first: those whose own source names the key, then those that come from these."""
    found = [key]
    for term in found:
        fresh = {name for table in DERIVED.values() for name in table if term in table[name].keys}
        found += sorted(fresh.difference(found))
    return found[1:]
