"""Derives with a checkout's own code, in worker processes. This is the only place where that code is executed."""

from ..findings import WorkerLost
from .checkout_engine import CheckoutEngine
from .sources import sources_digest
from .verdict import Loaded, LogicSource, Verdict

__all__ = [
    "CheckoutEngine",
    "Loaded",
    "LogicSource",
    "Verdict",
    "WorkerLost",
    "sources_digest",
]
