"""What the passes work on, and how they stop."""
