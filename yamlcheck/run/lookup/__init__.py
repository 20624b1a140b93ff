"""From paths to answers: `which` and `coverage`."""
