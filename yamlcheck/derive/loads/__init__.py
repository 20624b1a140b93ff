"""The way from global memory."""
