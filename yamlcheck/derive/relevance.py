"""Which keys can change the course of a derivation."""

from .loads.cache import CACHE_MODIFIERS
from .model import Problem
from .model.places import PLACES
from .stores.peers import GATHERS_B
from .work.policy_layers import POLICY_KEYS


def reads(key: str, problem: Problem | None = None) -> bool:
    """False for a key that no pass reads or writes, so that it passes unchanged into the final state.

    Only the kernels of a `problem` that gathers B from peer GPUs depend on WorkGroupMapping.
    """
    if key == "WorkGroupMapping":
        return problem is not None and problem.FusedA2A == GATHERS_B
    return key in PLACES or key in POLICY_KEYS or key.startswith(CACHE_MODIFIERS)
