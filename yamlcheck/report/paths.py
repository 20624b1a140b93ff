"""Paths as code hosts want them."""

import os
from functools import lru_cache


def repository_path(path: str) -> str:
    """From the top of the git checkout, or else from the current folder, with links resolved."""
    real = os.path.realpath(path)
    top = _repository_top(os.path.dirname(real)) or os.path.realpath(os.curdir)
    inside = real.startswith(os.path.join(top, ""))
    return (os.path.relpath(real, top) if inside else real).replace(os.sep, "/")


@lru_cache(maxsize=1024)
def _repository_top(folder: str) -> str | None:
    if os.path.exists(os.path.join(folder, ".git")):
        return folder
    parent = os.path.dirname(folder)
    return _repository_top(parent) if parent != folder else None
