"""YAML with YAML's own types: settings, waiver files and kernel configs."""

import warnings
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from ..findings import Spot
from .errors import ReadError
from .general import parse_general


def load_plain_yaml(text: str, *, as_upstream: bool = False) -> Any:
    """Upstream reads with PyYAML, which follows YAML 1.1 and allows a key twice. Raises ReadError."""
    parse_general(text)  # for its limits, and its located syntax errors
    try:
        if as_upstream:
            return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return YAML(typ="safe").load(text)
    except (YAMLError, yaml.YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or error
        raise ReadError("syntax-error", f"invalid YAML: {problem}", Spot(line=mark.line + 1 if mark else 1)) from None
