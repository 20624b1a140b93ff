"""Every one-line mutation of the derivation, and whether it lies in behaviour that is newer than July 2026."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "yamlcheck" / "derive"
SUBJECTS = ("tiles", "compute", "work", "loads", "lds", "tdm", "subtile", "loop", "stores")
DERIVATION = (*(f"{subject}/*.py" for subject in SUBJECTS), "pipeline.py")
WORDING = ("Reject", "Crash", "Unknown", "derives", "overrides")  # these calls decide no verdict and no value

OPERATORS = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.FloorDiv, ast.Add),
    ast.FloorDiv: (ast.Mult,),
    ast.Div: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.Pow: (ast.Mult,),
}
PAIRS = (("min", "max"), ("any", "all"), ("since", "until"), ("a", "b"), ("mxsa", "mxsb"))
TWINS = {one: other for pair in PAIRS for one, other in (pair, pair[::-1])}


@dataclass(eq=False)
class Mutant:
    path: Path
    parents: tuple[ast.AST, ...]  # from the module down
    old: ast.AST
    new: ast.AST
    is_newer: bool

    def __str__(self) -> str:
        old, new = (ast.unparse(node).splitlines()[0] for node in (self.old, self.new))
        return f"{self.path.relative_to(PACKAGE)}:{self.old.lineno}: {old}  ->  {new}"

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Changes the syntax tree for a while."""
        parent = self.parents[-1]
        fields = dict(ast.iter_fields(parent))
        for name, value in fields.items():
            if isinstance(value, list):
                setattr(parent, name, [self.new if item is self.old else item for item in value])
            elif value is self.old:
                setattr(parent, name, self.new)
        try:
            yield
        finally:
            vars(parent).update(fields)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    return type(node)(**dict(ast.iter_fields(node)) | fields)


def _called(node: ast.AST) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _other_operators(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Compare):
        for at, op in enumerate(node.ops):
            yield from (_with(node, ops=[*node.ops[:at], new(), *node.ops[at + 1 :]]) for new in OPERATORS[type(op)])
    elif isinstance(node, ast.BoolOp | ast.BinOp | ast.AugAssign):
        yield from (_with(node, op=new()) for new in OPERATORS.get(type(node.op), ()))


def _other_values(node: ast.AST, limits: set[str]) -> list[ast.AST]:
    match node:
        case ast.Constant(value=bool(value)):
            return [ast.Constant(not value)]
        case ast.Constant(value=int(value) | float(value)):
            return [ast.Constant(other) for other in (value + 1, value - 1 if value < 3 else value * 2)]
        case ast.Name(id=name, ctx=ast.Load()) if name in limits:
            return [ast.BinOp(node, ast.Add(), ast.Constant(1)), ast.BinOp(node, ast.Mult(), ast.Constant(2))]
        case ast.Call(func=ast.Name(id=name)) if name in TWINS:
            return [_with(node, func=ast.Name(TWINS[name], ast.Load()))]
        case ast.Attribute(attr=name) if name in TWINS:
            return [_with(node, attr=TWINS[name])]
    return []


def _with_less(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.BoolOp(values=[left, right]) | ast.BinOp(left=left, right=right):
            return [left, right]
        case ast.BoolOp(values=items):
            return [_with(node, values=[item for item in items if item is not gone]) for gone in items]
        case ast.Tuple(elts=items, ctx=ast.Load()) | ast.List(elts=items, ctx=ast.Load()) if len(items) > 1:
            return [_with(node, elts=[item for item in items if item is not gone]) for gone in items]
        case ast.UnaryOp(operand=operand):
            return [operand]
        case ast.Call(func=ast.Name(id="min" | "max" | "round_up"), args=[first, second]):
            return [each for each in (first, second) if not isinstance(each, ast.Starred)]
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript(), *_]) | ast.Expr(value=ast.Call()):
            return [ast.Pass()]
        case ast.AugAssign() | ast.Raise() | ast.Return() | ast.Continue() | ast.Break():
            return [ast.Pass()]
    return []


