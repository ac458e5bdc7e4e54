# Snakemake applies this profile to every run started in this folder.
quiet: [host]
rerun-incomplete: true # a killed run is simply run again
nolock: true # the workflow holds its own lock, which a killed run releases
scheduler: greedy
