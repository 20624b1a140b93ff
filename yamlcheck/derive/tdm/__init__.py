"""The tensor data mover (TDM) of gfx1250."""
