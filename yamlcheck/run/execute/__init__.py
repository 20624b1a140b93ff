"""A result for every selected file, from the cache or the workers."""
