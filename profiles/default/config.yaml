# Snakemake applies this profile to every run started in this folder.
quiet: [rules, host] # progress and errors, not a paragraph for each job
rerun-incomplete: true # a killed run is simply run again
nolock: true # the workflow holds its own lock, which a killed run releases
scheduler: greedy
