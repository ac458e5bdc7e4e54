# The five papers, from public data. config/README.md explains every key.
name: papers
claims: true

drivers:
  sources: [google_cities, city_cases, us_cases, search_trends]
  places: ["4", "2", "40"] # Houston, New York, Omaha
  validate_elsewhere: true
  start: 2020-03-03
  end: 2020-05-29
  variants: [published, corrected]
  models:
    # Equation 2. Searches for disinfectant end in April, so they cannot predict.
    - target: retail
      predictors: &equation_2
        [mask, sanitizer, parks, transit, workplaces, residential, cases, deaths, us_cases, us_deaths]
    - { target: grocery, predictors: *equation_2 }
    # Equation 1.
    - { target: mask, predictors: &equation_1 [cases, deaths, us_cases, us_deaths], holdout: 0 }
    - { target: sanitizer, predictors: *equation_1, holdout: 0 }
    - { target: disinfectant, predictors: *equation_1, holdout: 0 }
    # Appendix C.
    - target: retail
      name: retail_death_rates
      predictors: &appendix_c [mask, sanitizer, parks, transit, workplaces, residential, death_rate, us_death_rate]
      evidence: false
    - { target: grocery, name: grocery_death_rates, predictors: *appendix_c, evidence: false }

mobility_index:
  sources:
    [counties, county_shapes, her_models, her_metrics, county_cases, descartes, placeiq, google_workplaces, apple_counties]
  authors: true
  regions: ["IL", "OH", "MI", "IN"]
  variants: [published, corrected]
  map_dates: [2020-07-04]
  # The independent replication, on open metrics.
  outcome: cases
  metrics: [m50_index, dex_a, workplaces, driving]
  single: m50_index
  covariates: [density, vulnerability]
  start: 2020-04-08
  end: 2020-12-08

forecast:
  sources: [metro_cases, apple_metros, covid_hub]
  target: cases
  mobility: [walking, driving, transit]
  models: [default, lme, sir, sarima, gbrt, gbrt_slow, gbrt_shallow]
  # CBSA codes, from Albuquerque to Tampa.
  places:
    ["10740", "12060", "12580", "14460", "16740", "16980", "17460", "19100", "19740", "19820", "26420", "26900", "31080",
     "31140", "32820", "33100", "35620", "36420", "38060", "38300", "38900", "40900", "41860", "42660", "45300"]
  pool: 100
  start: 2020-03-22
  windows: [2020-11-15, 2021-01-01, 2021-02-01, 2021-03-01]
  future: false
  per: 100000
  zero: 0.5
  left_out: { "36420": 2021-01-01, "42660": 2021-01-01 } # Oklahoma City, Seattle
  fit_through: [2020-11-14, 2020-08-31]

nowcast:
  sources: [production, google_countries, google_country_means, weather]
  target: production
  indicators: [retail_mean, workplaces_mean]
  first: 2020-05-01
  last: 2021-05-01
  as_of: 2020-05-15 # April, on the day that March's figures arrive
  delays:
    production: 45 # at a month's end, the month before last is the latest known
    retail_mean: 3 # a trailing mean is dated at its centre
    workplaces_mean: 3
    retail: 7
    grocery: 7
    parks: 7
    transit: 7
    workplaces: 7
    residential: 7
  published:
    as_of: 2020-04-30
    indicators: [retail, grocery, parks, transit, workplaces, residential]
    weather: [pm25, temperature]
    extend_from: 2019-01-01
    ar_from: 2018-02-01
    places:
      [ABW, ARG, ATG, BHS, BLZ, BOL, BRA, BRB, CHL, COL, CRI, DOM, ECU, GTM, HND, HTI, JAM, MEX, NIC, PAN, PER, PRI, PRY,
       SLV, TTO, URY, VEN]

policy:
  # Add google_us_2020 and descartes_late for retail, residential and the missing weeks; see docs/data.md.
  sources: [counties, county_covariates, county_cases, facebook, placeiq, descartes, google_workplaces, nugent_transit]
  outcome: cases
  min_population: 40000
  exclude_regions: ["DC"]
  start: 2020-05-31
  end: 2020-11-08
  variants: [published, corrected]
  missing: drop # as the paper does
  confounders: [poverty, black, hispanic, drive_alone, female, under_18, uninsured, clinton]
  candidates:
    [log_density, crowding, rural, smoking, asian, over_65, some_college, income_inequality, log_income, air_pollution,
     obesity, diabetes, unemployment]
  exposures:
    single_tile: { multiply: [1.05, 1.07, 1.08], lower: 0, upper: 1 }
    tiles_visited: &tiles { add: [-0.04, -0.03], lower: -1, upper: 1.2 }
    dex: &dex { multiply: [0.75, 0.7, 0.65], lower: 0, upper: 9999 }
    dex_a: *dex
    m50: { multiply: [0.8, 0.7, 0.6], lower: 0, upper: 100 }
    m50_index: { multiply: [0.9, 0.85], lower: 0, upper: 500 }
    retail: { add: [-5, -4, -6], lower: -100, upper: 100, optional: true }
    workplaces: { add: [-3, -2, -4], lower: -100, upper: 100 }
    residential: &residential { add: [2, 1, 3], lower: -100, upper: 100, optional: true }
    transit: &transit { add: [-5, -10, -15], lower: -100, upper: 100 }
  comparisons:
    authors_rows: { outcome: stored_rate, exposures: { transit: *transit }, adjusted: [false], confounders: [], previous: null }
  sensitivity:
    e1_one_week_ahead: { lead: 1, adjusted: [true] }
    e2_current_cases: { previous: 0, adjusted: [true] }
    e3_screened:
      screen: 8
      shifts: all
      adjusted: [true]
      exposures: { dex_a: *dex, tiles_visited: *tiles, residential: *residential }
    e4_larger_shifts:
      screen: 4
      shifts: all
      adjusted: [true]
      exposures:
        dex_a: { multiply: [0.6, 0.5, 0.4], lower: 0, upper: 9999 }
        tiles_visited: { add: [-0.1, -0.15, -0.2], lower: -1, upper: 1.2 }
        residential: { add: [10, 15, 20], lower: -100, upper: 100, optional: true }
    four_weeks: { weeks: 4, adjusted: [true] } # and beside it, on the same outcome:
    one_week: { adjusted: [true] }
    other_shifts: { shifts: others, adjusted: [true] }
    no_trees: { learners: [mean, glm, gam], adjusted: [true] }
