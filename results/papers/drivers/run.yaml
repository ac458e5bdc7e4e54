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
  drivers:
    sources: [google_cities, city_cases, us_cases, search_trends]
    models:
    - target: retail
      predictors: [mask, sanitizer, parks, transit, workplaces, residential, cases,
        deaths, us_cases, us_deaths]
      name: null
      holdout: 7
      evidence: true
    - target: grocery
      predictors: [mask, sanitizer, parks, transit, workplaces, residential, cases,
        deaths, us_cases, us_deaths]
      name: null
      holdout: 7
      evidence: true
    - target: mask
      predictors: [cases, deaths, us_cases, us_deaths]
      name: null
      holdout: 0
      evidence: true
    - target: sanitizer
      predictors: [cases, deaths, us_cases, us_deaths]
      name: null
      holdout: 0
      evidence: true
    - target: disinfectant
      predictors: [cases, deaths, us_cases, us_deaths]
      name: null
      holdout: 0
      evidence: true
    - target: retail
      predictors: [mask, sanitizer, parks, transit, workplaces, residential, death_rate,
        us_death_rate]
      name: retail_death_rates
      holdout: 7
      evidence: false
    - target: grocery
      predictors: [mask, sanitizer, parks, transit, workplaces, residential, death_rate,
        us_death_rate]
      name: grocery_death_rates
      holdout: 7
      evidence: false
    places: ['4', '2', '40']
    validate_elsewhere: true
    start: '2020-03-03'
    end: '2020-05-29'
    max_lag: 7
    alpha: 0.05
    vif_limit: 4.0
    variants: [published, corrected]
    resamples: 100
    origins: 5
    simulation_runs: 400
