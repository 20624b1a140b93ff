"""One solution in, its derived state or its reject out. No file is read here but our own tables."""

from .catalogue import reasons
from .deriver import Deriver
from .outcome import Culprit, Derived, Failure
from .state import plain_state

__all__ = ["Culprit", "Derived", "Deriver", "Failure", "plain_state", "reasons"]
