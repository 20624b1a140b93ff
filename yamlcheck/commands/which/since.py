"""`which --since`: the library as it was, and what became of one call."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...lookup.hardware import Device
from ...search.calls import Answer, Call
from ...search.catalogue import Catalogue, Reader
from ...search.library import Library
from ...search.shifts import Cause, causes_of, has_moved


class Then(NamedTuple):
    answer: Answer
    has_moved: bool
    causes: list[Cause]


class Libraries(NamedTuple):
    now: Library
    then: Library | None = None

    def ask(self, call: Call) -> tuple[Answer, Then | None]:
        answer = self.now.ask(call)
        if self.then is None:
            return answer, None
        before = self.then.ask(call)
        moved = has_moved(before, answer)
        causes = causes_of(before, self.then, answer, self.now) if moved else []
        return answer, Then(before._replace(steps=()), moved, causes)


@contextlib.contextmanager
def libraries_of(catalogue: Catalogue, device: Device, paths: Sequence[str], since: str | None) -> Iterator[Libraries]:
    workspace, reader = catalogue.workspace, Reader(catalogue.workspace)
    if since is None:
        yield Libraries(catalogue.library(device, reader, set(catalogue.versions)))
        return
    from ...search.sides import sides_since
    from ...workspace.history import History

    # A release is often tagged on a branch of its own, so this is not the commit where HEAD left it.
    with History(paths, since, "--since", exactly=True) as history:
        sides = sides_since(history, paths, catalogue.versions, workspace)
        both = Catalogue(sorted(sides.before | sides.after, key=lambda version: version.path), workspace)
        yield Libraries(both.library(device, reader, sides.after), both.library(device, reader, sides.before))
