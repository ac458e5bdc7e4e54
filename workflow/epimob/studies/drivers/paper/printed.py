"""The numbers that Lash, Sajeesh and Araz print. Tweets, and disinfectant as a predictor, are left out."""

HOUSTON = "4"
NEW_YORK = "2"
OMAHA = "40"
CITIES = (HOUSTON, NEW_YORK, OMAHA)

# Tables A1 to A3, below the diagonal, row by row.
CORRELATED = ("mask", "sanitizer", "cases", "deaths", "us_cases", "us_deaths")
CORRELATIONS = {
    HOUSTON: (-0.17, 0.28, -0.53, 0.22, -0.51, 0.34, 0.62, -0.73, 0.64, 0.6, 0.48, -0.64, 0.59, 0.63, 0.86),
    NEW_YORK: (-0.46, 0.64, -0.47, 0.14, -0.22, 0.54, 0.66, -0.83, 0.66, 0.29, 0.46, -0.68, 0.65, 0.4, 0.86),
    OMAHA: (-0.33, -0.02, -0.38, 0.02, -0.22, 0.19, 0.67, -0.69, 0.12, 0.21, 0.49, -0.6, 0.02, 0.21, 0.86),
}

# Tables 6 and 8, by city.
TEST_RMSE = {"retail": (8.15, 8.794, 9.184), "grocery": (9.426, 8.4, 29.53)}

# Each table's target, and by city its selected predictors with their signs.
TERMS = {
    (3, "mask"): ("+us_cases -cases -deaths", "+us_cases +cases -us_deaths", "+us_cases -us_deaths"),
    (4, "sanitizer"): ("-us_deaths -deaths", "-us_cases +cases -us_deaths", "-us_cases -cases"),
    (5, "disinfectant"): ("+us_cases -deaths -cases", "-us_deaths +cases", ""),
    (7, "retail"): (
        "+transit +cases -residential -sanitizer +parks +us_deaths",
        "-residential +deaths +parks +workplaces",
        "-parks +transit -residential +cases -sanitizer +us_cases -mask",
    ),
    (9, "grocery"): (
        "+sanitizer -cases -residential +parks +us_cases",
        "-residential -cases -mask -deaths +us_cases +workplaces",
        "+deaths +cases +workplaces +transit -residential +us_deaths -mask",
    ),
}
