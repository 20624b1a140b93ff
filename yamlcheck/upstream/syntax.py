"""Python source reduced to what it does: no comments, layout, annotations, messages or local names."""

import ast
import hashlib
import re
import warnings
from collections.abc import Iterator
from typing import Any

LOCAL = "$"  # what the name of a local variable starts with afterwards
OTHER_STATEMENTS = "<top level>"

_MESSAGE = "<message>"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SCOPES = (*_FUNCTIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PRINTING = ("print", "print1", "print2", "printWarning")
_STOPPING = ("reject", "printExit")
# Fields that say nothing about behaviour. Some exist only in some versions of Python.
_IGNORED_FIELDS = frozenset(("ctx", "kind", "type_comment", "type_params", "annotation", "returns"))


def parse(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def normalised(source: str) -> ast.Module | None:
    """None for text that Python cannot parse."""
    module = parse(source)
    try:
        return module and _Normaliser(module).visit(module)
    except RecursionError:
        return None


def definitions(module: ast.Module) -> dict[str, list[ast.stmt]]:
    """Each function with all that is nested in it, each method, and each constant of a module or class."""
    grouped: dict[str, list[ast.stmt]] = {}
    for name, statement in _named(module.body, ""):
        grouped.setdefault(name, []).append(statement)
    return grouped


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def differing(ours: dict[str, str], theirs: dict[str, str]) -> list[str]:
    """The names that only one of two sets of fingerprints has, or that differ."""
    return [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]


def fingerprints(module: ast.Module) -> dict[str, str]:
    return {name: short_hash(dump(statements)) for name, statements in definitions(module).items()}


def _named(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, ast.stmt]]:
    for statement in body:
        match statement:
            case ast.ClassDef(name=name):
                yield from _named(statement.body, f"{prefix}{name}.")
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.Assign([ast.Name(name)]):
                yield prefix + name, statement
            case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant(str(key)))]):
                yield f"{prefix}{name}.{key}", statement
            case _:
                yield prefix + OTHER_STATEMENTS, statement


def dump(node: Any) -> str:
    """`ast.dump` changes with the version of Python; this does not."""
    if isinstance(node, list):
        return f"[{','.join(map(dump, node))}]"
    if isinstance(node, ast.Constant):
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [dump(getattr(node, field, None)) for field in node._fields if field not in _IGNORED_FIELDS]
    return f"{type(node).__name__}({','.join(fields)})"


def _bound_names(scope: ast.AST) -> list[str]:
    """In the order in which they first appear."""
    names: dict[str, None] = {}
    outer: list[str] = []
    pending = list(ast.iter_child_nodes(scope))[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names[node.id] = None
            continue
        if isinstance(node, ast.arg):
            names[node.arg] = None
        elif isinstance(node, (*_FUNCTIONS, ast.ExceptHandler)) and node.name:
            names[node.name] = None
        elif isinstance(node, ast.Global | ast.Nonlocal):
            outer += node.names
        if not isinstance(node, _SCOPES):
            pending += list(ast.iter_child_nodes(node))[::-1]
    return [name for name in names if name not in outer]


def _is_message(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value == _MESSAGE


def _template(text: str, values: list[ast.expr]) -> ast.expr:
    """One form for a key that is put together, whether by `%` or by an f-string."""
    if re.search(r"\s", text):
        return ast.Constant(_MESSAGE)
    return ast.JoinedStr([ast.Constant(text), *values]) if values else ast.Constant(text)


class _Normaliser(ast.NodeTransformer):
    def __init__(self, module: ast.Module) -> None:
        imports = (node for node in module.body if isinstance(node, ast.ImportFrom))
        self._names = {alias.asname: alias.name for node in imports for alias in node.names if alias.asname}
        self._depth = 0

    def _scope(self, node: Any) -> Any:
        outer = self._names
        if isinstance(node, _FUNCTIONS):
            node.name = outer.get(node.name, node.name)
        self._depth += 1
        self._names = outer | {name: f"{LOCAL}{self._depth}.{at}" for at, name in enumerate(_bound_names(node))}
        self.generic_visit(node)
        self._names = outer
        self._depth -= 1
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_Lambda = _scope
    visit_ListComp = visit_SetComp = visit_DictComp = visit_GeneratorExp = _scope

    def _nothing(self, node: Any) -> None:
        return None

    visit_Import = visit_ImportFrom = visit_Pass = visit_Global = visit_Nonlocal = _nothing

    def visit_Name(self, node: ast.Name) -> ast.Name:
        node.id = self._names.get(node.id, node.id)
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(self._names[node.arg])

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        node.name = node.name and self._names.get(node.name)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and self.generic_visit(ast.copy_location(ast.Assign([node.target], node.value), node))

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        match node.value:
            case ast.Constant():
                return None
            case ast.Call(ast.Name(name)) if name in _PRINTING:
                return None
        return self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.msg = None
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        node.exc = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Name(name) if name in _STOPPING:
                node.args, node.keywords = [], []
            case ast.Attribute(text, "format") if _is_message(text):
                return text
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Text that is compared is no mere message."""
        node.left = self.visit(node.left)
        node.comparators = [item if isinstance(item, ast.Constant) else self.visit(item) for item in node.comparators]
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return _template(node.value, []) if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        text = "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)
        return _template(text, [self.visit(part.value) for part in node.values if isinstance(part, ast.FormattedValue)])

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if _is_message(node.left) or _is_message(node.right):
            return ast.Constant(_MESSAGE)
        match node:
            case ast.BinOp(ast.Constant(str(text)), ast.Mod(), values):
                return _template(
                    re.sub("%[sdu]", "{}", text), values.elts if isinstance(values, ast.Tuple) else [values]
                )
        return node
