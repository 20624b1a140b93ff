"""How the runtime picks a kernel: the one model behind `which`, `coverage` and the rules on rows and grids."""
