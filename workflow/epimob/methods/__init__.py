"""Estimators: arrays and frames in, results out. No files, config or Snakemake."""
