"""Which of a file's present solutions is which of those that it had."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from ....results import FileResult
from .examined import Marks

# The surest sign first. An edited solution keeps its name, a renamed one its kernel, and one with neither its place.
_SIGNS: tuple[Callable[[int, Marks], Hashable], ...] = (
    lambda at, marks: marks,
    lambda at, marks: (marks.name, marks.kernel),
    lambda at, marks: marks.name and marks.uid and (marks.name, marks.uid),
    lambda at, marks: marks.name,
    lambda at, marks: marks.uid,
    lambda at, marks: marks.kernel,
    lambda at, marks: not marks.name and (at,),
)


def present_positions(then: Sequence[Marks], now: Sequence[Marks]) -> dict[int, int]:
    olds, news, pairs = dict(enumerate(then)), dict(enumerate(now)), {}
    for sign in _SIGNS:
        with_sign = defaultdict(list)
        for at, marks in reversed(olds.items()):
            with_sign[sign(at, marks)].append(at)
        for at, marks in list(news.items()):
            if (own := sign(at, marks)) and with_sign[own]:
                old = with_sign[own].pop()
                pairs[old] = at
                del olds[old], news[at]
    return pairs


def plainly_present_positions(then: FileResult, now: FileResult) -> dict[int, int] | None:
    """The same without parsing, where solutions were only added or only removed, and no two are called alike."""
    olds, news = ({side.identity(at): at for at in range(side.solutions)} for side in (then, now))
    pairs = {at: news[identity] for identity, at in olds.items() if identity in news}
    are_distinct = (len(olds), len(news)) == (then.solutions, now.solutions)
    return pairs if are_distinct and len(pairs) in (len(olds), len(news)) else None
