"""A file's bytes as text."""

import codecs
import errno

from ..files import read_bytes
from ..findings import Spot
from .errors import ReadError, ReadFault
from .values import MAX_SCALAR_LENGTH

_START = Spot(line=1)
_ENDLESS = 16 * MAX_SCALAR_LENGTH


def read_source(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError as error:
        cause = "it is a symlink loop" if error.errno == errno.ELOOP else error.strerror
        fault: ReadFault = "limit-exceeded" if error.errno == errno.EFBIG else "unreadable-file"
        raise ReadError(fault, f"the file cannot be read: {cause}", _START) from None


def decode(source: bytes) -> str:
    """The text without a byte order mark, every line ending in `\\n`."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ReadError("unreadable-file", "the file is UTF-16, which a build cannot read", _START, "save it as UTF-8")
    if source.startswith(b"version https://git-lfs"):
        raise ReadError("unreadable-file", "this is a Git LFS pointer, not the file", _START, "run git lfs pull")
    if b"\0" in source:
        line = source.count(b"\n", 0, source.index(b"\0")) + 1
        raise ReadError("unreadable-file", "the file is binary: it holds a NUL byte", Spot(line=line))
    _refuse_endless_word(source)
    try:
        return _with_plain_line_ends(source.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        at = Spot(line=source.count(b"\n", 0, error.start) + 1)
        message = "the file is binary or not UTF-8, so a build cannot read it"
        raise ReadError("unreadable-file", message, at, "save it as UTF-8") from None


def _refuse_endless_word(source: bytes) -> None:
    """The readers check every scalar, but only after copying it several times."""
    for start in range(0, len(source) - _ENDLESS, _ENDLESS):
        if all(source.find(gap, start, start + _ENDLESS) < 0 for gap in (b" ", b"\n", b",")):
            message = f"a scalar passes the length limit of {MAX_SCALAR_LENGTH:,} characters"
            raise ReadError("limit-exceeded", message, Spot(line=source.count(b"\n", 0, start) + 1))


def decode_for_display(source: bytes) -> str:
    """The same text as `decode`, but never refused."""
    return _with_plain_line_ends(source.decode("utf-8-sig", "replace"))


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
