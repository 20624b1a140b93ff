"""The rules of the derivation, a module for each topic. `pipeline.py` puts them in order."""