def _replacements(node: ast.AST, parent: ast.AST, limits: set[str]) -> list[ast.AST]:
    found = [*_other_operators(node), *_other_values(node, limits), *_with_less(node)]
    if isinstance(parent, ast.If | ast.IfExp) and node is parent.test:
        found += [ast.Constant(True), ast.Constant(False)]
    return [ast.fix_missing_locations(ast.copy_location(new, new if hasattr(new, "lineno") else node)) for new in found]


def _needs_change(test: ast.AST, to_be: bool) -> bool:
    """Whether a condition can be true, or false, only in a revision with some change."""
    match test:
        case ast.UnaryOp(op=ast.Not()):
            return _needs_change(test.operand, not to_be)
        case ast.BoolOp():
            is_each_needed = isinstance(test.op, ast.And) == to_be
            return (any if is_each_needed else all)(_needs_change(value, to_be) for value in test.values)
    return to_be and _called(test) == "s.has"


def _guarded(node: ast.AST) -> list[ast.AST]:
    """The children that run only with some change."""
    found = []
    if _called(node) in ("since", "s.has") or (isinstance(node, ast.BoolOp) and _needs_change(node, True)):
        return list(ast.iter_child_nodes(node))
    if isinstance(node, ast.If | ast.IfExp):
        for branch, to_be in ((node.body, True), (node.orelse, False)):
            if _needs_change(node.test, to_be):
                found += branch if isinstance(branch, list) else [branch]
    for at, step in enumerate(node.body if isinstance(node, ast.FunctionDef) else ()):
        if isinstance(step, ast.If) and _needs_change(step.test, False) and isinstance(step.body[-1], ast.Return):
            found += node.body[at + 1 :]
    return found


def _walk(node: ast.AST, parents: tuple[ast.AST, ...], is_newer: bool) -> Iterator[tuple[ast.AST, tuple, bool]]:
    if _called(getattr(node, "value", node)) in WORDING:
        return
    yield node, parents, is_newer or _needs_change(node, True) or _called(node) == "since"
    guarded = _guarded(node)
    unrun = [getattr(node, "annotation", None), getattr(node, "returns", None), *getattr(node, "decorator_list", ())]
    for child in ast.iter_child_nodes(node):
        if child not in unrun:
            yield from _walk(child, (*parents, node), is_newer or child in guarded)


def _name(definition: ast.AST) -> str:
    return definition.target.id if isinstance(definition, ast.AnnAssign) else getattr(definition, "name", "")


def _used_in_july(trees: dict[Path, ast.Module]) -> set[str]:
    """The functions and constants that the deriver leads to without any change, by their bare names."""
    uses: dict[str, set[str]] = {}
    for definition in (definition for tree in trees.values() for definition in tree.body):
        nodes = [node for node, _, is_newer in _walk(definition, (), False) if not is_newer]
        uses.setdefault(_name(definition), set()).update(getattr(n, "id", "") or getattr(n, "attr", "") for n in nodes)
    reached = {"Deriver", "register_budget"}
    while more := {used for name in reached for used in uses.get(name, ())} - reached:
        reached |= more
    return reached


def mutants(patterns: list[str] | tuple[str, ...]) -> Iterator[Mutant]:
    """`patterns` name files under yamlcheck/derive."""
    trees = {path: ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py") if path.name != "steps.py"}
    july = _used_in_july(trees)
    constants = [node for tree in trees.values() for node in tree.body if isinstance(node, ast.AnnAssign)]
    limits = {_name(node) for node in constants if ast.unparse(node).split(" = ")[-1][0].isdigit()}
    for path in sorted({path for pattern in patterns for path in PACKAGE.glob(pattern)}):
        for definition in filter(_name, trees[path].body):
            for node, parents, is_newer in _walk(definition, (trees[path],), _name(definition) not in july):
                for new in _replacements(node, parents[-1], limits):
                    yield Mutant(path, parents, node, new, is_newer)
