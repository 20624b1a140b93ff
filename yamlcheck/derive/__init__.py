"""One solution in, its derived state or its reject out. No file is read here but our own tables."""
