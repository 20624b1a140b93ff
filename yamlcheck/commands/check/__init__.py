"""`yamlcheck check`: paths in, Report out."""
