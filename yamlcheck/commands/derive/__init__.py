"""`yamlcheck derive`: what a build makes of a solution."""
