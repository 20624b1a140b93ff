"""How the tiles and their K are divided among workgroups."""
