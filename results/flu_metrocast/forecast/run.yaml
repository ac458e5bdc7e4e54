config_file: config/flu_metrocast.yaml
versions: {epimob: 0.1.0, python: 3.11.7, snakemake: 9.27.2, numpy: 2.4.6, pandas: 3.1.2,
  scipy: 1.17.1, numba: 0.68.1, statsmodels: 0.15.0, pmdarima: 2.1.1, xgboost-cpu: 3.2.0,
  pyarrow: 27.0.0, matplotlib: 3.11.2}
config:
  name: flu_metrocast
  seed: 0
  series: []
  claims: false
  simulated: false
  forecast:
    sources: [flu_metrocast]
    target: observation
    mobility: []
    places: [athens, austin, baltimore, bangor, beaumont, boston, boulder, charleston,
      cherokee, clt-area, colorado, colorado-springs, columbia, columbus, dallas,
      denver, deschutes, duluth, el-paso, eugene, fay-area, florence, floyd, frederick,
      georgia, greenville, hall, harford, henry, horry, houston, indiana, indianapolis,
      la-grange, larimer, lynn, macon, maine, marietta, maryland, massachusetts, medford,
      mesa, minneapolis, minnesota, montgomery, nenc, new-bedford, north-carolina,
      nyc, ogden, oregon, pittsfield, portland, portland-or, provo, roanoke, rochester,
      rock-hill, rtp-area, salem, salt-lake-city, san-antonio, savannah, senc, south-augusta,
      south-carolina, springfield, st-cloud, st-paul, texas, triad-area, utah, virginia,
      weld, wnc, worcester]
    models: [default]
    pool: 0
    zero: 0.0
    start: null
    windows: []
    horizons: [7, 28]
    future: true
    per: null
    left_out: {}
    fit_through: ['2026-06-20']
    engine: epimob
    rounds: ['2025-12-13', '2026-01-10', '2026-02-07']
    team_model: epimob-default
