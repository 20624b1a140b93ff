"""Files in: discovery, the reader, both layouts as one LogicFile, and key paths to spans."""
