"""One module a study. Each has `draw`, which yields the figures that its tables allow, by name."""
