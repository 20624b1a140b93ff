"""The values that follow `key: ` or `- ` in a generated file: simple scalars and flows of them."""

import re
from typing import Any

from .values import mapping, scalar

MAX_FLOW_DEPTH = 4

_WORD = r"[-\w+./=]*"
_PLAIN = rf"(?:[\w+.~/]|-[\w.]){_WORD}(?: [-\w+./=]+)*"
_QUOTED = r"'[ -&(-~]*'|\"[ !#-\[\]-~]*\""
COMMENT = "#[\t -~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff]*"
SCALAR = re.compile(rf"(?P<plain>{_PLAIN})|(?P<quoted>{_QUOTED})", re.ASCII)
# A dumper folds a long flow at any space, also inside `Device 74a1`.
_TOKEN = re.compile(
    rf" *(?:\n +)?(?:(?P<mark>[][{{}},]|:(?= |\n))|(?P<plain>{_PLAIN}(?:\n +\w{_WORD})?)|(?P<quoted>{_QUOTED}))",
    re.ASCII,
)


class NotShaped(Exception):
    """The text is not plainly of the generated shape, so ruamel.yaml must read it."""


def inline_value(text: str) -> Any:
    found = SCALAR.match(text)
    try:
        if found:
            value, end = _scalar(found), found.end()
        else:
            flow = _Flow(text)
            value, end = flow.value(flow.next(), 0), flow.end
    except ValueError:
        raise NotShaped from None
    if end < len(text) and not is_blank(text[end:]):
        raise NotShaped
    return value


def is_blank(rest_of_line: str) -> bool:
    return not rest_of_line.strip(" ") or bool(re.fullmatch(f" +{COMMENT}", rest_of_line))


def _scalar(token: re.Match[str]) -> Any:
    plain = token["plain"]
    if plain is None:
        return scalar(token["quoted"][1:-1], quoted=True)
    return scalar(" ".join(plain.split()) if "\n" in plain else plain)


class _Flow:
    def __init__(self, text: str) -> None:
        self.text = text
        self.end = 0

    def next(self) -> re.Match[str]:
        token = _TOKEN.match(self.text, self.end)
        if token is None:
            raise NotShaped
        self.end = token.end()
        return token

    def value(self, token: re.Match[str], depth: int) -> Any:
        mark = token["mark"]
        if mark is None:
            return _scalar(token)
        if mark not in "[{" or depth == MAX_FLOW_DEPTH:
            raise NotShaped
        closing, item = ("]", self.value) if mark == "[" else ("}", self._entry)
        items = []
        token = self.next()
        while token["mark"] != closing:
            items.append(item(token, depth + 1))
            token = self.next()
            if token["mark"] == ",":
                token = self.next()
            elif token["mark"] != closing:
                raise NotShaped
        return items if mark == "[" else mapping(items)

    def _entry(self, token: re.Match[str], depth: int) -> tuple[Any, Any]:
        key = token["plain"]
        if key is None or "\n" in key or len(key) > 200 or self.next()[0] != ":" or scalar(key) is None:
            raise NotShaped
        return scalar(key), self.value(self.next(), depth)
