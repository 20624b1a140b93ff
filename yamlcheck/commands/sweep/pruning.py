"""Takes list items out of a config's text. Comments, and all else, stay as they are."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...tuning.funnel import Funnel
from ...tuning.nodes import Node
from ...yaml.nodes import Span

_GAP = re.compile(r"(?:\s|#.*)*")
_COMMENT = re.compile(r"(?<=\s)#.*")


def removable(funnels: Sequence[Funnel]) -> set[Node]:
    """Wasted items that no group needs, which one may if an alias shares them."""
    wasted, needed = set[Node](), set[Node]()
    for funnel in funnels:
        lost = set() if funnel.has_no_kernel else {id(waste.choice) for waste in funnel.removable}
        for choice in (*funnel.group.parameters.choices(), *(funnel.group.kernels or ())):
            (wasted if id(choice) in lost else needed).update(choice.nodes)
    return {node for node in wasted - needed if not node.holds_anchor}


def deletions(text: str, root: Node, unwanted: set[Node]) -> tuple[list[Span], int]:
    """The stretches of text to delete, in order, and the number of items in them."""
    items = dict(_items(text, root, unwanted, set()))
    gone = bytearray(len(text))
    for start, end in (span for spans in items.values() for span in _without_comments(text, spans)):
        gone[start:end] = b"\1" * (end - start)
    blanked = "".join(" " if is_gone else char for char, is_gone in zip(text, gone, strict=True))
    for line in re.finditer(r".*\n?", blanked):  # one that has lost its end runs on
        start, end = line.span()
        if any(gone[start:end]):
            kept = [at for at in range(start, end) if not gone[at]]
            content = [at for at in kept if not text[at].isspace()]
            for at in kept if not content else [at for at in kept if at > content[-1] and text[at] != "\n"]:
                gone[at] = 1
    return [found.span() for found in re.finditer(b"\1+", gone)], len(items)


def _items(text: str, node: Node, unwanted: set[Node], seen: set[Node]) -> Iterator[tuple[Node, list[Span]]]:
    kept = [item for item in node.items if item not in unwanted] or node.items[:1]
    children = [value for _, value in node.entries] + kept
    if node.items and node.items[0] not in seen:  # an alias has the items of its anchor, which comes first
        last_kept, keeping = node.items.index(kept[-1]), set(kept)
        for at, item in enumerate(node.items):
            if item not in keeping:
                yield item, _spans(text, node, at, is_followed=at < last_kept)
    fresh = [child for child in children if child not in seen]
    seen.update(node.items, children)
    for child in fresh:
        yield from _items(text, child, unwanted, seen)


def _spans(text: str, parent: Node, at: int, *, is_followed: bool) -> list[Span]:
    """An item with its dash, or with the comma that parts it from those that stay."""
    item = parent.items[at]
    if not parent.is_flow:
        before = parent.items[at - 1].end if at else parent.start
        dash = next(found.start() for found in re.compile(r"#.*|[&!]\S*|-").finditer(text, before) if found[0] == "-")
        return [(dash, _after_spaces(text, item.end))]
    comma = next(_GAP.finditer(text, (item if is_followed else parent.items[at - 1]).end)).end()
    return [(item.start, item.end), (comma, _after_spaces(text, comma + 1))]


def _after_spaces(text: str, start: int) -> int:
    """Spaces go with what is before them, unless they part something that stays from a comment."""
    end = start + len(rest := text[start : start + 200]) - len(rest.lstrip(" "))
    return start if text.startswith("#", end) else end


def _without_comments(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    for start, end in spans:
        for comment in _COMMENT.finditer(text, start, end):
            yield start, comment.start() - 1
            start = comment.end() + 1
        yield start, end
