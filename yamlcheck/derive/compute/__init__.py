"""The instructions that multiply, and the GPUs that have them."""
