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
  forecast:
    sources: [metro_cases, apple_metros, covid_hub]
    target: cases
    signals: []
    analogues: []
    mobility: [walking, driving, transit]
    places: ['10740', '12060', '12580', '14460', '16740', '16980', '17460', '19100',
      '19740', '19820', '26420', '26900', '31080', '31140', '32820', '33100', '35620',
      '36420', '38060', '38300', '38900', '40900', '41860', '42660', '45300']
    models: [default, lme, sir, sarima, gbrt, gbrt_slow, gbrt_shallow]
    pool: 100
    zero: 0.5
    start: '2020-03-22'
    windows: ['2020-11-15', '2021-01-01', '2021-02-01', '2021-03-01']
    backtest: null
    horizons: [7, 28]
    future: false
    per: 100000.0
    left_out: {'36420': '2021-01-01', '42660': '2021-01-01'}
    fit_through: ['2020-11-14', '2020-08-31']
    engine: epimob
    rounds: []
    team_model: epimob-default
