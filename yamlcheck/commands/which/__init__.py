"""`yamlcheck which`: the kernel that a size gets."""
