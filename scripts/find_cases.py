"""Searches for edits of the fixtures that kill the mutants which no recorded case kills, and records them too.

Trying each edit on each mutant would take days. So the passes are rewritten, in this process, to compute beside each
statement what its mutants would, and only the mutants that come to something else are then run in earnest.
It needs the plain build, and a system with `setitimer`. It mutates only inside functions, and it leaves out the bank
searches, which are too slow to watch and have tests of their own.
"""

import argparse
import ast
import inspect
import json
import signal
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import compress
from random import Random
from types import CodeType, FunctionType

import random_edits
from mutations import PACKAGE, Mutant, mutants
from random_edits import Case

from tests.derive import records
from tests.derive.kernels import edited_kernel
from yamlcheck.derive.model.places import PLACES, WHOLE
from yamlcheck.derive.registers import register_budget
from yamlcheck.schema.revisions import BASE

LONGEST_RUN = 0.5  # seconds of CPU. A mutated loop may never end.
FREE_TRIES = 8  # after so many runs without effect, a mutant is run ever more rarely
MOST_VISITS = 8  # at which a statement is watched in one run
FIELDS = {at: [name for where, name in PLACES.values() if where == at] for at, _ in PLACES.values()}


def _too_slow(*_: object) -> None:
    raise TimeoutError


def _attempt(action: Callable[[], object]) -> object:
    try:
        return action()
    except TimeoutError:
        raise
    except Exception as error:
        return type(error)


def _inner(mutant: Mutant, kind: type) -> ast.AST:
    return [node for node in (*mutant.parents, mutant.old) if isinstance(node, kind)][-1]


def _function(mutant: Mutant) -> FunctionType:
    owner = import_module(".".join(mutant.path.relative_to(PACKAGE.parents[1]).with_suffix("").parts))
    for node in mutant.parents[1 : mutant.parents.index(_definition(mutant)) + 1]:
        owner = getattr(owner, node.name)
    return inspect.unwrap(getattr(owner, "fget", owner))


def _definition(mutant: Mutant) -> ast.FunctionDef | None:
    return next((node for node in mutant.parents if isinstance(node, ast.FunctionDef)), None)


def _code(definition: ast.AST) -> CodeType:
    module = compile(ast.Module([definition], []), "mutated", "exec")
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def _effect(statement: ast.AST) -> str:
    """An expression for what a statement is about to do."""
    match statement:
        case ast.If(test=test) | ast.While(test=test):
            return f"bool(({ast.unparse(test)}))"
        case ast.For(iter=items):
            return f"list(({ast.unparse(items)}))"
        case ast.AugAssign():
            return ast.unparse(ast.BinOp(statement.target, statement.op, statement.value))
        case ast.Raise(exc=ast.Call() as call) | ast.Expr(value=ast.Call() as call):
            return ast.unparse(ast.List([*call.args, *(keyword.value for keyword in call.keywords)]))
        case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.Return(value=value) if value:
            return ast.unparse(value)
    return "None"


def _mutated_effect(mutant: Mutant) -> str:
    statement = _inner(mutant, ast.stmt)
    if isinstance(mutant.new, ast.Pass):
        return ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else "..."
    with mutant.applied():
        effect = _effect(mutant.new if statement is mutant.old else statement)
    return "..." if effect == _effect(statement) else effect


def _quick_result(case: Case) -> object:
    """Ten times as fast as `records.result`, and equal only where that is."""
    kernel = edited_kernel(**case)
    deriver = kernel.deriver()
    derived = deriver.derive(kernel.solution, kernel.custom)
    if derived.failure:
        return derived.failure
    s, budget = derived.state.typed, None if derived.hand_written else register_budget(derived.state, deriver)
    owners = [(s if at == WHOLE else s.tensors[at], names) for at, names in FIELDS.items()]
    values = [getattr(owner, name, None) for owner, names in owners for name in names]
    return [s.others, values, list(map(type, values)), budget and (budget.needed, budget.limit)]


def _install(function: FunctionType, code: CodeType) -> None:
    function.__code__ = code
    for value in function.__globals__.values():
        if hasattr(value, "cache_clear") and value.__module__ == function.__module__:
            value.cache_clear()


