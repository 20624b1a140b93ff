"""What the runtime tests as it picks a kernel: the hardware, the problem type, a grid, and a solution's limits."""
