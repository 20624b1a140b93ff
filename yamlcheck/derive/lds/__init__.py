"""What LDS holds, how it is padded and read, and whether it fits."""
