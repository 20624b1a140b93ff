"""The keys of a solution or a ProblemType, with all that one revision's tables say about each."""

from functools import cache
from typing import Any, Literal, NamedTuple

from ...schema.data_types import DATA_TYPES
from ...schema.keys import Scope, known_keys
from ...schema.parameters import NO_DEFAULT, Parameter
from ...schema.revisions import Revision
from ...schema.tables import table

Topic = Literal["solution", "problem_type", "support", "section"]
# A build replaces this ProblemType default by another key's value, so it is not worth showing.
_FALLS_BACK = 0
# What a build reads as a list, although no table says so.
_LISTS = ("MatrixInstruction", "MIBlock", "MIWaveGroup", "MIWaveTile")


class Key(NamedTuple):
    name: str
    scope: Scope
    parameter: Parameter
    is_parameter: bool  # or else tools store it beside the parameters

    @property
    def description(self) -> str:
        return description(self.scope, self.name)

    @property
    def names_types(self) -> bool:
        """Whether it holds a data type, or a list of them."""
        return self.scope == "problem_type" and ("DataType" in self.name or self.name == "F32XdlMathOp")


def keys_of(revision: Revision, scope: Scope) -> dict[str, Key]:
    parameters = revision.parameters if scope == "solution" else revision.problem_parameters
    # A checkout's other keys are only names that its code uses, of either scope.
    stored = known_keys(revision.but(revision.name, other_keys=()), scope)
    keys = [Key(name, scope, parameters.get(name, Parameter()), name in parameters) for name in sorted(stored)]
    return {key.name: key._replace(parameter=_completed(key, revision)) for key in keys}


def _completed(key: Key, revision: Revision) -> Parameter:
    row, grades = key.parameter, table("value_grades")
    if key.scope == "solution":
        is_list = key.name in _LISTS or isinstance(row.default, list) or key.name == "ISA"
        return row._replace(types=(list,)) if is_list and not row.types else row
    if key.names_types:
        return row._replace(default=NO_DEFAULT) if row.default == _FALLS_BACK else row
    if key.name == "ActivationType":
        return Parameter((str,), grades["activation_types"], "none")
    if key.name in grades["problem_type"]:
        return row._replace(values=[*grades["problem_type"][key.name], *revision.newer_values(key.name)])
    return row._replace(values=table("tuner")["problem_values"].get(key.name)) if row.types == (str,) else row


def type_spellings(revision: Revision) -> list[tuple[int, str, str]]:
    """The number, letters and name of each data type, as this revision's build numbers them."""
    names: dict[str, Any] = {kind.letters: kind.name for kind in DATA_TYPES}
    letters = revision.build.type_letters or names
    return [(number, each, names.get(each, each)) for number, each in enumerate(letters)]


def description(topic: Topic, key: str) -> str:
    """One sentence on what a key means. Empty if it has none, as when only a checkout knows the key."""
    return _descriptions(topic).get(key, "")


@cache
def _descriptions(topic: Topic) -> dict[str, str]:
    """In `descriptions.json`, `@` stands for a tensor and `#` for a side, 0 or 1."""
    written: dict[str, str] = table("descriptions")[topic]
    meanings = {"@": table("descriptions")["tensors"], "#": {"0": "M", "1": "N"}}
    twins = {
        key.replace(mark, suffix): text.replace(mark, meaning)
        for key, text in written.items()
        for mark in meanings
        if mark in key
        for suffix, meaning in meanings[mark].items()
    }
    return twins | written
