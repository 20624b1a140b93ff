"""The subtile implementation, a second kernel generator for gfx950 and gfx1250."""
