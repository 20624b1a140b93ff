"""`yamlcheck sweep`: what a tuning config will yield."""
