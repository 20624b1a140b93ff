"""The output of `which` and `coverage`."""
