"""A static checker for hipBLASLt and hipSPARSELt library logic."""
