"""Where the pieces of block-style text begin and end. A piece is one entry of a mapping, or one item of a list.

Indentation alone decides, so a piece can be cut out unread. The reader and the locator cut alike.
"""

import re
from functools import cache
from typing import Final

# It names what a comment cannot hold, since a class of all that it can takes milliseconds to compile.
COMMENT: Final = r"#[^\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]*(?=\n|\Z)"
_ASIDES: Final = f"[ \n]*(?:(?<![^ \n]){COMMENT}[ \n]*)*"
_TAG_OR_ANCHOR: Final = f"(?:(?:!!?|&)[a-zA-Z0-9]+(?= *\n| +#){_ASIDES})?"  # which a build ignores

KEY: Final = re.compile(r"""(?:(\w[\w.]{0,200})|"(\w{1,200})"|'(\w{1,200})'):(?=[ \n]|\Z)""", re.ASCII)
DASH: Final = re.compile(r"-(?=[ \n]|\Z)")
_SKIP_ASIDES: Final = re.compile(_ASIDES)
_SKIP_TO_VALUE: Final = re.compile(_ASIDES + _TAG_OR_ANCHOR)
_SKIP_PREAMBLE: Final = re.compile(f"{_ASIDES}(?:^(?:%YAML 1.1 *\n{_ASIDES}^)?---(?= *\n| +#){_ASIDES})?", re.MULTILINE)
_DOCUMENT_END: Final = re.compile(rf"(?:\.\.\.{_ASIDES})?\Z")


def _skipped(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def after_asides(text: str, start: int) -> int:
    """The offset of the next thing that is neither white space nor a comment."""
    return _skipped(_SKIP_ASIDES, text, start)


def value_start(text: str, start: int) -> int:
    """The same after a key or a dash."""
    return _skipped(_SKIP_TO_VALUE, text, start)


def document_start(text: str) -> int:
    return _skipped(_SKIP_PREAMBLE, text, 0)


def is_document_end(text: str, line_start: int) -> bool:
    return _DOCUMENT_END.match(text, line_start) is not None


def column_of(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


@cache
def _end_pattern(indent: int, is_entry: bool) -> re.Pattern[str]:
    """A line that is indented no further, but for a closing bracket, and for the dashes of an entry's own list."""
    own_list = f"(?! {{{indent}}}{DASH.pattern})" if is_entry else ""
    return re.compile(rf"\n(?! {{{indent + 1}}}){own_list}(?= *[^ \n#\]}}])")


def piece_end(text: str, start: int, indent: int, is_entry: bool) -> int:
    """The start of the first line after the piece. Comments and blank lines belong to the piece before them."""
    found = _end_pattern(indent, is_entry).search(text, start)
    return found.end() if found else len(text)


def piece_of(text: str, start: int, end: int, indent: int) -> str:
    """The piece as a text of its own, with spaces for whatever stands before it on its first line."""
    return " " * indent + text[start:end]
