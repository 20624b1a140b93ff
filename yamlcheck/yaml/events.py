"""ruamel.yaml's parser events, with syntax errors turned into ours."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from .errors import CUT_OFF, ReadError, spot_at

T = TypeVar("T")

# ruamel.yaml's copy of libyaml is older than a build's, and refuses `:` and `?` in a flow's plain scalars.
_ONLY_OLD_LIBYAML_REFUSES = re.compile(r"\S:\S|\S ?\?")


def consume_events(text: str, consumer: Callable[[Iterator[Any]], T]) -> T:
    try:
        try:
            return consumer(_events(text, pure=False))
        except MarkedYAMLError as error:
            index = error.problem_mark.index
            if not _ONLY_OLD_LIBYAML_REFUSES.search(text, max(index - 2, 0), index + 2):
                raise
        return consumer(_events(text, pure=True))
    except MarkedYAMLError as error:
        raise _syntax_error(text, error) from None
    except ReaderError:
        control = re.search("[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        at = spot_at(text, control.start() if control else 0)
        raise ReadError("syntax-error", "a control character, which YAML does not allow", at) from None


def _events(text: str, *, pure: bool) -> Iterator[Any]:
    try:
        yield from YAML(typ="safe", pure=pure).parse(text)
    except (AssertionError, ValueError, OverflowError) as error:  # the pure parser, on a directive or an escape
        raise ReadError("syntax-error", f"invalid YAML: {error}", spot_at(text, 0)) from None


def _syntax_error(text: str, error: MarkedYAMLError) -> ReadError:
    offset = error.problem_mark.index
    cut_off = not re.compile(r"\S").search(text, offset)
    # These are noticed only after the line that holds the mistake.
    if error.context_mark and (cut_off or "simple key" in error.context or "flow" in error.context):
        offset = error.context_mark.index
    message = f"invalid YAML: {error.problem} {error.context or ''}".rstrip()
    at = spot_at(text, min(offset, max(len(text) - 1, 0)))
    return ReadError("syntax-error", message, at, CUT_OFF if cut_off else "")
