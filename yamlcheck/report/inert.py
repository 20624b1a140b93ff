"""Keeps text from checked files from acting in a terminal or a CI log."""

import re
import unicodedata

# GitHub and Azure runners obey `##[...]` and `##vso[...]` anywhere in a line, and `::` at its start.
_COMMAND = re.compile(r"(?<=#)#(?=(?:vso)?\[)|^(\s*:):")


def inert(text: str) -> str:
    """One line in which control characters, direction marks and runner commands are spelt out."""
    if not text.isprintable():
        text = "".join(map(_spelt, text))
    if "##" in text or "::" in text:
        text = _COMMAND.sub(lambda found: f"{found[1]}\\x3a" if found[1] else "\\x23", text)
    return text


def _spelt(char: str) -> str:
    if char.isprintable() or unicodedata.category(char) == "Zs":
        return char
    return " " if char == "\t" else ascii(char)[1:-1]


def inert_json(encoded: str) -> str:
    """The same JSON value, spelt so that a runner finds no command in it."""
    return encoded.replace("##", "#\\u0023")