class Search:
    def __init__(self, every: Iterable[Mutant], seed: int) -> None:
        signal.signal(signal.SIGVTALRM, _too_slow)
        self.random = Random(seed)
        self.mutants = [mutant for mutant in every if _definition(mutant) and not _function(mutant).__closure__]
        self.alive = set(range(len(self.mutants)))
        self.functions = [_function(mutant) for mutant in self.mutants]
        self.effects = [_mutated_effect(mutant) for mutant in self.mutants]
        self.codes: dict[int, CodeType] = {}
        self.tries: Counter[int] = Counter()
        self.kept: list[Case] = []
        self.leads: dict[int, list[Case]] = defaultdict(list)  # by mutant: cases that get to it
        self.is_watching = False
        for function in self.functions:
            function.__globals__["search"] = self

    def watch(self, effect: Callable[[], object], mutated: dict[int, Callable[[], object]]) -> None:
        """Called before each statement that has living mutants."""
        self.visits[id(effect.__code__)] += 1
        if self.visits[id(effect.__code__)] > MOST_VISITS:
            return
        self.is_watching = False
        self.reached.update(mutated)
        right = _attempt(effect)
        for number, wrong in mutated.items():
            if number not in self.differing and _attempt(lambda: wrong() == right) is not True:  # noqa: B023
                self.differing.add(number)
        self.is_watching = True

    def rewrite(self) -> None:
        """Puts a watch before those statements, and takes the others away."""
        watched = defaultdict(list)
        for number in self.alive:
            watched[_inner(self.mutants[number], ast.stmt)].append(f"{number}: lambda: ({self.effects[number]})")

        def copied(node: object) -> object:
            if isinstance(node, list):
                return [each for item in node for each in (*watch_before(item), copied(item))]
            if isinstance(node, ast.stmt | ast.excepthandler | ast.match_case):
                return ast.copy_location(type(node)(**{k: copied(v) for k, v in ast.iter_fields(node)}), node)
            return node

        def watch_before(node: ast.AST) -> list[ast.stmt]:
            if node not in watched:
                return []
            call = f"search.watch(lambda: ({_effect(node)}), {{{', '.join(watched[node])}}})"
            return ast.parse(f"if search.is_watching: {call}").body

        for function, mutant in dict(zip(self.functions, self.mutants, strict=True)).items():
            _install(function, _code(copied(_definition(mutant))))

    def run(self, case: Case, describe: Callable[[Case], object] = _quick_result) -> object:
        """The result of an exception is its type."""
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST_RUN)
            return describe(case)
        except Exception as error:
            return type(error)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    @contextmanager
    def planted(self, number: int) -> Iterator[None]:
        mutant, function = self.mutants[number], self.functions[number]
        if number not in self.codes:
            with mutant.applied():
                self.codes[number] = _code(_definition(mutant))
        sound = function.__code__
        _install(function, self.codes[number])
        yield
        _install(function, sound)

    def killed(self, case: Case, numbers: Iterable[int], describe: Callable = _quick_result) -> Iterator[bool]:
        right = self.run(case, describe)
        for number in numbers:
            with self.planted(number):
                wrong = self.run(case, describe)
            yield not isinstance(right, type) and _attempt(lambda: wrong == right) is not True  # noqa: B023

    def victims(self, case: Case, numbers: Collection[int]) -> set[int]:
        suspects = [*compress(numbers, self.killed(case, numbers))]
        return {*compress(suspects, self.killed(case, suspects, records.result))}

    def offer(self, case: Case, is_recorded: bool = False) -> object:
        """Keeps the case if it kills a mutant. Gives its result."""
        self.visits, self.reached, self.differing, self.is_watching = Counter(), set(), set(), True
        result = self.run(case)
        self.is_watching = False
        if isinstance(result, type) and result is not TimeoutError:
            print(f"a fault of ours, {result.__name__}: {json.dumps(case)}")
        differing = self.differing & self.alive
        # What comes before a reject seldom shows in it, so a rejected case is tried less often.
        luck = 0 if is_recorded else self.random.random() / FREE_TRIES * (1 if isinstance(result, list) else 5)
        killed = self.victims(case, [number for number in differing if self.tries[number] * luck < 1])
        self.tries.update(differing)
        if killed and not is_recorded:
            case = self.shrunk(case, killed)
            killed |= self.victims(case, differing - killed)
        if killed:
            self.alive -= killed
            self.kept.append(case)
        for number in self.reached & self.alive:
            if killed or not self.leads[number] or (number in differing and self.tries[number] < 50):
                self.leads[number].append(case)
        return result

    def shrunk(self, case: Case, killed: set[int]) -> Case:
        for edit in random_edits.edits_of(case):
            if all(self.killed(smaller := random_edits.without(case, *edit), killed)):
                case = smaller
        return case

    def explore(self) -> None:
        """Edits cases that get to living mutants, in the keys that those read."""
        self.rewrite()
        random, targets = self.random, sorted(number for number in self.alive if self.leads[number])
        weights = [len(self.leads[number]) ** -0.5 for number in targets]
        for number in random.choices(targets, weights, k=2000) if targets else ():
            near = _inner(self.mutants[number], random.choice([ast.stmt, ast.FunctionDef]))
            names = [node.attr for node in ast.walk(near) if isinstance(node, ast.Attribute)]
            case = random.choice(self.leads[number])
            for _ in range(random.choice([1, 1, 2, 3])):
                case = random_edits.edited(case, random, names, random.choice(self.kept))
            if (case := self.mended(case)) and number in self.reached and random.random() < 0.2:
                self.leads[number].append(case)

    def mended(self, case: Case) -> Case | None:
        """Offers the case, and while it is rejected, edits of the keys to blame. Gives the one that is accepted."""
        for _ in range(3):
            result = random_edits.is_fit(case) and self.offer(case)
            if isinstance(result, list):
                return case
            blamed = [culprit.key for culprit in getattr(result, "culprits", ())[:3]]
            case = random_edits.edited(case, self.random, blamed)
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="under yamlcheck/derive, such as 'lds/*.py'")
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--seed", type=int, default=Random().randrange(10**6))
    options = parser.parse_args()
    recorded = [case for path in records.files() for case, _ in records.read(path)]
    for case in recorded:
        records.unlisted(case)  # is cached, and must not come from a mutant
    search = Search((mutant for mutant in mutants(options.files) if "banks" not in mutant.path.name), options.seed)
    if not search.alive:
        parser.error("these files have nothing to mutate")
    for at, case in enumerate(recorded):
        if at % 200 == 0:
            search.rewrite()
        search.offer(case, is_recorded=True)
    for path in records.FOLDER.parent.glob("*/rejects.json"):  # these lead into new passes
        for case in json.loads(path.read_text("utf-8")).values():
            if random_edits.is_fit(case := {"revision": BASE, **case}):
                search.offer(case)
    end = time.monotonic() + 60 * options.minutes
    while search.alive and time.monotonic() < end:
        search.explore()
    records.write(recorded + search.kept)
    for number in sorted(search.alive):
        print(f"alive: {search.mutants[number]}")
    print(f"{len(search.mutants) - len(search.alive)} of {len(search.mutants)} mutants are killed by recorded cases")


if __name__ == "__main__":
    main()
