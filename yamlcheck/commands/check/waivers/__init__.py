"""Which defects are reported: rule choices, waivers and folding."""
