config_file: config/config.yaml
versions: {epimob: 0.1.0, python: 3.14.8, snakemake: 9.27.2, numpy: 2.5.5, pandas: 3.1.2,
  scipy: 1.18.1, numba: 0.68.1, statsmodels: 0.15.0, pmdarima: 2.1.1, xgboost-cpu: 3.4.1,
  pyarrow: 27.0.0, matplotlib: 3.11.2}
config:
  name: papers
  seed: 0
  series: []
  claims: true
  simulated: false
  mobility_index:
    sources: [counties, county_shapes, her_models, her_metrics, county_cases, descartes,
      placeiq, google_workplaces, apple_counties]
    outcome: cases
    metrics: [m50_index, dex_a, workplaces, driving]
    single: m50_index
    covariates: [density, vulnerability]
    regions: [IL, OH, MI, IN]
    start: '2020-04-08'
    end: '2020-12-08'
    baseline_period: null
    max_lag: 21
    variants: [published, corrected]
    map_dates: ['2020-07-04']
    batches: 4
    authors: true
    simulation_runs: 1000
