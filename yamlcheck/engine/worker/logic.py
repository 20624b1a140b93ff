"""Loads solutions as create-library does, but each in a file of its own, so that none affects another."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import msgpack

from .checkout import Checkout
from .gaps import Questions
from .observer import Attempt, Finished, Observer
from .toolchain import Toolchain

_unpack = partial(msgpack.unpackb, strict_map_key=False, unicode_errors="surrogatepass")


class LogicLoader:
    def __init__(self, checkout: Checkout, toolchain: Toolchain, observer: Observer) -> None:
        self._toolchain = toolchain
        self._observer = observer
        self._construct: Callable[[Any], Any] | None = None
        if checkout.loader:
            self._parse = checkout.bound(checkout.loader.parseLibraryLogicData, given=2)
        else:
            self._construct = checkout.bound(checkout.solution_class, raiseProblemTypeOnTypeMismatch=False)
        self._kinds_built: set[tuple[Any, ...]] = set()
        library = checkout.find("MasterSolutionLibrary")
        if hasattr(library, "FromOriginalState"):
            library.FromOriginalState = self._once_for_each_kind(library.FromOriginalState)

    def _once_for_each_kind(self, build: Callable[..., Any]) -> Callable[..., Any]:
        """Building the library takes as long as deriving. It stumbles over keys, types and assertions, not sizes."""

        def building(*arguments: Any, **named: Any) -> Any:
            if _kind_of(self._observer.attempt.state) in self._kinds_built:
                raise Finished
            return build(*arguments, **named)

        return building

    def load(self, frame: bytes, target: str, solutions: list[bytes]) -> Iterator[dict[str, Any]]:
        """`frame` is a file without its solutions. Of each state, only what the file does not already say is sent."""
        for attempt, written in self.attempts(frame, target, solutions):
            yield attempt.verdict(written)

    def attempts(self, frame: bytes, target: str, solutions: list[bytes]) -> Iterator[tuple[Attempt, dict[Any, Any]]]:
        """Each with what the file writes for the solution. A solution of nil stands for a file with none."""
        document = _unpack(frame)
        pristine = pickle.dumps(document)  # the loader changes what it is given
        self._toolchain.aim_at(target, installed=False)
        self._kinds_built.clear()

        def load(packed: bytes, written: dict[Any, Any]) -> None:
            document, solution = pickle.loads(pristine), _unpack(packed)
            if isinstance(document, list):
                problem, defaults, place = document[4], document[12] if len(document) > 12 else None, 5
            else:
                problem, defaults, place = document["ProblemType"], document.get("DefaultSolution"), "Solutions"  # type: ignore[assignment]
            written.update(defaults if isinstance(defaults, dict) else {})
            written.update(solution or {})
            document[place] = [] if solution is None else [solution]
            if self._construct is None:
                self._parse(document, "logic.yaml")
                self._kinds_built.add(_kind_of(self._observer.attempt.state))
            elif solution is not None:
                self._construct(self._as_a_loader_would({**written, "ProblemType": problem}))

        for packed in solutions:
            written: dict[Any, Any] = {}
            yield self._observer.watch(partial(load, packed, written)), written

    def _as_a_loader_would(self, config: dict[Any, Any]) -> dict[Any, Any]:
        """For a package that has a derivation but no loader."""
        if config.get("CustomKernelName"):
            Questions.give_up("the config of a custom kernel, which only a LibraryIO.py reads")
        config.update(ISA=self._toolchain.isa, AssignedDerivedParameters=False)
        config.update(AssignedProblemIndependentDerivedParameters=False)
        return config


def _kind_of(state: dict[str, Any]) -> tuple[Any, ...]:
    keys, launch = tuple(state), state.get("CustomKernel")
    launch_keys = tuple(launch) if isinstance(launch, dict) else ()
    return keys, launch_keys, tuple(map(type, state.values())), repr([state[key] for key in _read_by_value(keys)])


@lru_cache(maxsize=64)
def _read_by_value(keys: tuple[Any, ...]) -> list[str]:
    return [key for key in keys if str(key).startswith(("Assert", "CustomKernelName", "SFCWGM", "SpaceFilling"))]
