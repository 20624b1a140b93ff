"""One sentence on what each key means. In `descriptions.json`, `@` stands for a tensor and `#` for a side, 0 or 1."""

from functools import cache
from typing import Literal

from ...schema.tables import table

Topic = Literal["solution", "problem_type", "support", "section"]


def description(topic: Topic, key: str) -> str:
    """Empty for a key that has none, such as one that only a checkout knows."""
    return _descriptions(topic).get(key, "")


@cache
def _descriptions(topic: Topic) -> dict[str, str]:
    written: dict[str, str] = table("descriptions")[topic]
    meanings = {"@": table("descriptions")["tensors"], "#": {"0": "M", "1": "N"}}
    twins = {
        key.replace(mark, suffix): text.replace(mark, meaning)
        for key, text in written.items()
        for mark in meanings
        if mark in key
        for suffix, meaning in meanings[mark].items()
    }
    return twins | written
