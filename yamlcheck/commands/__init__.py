"""One folder for each command, with its own output. None imports another."""
