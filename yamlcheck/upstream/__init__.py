"""What TensileLite is in a given checkout, read without running any of it."""
