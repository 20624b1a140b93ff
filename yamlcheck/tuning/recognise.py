"""Tells a tuning config from other YAML, without parsing it."""

import re

from ..yaml.text import decode_for_display

_TELLTALES = ("BenchmarkProblems", "GlobalParameters", "ForkParameters")
_AS_A_KEY = re.compile(rf"""(?:^ *|[{{,] *)["']?(?:{"|".join(_TELLTALES)})["']? *:""", re.MULTILINE)


def resembles_config(source: bytes) -> bool:
    """True for every config, and for other YAML that has one of a config's sections further down."""
    if b"\0" in source[:4]:  # UTF-16, which must be recognised to be reported
        source = source.lstrip(b"\xff\xfe").replace(b"\0", b"")
    return any(name.encode() in source for name in _TELLTALES) and bool(_AS_A_KEY.search(decode_for_display(source)))


def is_config(document: object) -> bool:
    return isinstance(document, dict) and not document.keys().isdisjoint(_TELLTALES)
