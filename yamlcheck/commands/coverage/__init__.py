"""`yamlcheck coverage`: the problem types that each GPU serves."""
