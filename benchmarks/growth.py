"""Ten times the tree, which needs that much disk."""

from pathlib import Path

import inputs
import timing
import whole_tree


def measure(tree: Path, scratch: Path) -> None:
    once, tenfold = (
        whole_tree.cold(timing.YAMLCHECK, each, 2)
        for each in (tree, inputs.varied_copies(tree, scratch / "tenfold", 10))
    )
    timing.show("ten varied copies, two processes", tenfold, f"{tenfold.seconds / once.seconds:.1f} times one copy")
