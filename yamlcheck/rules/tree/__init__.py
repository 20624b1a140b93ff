"""Rules that hold files against each other."""
