"""What the user asked for: flags, and `.yamlcheck.yaml`."""
