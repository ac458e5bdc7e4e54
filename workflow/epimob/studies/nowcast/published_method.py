"""The paper's method for one country: the factor, its extension by the weather, MIDAS and the AR models."""

from contextlib import suppress
from itertools import combinations, product

import numpy as np
import pandas as pd
from statsmodels.tsa.ar_model import AutoReg

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.nowcasting.factor import NORMALISATIONS, Reading, extend, two_step_factor
from epimob.methods.nowcasting.midas import Midas, fit_midas
from epimob.methods.nowcasting.publication_delay import published
from epimob.studies.collector import Collector
from epimob.studies.nowcast.inputs import target_growth
from epimob.studies.nowcast.jobs import CountryJob
from epimob.studies.shaping import between

LEVEL = 0.9
FEWEST_AR_PERIODS = 8
EXPLODED = 1e100
OWN_LAGS = {"midas": 0, "midas_ar1": 1, "midas_ar2": 2}


def fit(job: CountryJob, data: Data, seed: int) -> Tables:
    found = Collector()
    as_of = pd.Timestamp(job.as_of)
    with found.attempt(job.place, "published"):
        factor = _add_factor(found, job, data)
        growth = published(target_growth(data, job.target, [job.place]), as_of, job.delays[job.target])
        growth = growth[job.place].dropna()
        if not job.weather:
            if len(growth):
                _add_regressions(found, job, growth, factor)
            return found.tables()
        weather = between(_known(job, data, job.weather), job.extend_from, None)
        if growth.empty or weather.isna().all(axis=None):
            return found.tables()  # the factor is all that the data allows
        weather = weather.reindex(pd.date_range(weather.index[0], as_of))
        index, correlations = extend(factor, weather, Reading())
        found.add("weather", correlations.rename("correlation").rename_axis("variable").reset_index(), place=job.place)
        found.add("extended", index.rename("index").rename_axis("date").reset_index(), place=job.place)
        lags = _add_regressions(found, job, growth, index)
        for variables, aic in _explanatory(job, growth, index, weather, lags).items():
            found.add("explanatory", {"variables": variables, "aic": aic}, place=job.place)
        _add_readings(found, job, growth, factor, weather)
    return found.tables()


def _known(job: CountryJob, data: Data, names: list[str]) -> pd.DataFrame:
    """Dates × variables, as published."""
    as_of = pd.Timestamp(job.as_of)
    columns = {}
    for name in names:
        known = published(data.wide(name, [job.place]), as_of, job.delays.get(name, 0))
        if known.empty:
            raise CannotFit(f"{name} has no values published by {job.as_of}.")
        columns[name] = known[job.place]
    return pd.DataFrame(columns)


def _add_factor(found: Collector, job: CountryJob, data: Data) -> pd.Series:
    stay_home = [name for name in job.indicators if data.variable(name).stay_home]
    factor = two_step_factor(_known(job, data, job.indicators), stay_home)
    daily = pd.DataFrame({"factor": factor.smoothed, "component": factor.component})
    found.add("factor", daily.rename_axis("date").reset_index(), place=job.place)
    loadings = factor.loadings.rename("loading").rename_axis("indicator").reset_index()
    found.add("loadings", loadings, place=job.place, persistence=factor.persistence)
    return factor.smoothed


def _best_midas(job: CountryJob, growth: pd.Series, index: pd.Series) -> Midas:
    if not np.abs(index).max() < EXPLODED:
        raise CannotFit("Equation 6's running product exploded.")
    models = [fit_midas(growth, index, lags, degree=job.degree) for lags in job.lags]
    return min(models, key=lambda model: model.aic)


