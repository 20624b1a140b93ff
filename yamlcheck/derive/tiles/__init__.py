"""The work of a thread, a wave and a workgroup."""
