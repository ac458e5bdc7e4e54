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
  policy:
    sources: [counties, county_covariates, county_cases, facebook, placeiq, descartes,
      google_workplaces, nugent_transit]
    outcome: cases
    exposures:
      single_tile:
        add: []
        multiply: [1.05, 1.07, 1.08]
        lower: 0.0
        upper: 1.0
        optional: false
      tiles_visited:
        add: [-0.04, -0.03]
        multiply: []
        lower: -1.0
        upper: 1.2
        optional: false
      dex:
        add: []
        multiply: [0.75, 0.7, 0.65]
        lower: 0.0
        upper: 9999.0
        optional: false
      dex_a:
        add: []
        multiply: [0.75, 0.7, 0.65]
        lower: 0.0
        upper: 9999.0
        optional: false
      m50:
        add: []
        multiply: [0.8, 0.7, 0.6]
        lower: 0.0
        upper: 100.0
        optional: false
      m50_index:
        add: []
        multiply: [0.9, 0.85]
        lower: 0.0
        upper: 500.0
        optional: false
      retail:
        add: [-5.0, -4.0, -6.0]
        multiply: []
        lower: -100.0
        upper: 100.0
        optional: true
      workplaces:
        add: [-3.0, -2.0, -4.0]
        multiply: []
        lower: -100.0
        upper: 100.0
        optional: false
      residential:
        add: [2.0, 1.0, 3.0]
        multiply: []
        lower: -100.0
        upper: 100.0
        optional: true
      transit:
        add: [-5.0, -10.0, -15.0]
        multiply: []
        lower: -100.0
        upper: 100.0
        optional: false
    confounders: [poverty, black, hispanic, drive_alone, female, under_18, uninsured,
      clinton]
    candidates: [log_density, crowding, rural, smoking, asian, over_65, some_college,
      income_inequality, log_income, air_pollution, obesity, diabetes, unemployment]
    screen: null
    shifts: primary
    adjusted: [true, false]
    places: null
    min_population: 40000.0
    exclude_regions: [DC]
    weeks: 1
    missing: drop
    lead: 2
    previous: 1
    min_days: 4
    cluster: region
    learners: [mean, glm, gam, boosting, forest]
    folds: 5
    variants: [published, corrected]
    start: '2020-05-31'
    end: '2020-11-08'
    comparisons:
      authors_rows:
        outcome: stored_rate
        exposures:
          transit:
            add: [-5.0, -10.0, -15.0]
            multiply: []
            lower: -100.0
            upper: 100.0
            optional: false
        previous: null
        confounders: []
        adjusted: [false]
    sensitivity:
      e1_one_week_ahead:
        lead: 1
        adjusted: [true]
      e2_current_cases:
        previous: 0
        adjusted: [true]
      e3_screened:
        exposures:
          dex_a:
            add: []
            multiply: [0.75, 0.7, 0.65]
            lower: 0.0
            upper: 9999.0
            optional: false
          tiles_visited:
            add: [-0.04, -0.03]
            multiply: []
            lower: -1.0
            upper: 1.2
            optional: false
          residential:
            add: [2.0, 1.0, 3.0]
            multiply: []
            lower: -100.0
            upper: 100.0
            optional: true
        shifts: all
        screen: 8
        adjusted: [true]
      e4_larger_shifts:
        exposures:
          dex_a:
            add: []
            multiply: [0.6, 0.5, 0.4]
            lower: 0.0
            upper: 9999.0
            optional: false
          tiles_visited:
            add: [-0.1, -0.15, -0.2]
            multiply: []
            lower: -1.0
            upper: 1.2
            optional: false
          residential:
            add: [10.0, 15.0, 20.0]
            multiply: []
            lower: -100.0
            upper: 100.0
            optional: true
        shifts: all
        screen: 4
        adjusted: [true]
      four_weeks:
        weeks: 4
        adjusted: [true]
      one_week:
        adjusted: [true]
      other_shifts:
        shifts: others
        adjusted: [true]
      no_trees:
        learners: [mean, glm, gam]
        adjusted: [true]
    simulation_runs: 300
