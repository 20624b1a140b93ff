"""Runs a checkout's own code, in confined worker processes. This is the only place where that code is executed."""
