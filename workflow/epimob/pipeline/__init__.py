"""What the Snakemake rules need: a run's paths, fingerprints and job plumbing."""
