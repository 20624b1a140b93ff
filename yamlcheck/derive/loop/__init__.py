"""The main loop and its tail."""
