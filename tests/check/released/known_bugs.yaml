version: 1
skips:
  - {path: gfx942_38cu/Equality/gemm.yaml, solution_name: Demo_MT128x128x64}
