"""The values of a Python module's top-level names, worked out from its syntax tree. Nothing in it runs."""

import ast
import operator
from collections.abc import Callable
from typing import Any

MAX_ITEMS = 100_000
MAX_STEPS = 500_000
MAX_NUMBER = 2**64

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


class Unreadable(Exception):
    """The value is made by code."""


class StaticModule:
    """An attribute of a class goes by the name `Class.attribute`."""

    def __init__(self, module: ast.Module) -> None:
        self._assigned: dict[str, ast.expr] = {}
        self._steps = 0
        for statement in module.body:
            self._note(statement)

    def _note(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("OrderedDict" | "dict"), [], [])):
                self._assigned[name] = ast.Dict([], [])
            case ast.ClassDef(name=name):
                inner = StaticModule(ast.Module(statement.body, []))._assigned
                self._assigned.update({f"{name}.{attribute}": value for attribute, value in inner.items()})
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._assigned[name] = value
            case ast.Assign([ast.Subscript(ast.Name(name), key)], value):
                self._extend(name, ast.Dict([key], [value]))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "update"), [ast.Dict() as more], [])):
                self._extend(name, more)
            case ast.For() | ast.While() | ast.If() | ast.Expr() | ast.AugAssign():
                for name in _changed_names(statement):
                    self._assigned.pop(name, None)

    def _extend(self, name: str, more: ast.Dict) -> None:
        display = self._assigned.pop(name, None)
        if isinstance(display, ast.Dict):
            self._assigned[name] = ast.Dict([*display.keys, *more.keys], [*display.values, *more.values])

    def expression(self, name: str) -> ast.expr:
        if name not in self._assigned:
            raise Unreadable(name)
        return self._assigned[name]

    def entries(self, node: ast.expr) -> dict[str, ast.expr]:
        """A dict display's values, unevaluated, so that one made by code spoils no other."""
        if not isinstance(node, ast.Dict):
            raise Unreadable
        keys = [key.value if isinstance(key, ast.Constant) else None for key in node.keys]
        if not all(isinstance(key, str) for key in keys):
            raise Unreadable
        return dict(zip(map(str, keys), node.values, strict=True))

    def value(self, node: ast.expr) -> Any:
        try:
            return self._value(node, {})
        except (TypeError, ValueError, ArithmeticError, RecursionError):
            raise Unreadable from None

    def _value(self, node: ast.expr, bound: dict[str, Any]) -> Any:
        self._spend(1)
        match node:
            case ast.Constant(value=bool() | int() | float() | str() | None):
                return node.value
            case ast.Name(id=name):
                return bound[name] if name in bound else self._value(self.expression(name), {})
            case ast.List() | ast.Tuple() | ast.Set():
                return [self._value(item, bound) for item in node.elts]
            case ast.Dict():
                return {key: self._value(item, bound) for key, item in self.entries(node).items()}
            case ast.UnaryOp(op=ast.USub()):
                return -self._value(node.operand, bound)
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                return self._arithmetic(node.op, self._value(node.left, bound), self._value(node.right, bound))
            case ast.Call(func=ast.Name(id="list"), args=[only], keywords=[]):
                return list(self._value(only, bound))
            case ast.Call(func=ast.Name(id="IsaVersion"), keywords=[]):
                return [self._value(argument, bound) for argument in node.args]
            case ast.Call(func=ast.Name(id="range"), keywords=[]):
                numbers = range(*(self._value(argument, bound) for argument in node.args))
                return list(numbers) if self._spend(len(numbers)) else []
            case ast.ListComp(generators=[ast.comprehension(target=ast.Name(id=name), ifs=[]) as loop]):
                return [self._value(node.elt, {**bound, name: item}) for item in self._value(loop.iter, bound)]
        raise Unreadable

    def _arithmetic(self, operation: ast.operator, left: Any, right: Any) -> Any:
        joins_lists = isinstance(operation, ast.Add) and isinstance(left, list) and isinstance(right, list)
        if joins_lists:
            self._spend(len(left) + len(right))
        elif not all(isinstance(side, int | float) and abs(side) < MAX_NUMBER for side in (left, right)):
            raise Unreadable
        return _ARITHMETIC[type(operation)](left, right)

    def _spend(self, steps: int) -> int:
        if steps > MAX_ITEMS or self._steps + steps > MAX_STEPS:
            raise Unreadable
        self._steps += steps
        return steps


def _changed_names(statement: ast.stmt) -> set[str]:
    """Names whose literal no longer tells the whole truth after this statement."""
    changed = set()
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(value=ast.Name(id=name), attr="append" | "extend" | "insert" | "update" | "add"):
                changed.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                changed.add(name)
    return changed
