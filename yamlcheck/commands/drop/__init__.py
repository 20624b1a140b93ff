"""`yamlcheck drop`: takes solutions out of a file."""
