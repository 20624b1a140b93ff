"""One solution in, its derived state or its reject out. No file is read here but our own tables."""

from .catalogue import reasons
from .deriver import Deriver
from .model.kernel_name import custom_kernel_name, has_generator
from .model.outcome import Culprit, Derived, Failure
from .model.problem import Problem
from .model.reject import POLICY_PREFIX, Reason
from .model.view import plain_state, rederived, type_signature
from .relevance import reads

__all__ = [
    "POLICY_PREFIX",
    "Culprit",
    "Derived",
    "Deriver",
    "Failure",
    "Problem",
    "Reason",
    "custom_kernel_name",
    "has_generator",
    "plain_state",
    "reads",
    "reasons",
    "rederived",
    "type_signature",
]
