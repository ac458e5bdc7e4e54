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
  nowcast:
    sources: [production, google_countries, google_country_means, weather]
    target: production
    indicators: [retail_mean, workplaces_mean]
    places: [AUT, BEL, BGD, BGR, BIH, BLR, BRA, CAN, CHL, COL, CRI, CZE, DEU, DNK,
      DOM, ECU, EGY, ESP, EST, FIN, FRA, GBR, GRC, HND, HRV, HUN, IDN, IND, IRL, ISR,
      ITA, JOR, JPN, KAZ, KOR, LKA, LTU, LUX, LVA, MDA, MEX, MKD, MLT, MNG, MYS, NLD,
      NOR, PAK, PER, PHL, POL, PRT, PRY, ROU, SGP, SLV, SRB, SVK, SVN, SWE, THA, TUR,
      UGA, URY, USA, VNM, ZAF]
    delays: {production: 45, retail_mean: 3, workplaces_mean: 3, retail: 7, grocery: 7,
      parks: 7, transit: 7, workplaces: 7, residential: 7}
    first: '2020-05-01'
    last: '2021-05-01'
    as_of: '2020-05-15'
    news_since: '2020-04-14'
    published:
      as_of: '2020-04-30'
      indicators: [retail, grocery, parks, transit, workplaces, residential]
      places: [ABW, ARG, ATG, BHS, BLZ, BOL, BRA, BRB, CHL, COL, CRI, DOM, ECU, GTM,
        HND, HTI, JAM, MEX, NIC, PAN, PER, PRI, PRY, SLV, TTO, URY, VEN]
      weather: [pm25, temperature]
      extend_from: '2019-01-01'
      ar_from: '2018-02-01'
      lags: [3, 4, 5]
      degree: 2
