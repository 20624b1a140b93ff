"""Tuning configs in a run: checking, repairing and sweeping them."""
