"""`yamlcheck diff`: what a change did to kernels and sizes."""
