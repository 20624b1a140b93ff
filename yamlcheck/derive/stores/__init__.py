"""The way from the accumulators to D."""
