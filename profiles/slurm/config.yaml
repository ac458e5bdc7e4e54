# snakemake --profile profiles/slurm
# Add your account and partition with: --default-resources slurm_account=NAME slurm_partition=NAME
executor: slurm
jobs: 50
cores: 1 # of a group, whose jobs the executor runs one after another
local-cores: 2
retries: 2 # each retry asks for as much memory again
latency-wait: 60
show-failed-logs: true
slurm-init-seconds-before-status-checks: 5

# Most jobs take seconds, which is less than a queue takes to start them, so this many go in one submission.
group-components:
  clean: 12
  small: 24
  large: 6

# A study's figures and exports follow its tables in one submission.
groups:
  drivers_tables: results
  forecast_tables: results
  mobility_index_tables: results
  nowcast_tables: results
  policy_tables: results
  drivers_figures: results
  forecast_figures: results
  mobility_index_figures: results
  nowcast_figures: results
  policy_figures: results
  forecast_submission: results
  mobility_index_animation: results
