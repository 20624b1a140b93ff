"""Of the values of InterleaveAlpha, a matrix kernel refuses only 1."""

from ..passes import instructions
from .edits import waive

EDITS = (waive(instructions.interleaved_alpha, when=lambda s, p, gpu: s["InterleaveAlpha"] != 1),)
