"""Algorithms B.1 and B.2 as a plain loop over statsmodels' OLS, for the tests and the benchmark."""

import numpy as np
import pandas as pd
import statsmodels.api as sm


def plain_sfps_bve(data, target, predictors, max_lag):
    lags = {(name, lag): data[name].shift(lag) for name in predictors for lag in range(1, max_lag + 1)}
    complete = pd.DataFrame(lags).notna().all(axis=1) & data[target].notna()
    y = data[target][complete].to_numpy()
    lags = {term: values[complete].to_numpy() for term, values in lags.items()}

    def ols(response, terms):
        return sm.OLS(response, np.column_stack([np.ones(len(y)), *(lags[term] for term in terms)])).fit()

    chosen = []
    while True:
        fits = {term: ols(y, [*chosen, term]).pvalues[1:] for term in lags if term[0] not in dict(chosen)}
        admitted = {term: p_values[-1] for term, p_values in fits.items() if p_values.max() <= 0.05}
        if not admitted:
            break
        chosen.append(min(admitted, key=admitted.get))
    while len(chosen) > 1:
        vifs = {
            term: round(1 / (1 - ols(lags[term], set(chosen) - {term}).rsquared), 8) for term in lags if term in chosen
        }
        if max(vifs.values()) <= 4:
            break
        chosen.remove(max(vifs, key=vifs.get))
    return set(chosen)
