"""What the readers of a config's sections share: the versions in force, and the defects found so far."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from ..findings import ERROR, NOTE, Defect, Severity, Spot, shown
from ..logic.kernels import KernelFolder
from ..rules import signed
from ..rules.file.types import type_clash
from ..schema.revisions import Revision
from ..spelling import nearest
from ..yaml.errors import ReadError
from .nodes import Node
from .tuner import Tuner

T = TypeVar("T")

_nearest = lru_cache(maxsize=1024)(nearest)  # aliases repeat a misspelt name


def name_help(name: object, names: Iterable[str], otherwise: str = "remove it") -> str:
    best = _nearest(str(name), tuple(names))
    return f"did you mean {best}?" if best else otherwise


class Reading:
    def __init__(self, tuner: Tuner, revision: Revision, kernels: KernelFolder | None) -> None:
        self.tuner = tuner
        self.revision = revision
        self.kernels = kernels
        self.defects: dict[Defect, Node] = {}  # what an alias repeats is found again, and kept once
        self.excuses: Counter[str] = Counter()  # why the checkout's code has no verdict on candidates
        self.stops = 0  # errors so far, other than types
        self._read: dict[object, tuple[Any, int]] = {}
        self.entries = 0  # of groups, so far
        self.parameter_names = revision.build.listed_parameters or frozenset(revision.parameters)

    def once(self, node: Node | None, purpose: object, read: Callable[[], T]) -> T:
        """Reads a list only once for one purpose, however many aliases it has."""
        if node is None or not node.items:
            return read()
        key, before = (id(node.items), purpose), self.stops
        if key not in self._read:
            self._read[key] = read(), self.stops - before
        result: T = self._read[key][0]
        self.stops = before + self._read[key][1]
        return result

    def beyond_limit(self, node: Node, message: str) -> ReadError:
        return ReadError("limit-exceeded", message, Spot(line=node.line))

    def report(
        self,
        rule: str,
        node: Node,
        message: str,
        help: str = "",
        *,
        key: object = None,
        other: tuple[Node, str] | None = None,
        severity: Severity = ERROR,
        **more: Any,
    ) -> None:
        """The severity is the rule's own unless a milder one is given. `other` is a related node and its label."""
        related = (other[0].spot._replace(label=other[1]),) if other else ()
        more.setdefault("subject", "" if isinstance(node.value, dict) or node.spot.on_key else shown(node.value))
        name = None if key is None else shown(key)
        defect = signed(rule, Defect(message, node.spot, help, name, related=related, severity=severity, **more))
        self.defects[defect] = node
        self.stops += defect.severity == ERROR and rule != "wrong-type"

    def list_of(self, node: Node | None, what: str) -> list[Node]:
        if node and not isinstance(node.value, list):
            message = f"{what} must be a list, not {_described(node.value)}"
            help = "start each item with `- `" if isinstance(node.value, dict) else f"write [{shown(node.value)}]"
            self.report("config-structure", node, message, help, key=what)
        return node.items if node else []

    def mapping(self, node: Node | None, what: str) -> Mapping[Any, tuple[Node, Node]]:
        if node and not isinstance(node.value, dict):
            self.report("config-structure", node, f"{what} must be a mapping, not {_described(node.value)}")
        for key, value in node.entries if node else ():
            later_key, later = node.fields[key.value] if node else (key, value)
            if later_key is not key:
                same = repr(value.value) == repr(later.value)
                self.replaced(key, later_key, severity=NOTE if same else ERROR)
        return node.fields if node else {}

    def replaced(self, key: Node, later: Node, severity: Severity = ERROR) -> None:
        message = f"{shown(key.value)} is given twice, and the tuner keeps only the one in line {later.line}"
        help, other = "merge the two, or remove one", (later, "this one counts")
        self.report("config-repeated", key, message, help, key=key.value, other=other, severity=severity)

    def ignored(self, fields: Mapping[Any, tuple[Node, Node]], known: Collection[str], what: str) -> None:
        for name, (key, _) in fields.items():
            if name not in known:
                message = f"{shown(name)} is no {what}, so the tuner ignores it"
                self.report("config-ignored", key, message, name_help(name, known), key=name)

    def check_type(self, key: str, node: Node, expected: tuple[type, ...], scope: str = "") -> bool:
        """Whether the tuner takes the value's type. With a scope, a mismatch also goes into the table of those."""
        if not expected or not self.tuner.checks_types or type(node.value) in expected:
            return True
        message, help, fix, clash = type_clash(scope, key, node.value, expected)
        row = clash if scope else None
        self.report("wrong-type", node, f"{message}; it stops the tuner", help, key=key, clash=row, fix=fix)
        return False


def _described(value: object) -> str:
    return "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else shown(value)
