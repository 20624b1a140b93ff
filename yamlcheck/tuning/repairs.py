"""The edits that give a config's values the right types."""

from collections.abc import Callable

from ..findings import Defect
from ..yaml.edits import Edit
from .config import Config


def type_repairs(config: Config, is_wanted: Callable[[Defect], bool]) -> list[Edit]:
    """In order. A value with an anchor is left alone, since its aliases may stand where another type is right."""
    return sorted(
        {
            ((node.start, node.end), defect.fix)
            for defect, node in config.reading.defects.items()
            if defect.fix and is_wanted(defect) and not node.holds_anchor
        }
    )
