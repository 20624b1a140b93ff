"""What yamlcheck tells about keys, rules and rejects: explanations, reference pages, and schemas for editors."""
