"""Tuning configs: read as the tuner reads them, checked, and expanded into candidates."""
