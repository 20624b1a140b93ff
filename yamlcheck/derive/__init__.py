"""One solution in, its derived state or its reject out. No file is read here but our own tables."""

from .catalogue import POLICY_PREFIX, reasons
from .deriver import Deriver
from .outcome import Culprit, Derived, Failure
from .state import plain_state

__all__ = ["POLICY_PREFIX", "Culprit", "Derived", "Deriver", "Failure", "plain_state", "reasons"]
