"""Repairs in, byte edits out."""
