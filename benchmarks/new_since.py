"""`--new-since` beside a check of the changed files, which it should not pass threefold. Neither has a cache."""

from pathlib import Path

import diff


def measure(tree: Path, scratch: Path) -> None:
    diff.beside_a_check("--new-since", ("--no-cache", "--new-since", "HEAD"), tree, scratch / "new-since")