def _add_regressions(found: Collector, job: CountryJob, growth: pd.Series, index: pd.Series) -> int:
    """The autoregressions and the three MIDAS models. Returns the number of daily lags that AIC chose."""
    lags = _best_midas(job, growth, index).lag_coefficients.size
    sample = _autoregression_sample(job, growth)
    first = sample.index[-1] + 1
    last = max(pd.Period(job.as_of, sample.index.freq), first)
    for order in (1, 2):
        autoregression = AutoReg(sample, order).fit()
        ahead = autoregression.get_prediction(first, last).summary_frame(1 - LEVEL).drop(columns="mean_se")
        _add_model(found, job, f"ar{order}", growth, autoregression.fittedvalues, ahead, {})
    for name, own_lags in OWN_LAGS.items():
        midas = fit_midas(growth, index, lags, own_lags=own_lags, degree=job.degree)
        _add_model(found, job, name, growth, midas.fitted, midas.predict(level=LEVEL), {"lags": lags, "aic": midas.aic})
    return lags


def _autoregression_sample(job: CountryJob, growth: pd.Series) -> pd.Series:
    sample = growth[pd.Period(job.ar_from, growth.index.freq) :] if job.ar_from else growth
    if len(sample) < FEWEST_AR_PERIODS or len(pd.period_range(sample.index[0], sample.index[-1])) > len(sample):
        raise CannotFit(f"The autoregressions need {FEWEST_AR_PERIODS} periods without a gap.")
    return sample


def _add_model(
    found: Collector,
    job: CountryJob,
    model: str,
    growth: pd.Series,
    fitted: pd.Series,
    ahead: pd.DataFrame,
    details: dict[str, float],
) -> None:
    """In-sample errors, as the paper's appear to be, and the projections."""
    labels = {"place": job.place, "model": model}
    actual = growth[fitted.index]
    errors = fitted - actual
    summary = {"n": len(fitted), "rmse": np.sqrt((errors**2).mean()), "r_squared": 1 - errors.var() / actual.var()}
    found.add("regressions", summary | details, **labels)
    found.add("fitted", pd.DataFrame({"month": fitted.index.astype(str), "fitted": fitted.to_numpy()}), **labels)
    rows = ahead.set_axis(["growth", "lower", "upper"], axis=1).assign(month=ahead.index.astype(str))
    found.add("nowcasts", rows, **labels, as_of=pd.Timestamp(job.as_of), variant="published", elapsed=np.nan)


def _explanatory(job: CountryJob, growth: pd.Series, index: pd.Series, weather: pd.DataFrame, lags: int) -> pd.Series:
    """The paper's Table 3: the AIC of every set of daily series, or NaN if the periods are too few for it."""
    series = {"index": index, **weather.interpolate(limit_area="inside").dropna(axis=1, how="all")}
    sets = [names for size in range(len(series)) for names in combinations(series, size + 1)]
    criteria = pd.Series(np.nan, [" + ".join(names) for names in sets])
    for position, names in enumerate(sets):
        with suppress(CannotFit):
            chosen = {name: series[name] for name in names}
            criteria.iloc[position] = fit_midas(growth, chosen, lags, degree=job.degree).aic
    return criteria


def _add_readings(
    found: Collector, job: CountryJob, growth: pd.Series, factor: pd.Series, weather: pd.DataFrame
) -> None:
    """The paper's results under each reading of equation 6. One whose product explodes has none."""
    for normalised, weighted in product(NORMALISATIONS, [True, False]):
        extended, _ = extend(factor, weather, Reading(normalised, weighted))
        row = {"largest_index": extended.abs().max(), "smallest_index": extended.abs().min()}
        with suppress(CannotFit):
            row |= _results(job, growth, extended, weather)
        found.add("readings", row, place=job.place, normalised=normalised, weighted=weighted)


def _results(job: CountryJob, growth: pd.Series, index: pd.Series, weather: pd.DataFrame) -> dict[str, object]:
    model = _best_midas(job, growth, index)
    lags = model.lag_coefficients.size
    projections = model.predict()["prediction"]
    with_own_lags = [fit_midas(growth, index, lags, own_lags=own_lags, degree=job.degree) for own_lags in (1, 2)]
    return {
        "r_squared": model.r_squared,
        "first_projection": projections.iloc[0],
        "last_projection": projections.iloc[-1],
        "rmse_with_own_lags": min(np.sqrt(each.ssr / each.n) for each in with_own_lags),
        "best_variables": _explanatory(job, growth, index, weather, lags).idxmin(),
    }
