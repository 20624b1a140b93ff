"""YAML with YAML's own types: settings, waiver files and kernel configs."""

import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ..findings import Spot
from .errors import ReadError
from .general import parse_general


def load_plain_yaml(text: str, version: tuple[int, int] = (1, 2)) -> Any:
    """Raises ReadError."""
    parse_general(text)  # for its limits, and its located syntax errors
    loader = YAML(typ="safe", pure=version != (1, 2))
    if version != (1, 2):
        loader.version = version
        loader.allow_duplicate_keys = True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return loader.load(text)
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or error
        raise ReadError("syntax-error", f"invalid YAML: {problem}", Spot(line=mark.line + 1 if mark else 1)) from None
