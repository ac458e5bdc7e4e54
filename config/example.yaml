# All five studies on a small simulated world, whose true answers are known.
name: example
simulate: {}

# Everything below is also what `epimob init` writes. config/README.md explains every key.

# Each series file has a place, a date, and one column a variable.
# A variable is `new` counts, `cumulative` counts, a `rate`, a `level`, or a `change` from baseline.
series:
  - file: resources/simulated/example/cities.csv
    variables: { cases: new, walking: change, shopping: change, alerts: level, temperature: level, rainfall: level }
  - file: resources/simulated/example/counties.csv
    variables:
      admissions: new
      trips: level
      distance: level
      time_at_home: { kind: level, stay_home: true } # more of it is less movement
  - file: resources/simulated/example/districts.csv
    weeks_dated_by: end
    variables: { infections: new, outings: change }
  - file: resources/simulated/example/countries_daily.csv
    variables: { freight: change, commuting: change, power: change }
  - file: resources/simulated/example/countries_monthly.csv
    variables: { output: level }

# One row a place, with any of name, region, population and covariates.
places: resources/simulated/example/places.csv

# Keep the studies that you want, and delete the rest.
drivers: # which lagged variables predict a series
  variants: [published, corrected]
  resamples: 30
  models:
    - { target: shopping, predictors: [alerts, temperature, rainfall] }

mobility_index: # an index of several metrics, and its delayed association with counts
  outcome: admissions
  metrics: [trips, distance, time_at_home]
  single: trips
  batches: 2

forecast: # tested on a past window, then run into the future
  target: cases
  mobility: [walking]
  models: [default, lme, sir, sarima, gbrt]
  horizons: [14]

nowcast: # a monthly series from daily ones
  target: output
  indicators: [freight, commuting, power]
  first: 2021-02-01
  published:
    as_of: 2021-06-20
    indicators: [freight, commuting, power]
    places: ["Country 1"]
    lags: [60]

policy: # what shifting an exposure would do to a later outcome
  outcome: infections
  exposures:
    outings: { add: [-4] }
  confounders: [crowding, income]
