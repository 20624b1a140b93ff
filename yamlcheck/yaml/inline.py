"""The values that follow `key: ` or `- ` in a generated file: simple scalars and flows of them."""

import re
from typing import Any, Final

from .values import MAX_ITEMS, mapping, scalar

MAX_FLOW_DEPTH: Final = 4

_WORD: Final = r"[-\w+./=]*"
_PLAIN: Final = rf"(?:[\w+.~/]|-[\w.]){_WORD}(?: [-\w+./=]+)*"
_QUOTED: Final = r"'[ -&(-~]*'|\"[ !#-\[\]-~]*\""
SCALAR: Final = re.compile(rf"(?P<plain>{_PLAIN})|(?P<quoted>{_QUOTED})", re.ASCII)
# A dumper folds a long flow at any space, also inside `Device 74a1`.
_TOKEN: Final = re.compile(
    rf" *(?:\n +)?(?:(?P<mark>[][{{}},]|:(?= |\n))|(?P<plain>{_PLAIN}(?: *\n +\w{_WORD})?)|(?P<quoted>{_QUOTED}))",
    re.ASCII,
)


class NotShaped(Exception):
    """The text is not plainly of the generated shape, so ruamel.yaml must read it."""


def inline_value(text: str, start: int) -> tuple[Any, int]:
    """The value, and where it ends."""
    found = SCALAR.match(text, start)
    try:
        if found:
            return _scalar(found), found.end()
        flow = _Flow(text, start)
        return flow.value(flow.next(), 0), flow.end
    except ValueError:
        raise NotShaped() from None


def _scalar(token: re.Match[str]) -> Any:
    plain = token["plain"]
    if plain is None:
        return scalar(token["quoted"][1:-1], quoted=True)
    return scalar(" ".join(plain.split()) if "\n" in plain else plain)


class _Flow:
    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.start = start
        self.end = start

    def next(self) -> re.Match[str]:
        token = _TOKEN.match(self.text, self.end)
        if token is None or self.end - self.start > MAX_ITEMS:
            raise NotShaped()
        self.end = token.end()
        return token

    def value(self, token: re.Match[str], depth: int) -> Any:
        mark = token["mark"]
        if mark is None:
            return _scalar(token)
        if mark not in "[{" or depth == MAX_FLOW_DEPTH:
            raise NotShaped()
        closing = "]" if mark == "[" else "}"
        items = []
        token = self.next()
        while token["mark"] != closing:
            items.append(self.value(token, depth + 1) if mark == "[" else self._entry(token, depth + 1))
            token = self.next()
            if token["mark"] == ",":
                token = self.next()
            elif token["mark"] != closing:
                raise NotShaped()
        return items if mark == "[" else mapping(items)

    def _entry(self, token: re.Match[str], depth: int) -> tuple[Any, Any]:
        key = token["plain"]
        if key is None or "\n" in key or len(key) > 200 or self.next()[0] != ":" or scalar(key) is None:
            raise NotShaped()
        return scalar(key), self.value(self.next(), depth)
