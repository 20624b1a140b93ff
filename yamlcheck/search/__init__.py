"""The search of a whole library for the kernel of a call, now or on both sides of a change."""
