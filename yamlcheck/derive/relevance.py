"""Which keys can change the course of a derivation."""

from .loads.cache import CACHE_MODIFIERS
from .model.places import PLACES
from .work.policy_layers import POLICY_KEYS


def reads(key: str) -> bool:
    """False for a key that no pass reads or writes, so that it passes unchanged into the final state."""
    return key in PLACES or key in POLICY_KEYS or key.startswith(CACHE_MODIFIERS)
