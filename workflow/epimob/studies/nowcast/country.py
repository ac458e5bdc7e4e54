"""The paper's method for one country: the factor, its extension by the weather, MIDAS and the AR models."""

from itertools import combinations, product

import numpy as np
import pandas as pd
from statsmodels.tsa.ar_model import AutoReg

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.errors import CannotFit
from epimob.methods.nowcasting.factor import Reading, extend, two_step_factor
from epimob.methods.nowcasting.midas import Midas, fit_midas, joint_aic
from epimob.methods.nowcasting.publication_delay import published
from epimob.settings.nowcast import Nowcast, Published
from epimob.studies.jobs import Collector
from epimob.studies.nowcast.inputs import known_days, log_growth, target_levels
from epimob.studies.shaping import between

LEVEL = 0.9


def fit(settings: Nowcast, data: Data, place: str, seed: int) -> Tables:
    found, paper = Collector(), settings.published
    assert paper
    as_of = pd.Timestamp(paper.as_of)

    def known(names: list[str]) -> pd.DataFrame:
        return pd.DataFrame({n: known_days(settings, data, n, data.wide(n, [place]), as_of)[place] for n in names})

    with found.attempt(place, "published"):
        factor = two_step_factor(known(paper.indicators), [n for n in paper.indicators if data.variable(n).stay_home])
        daily = pd.DataFrame({"factor": factor.smoothed, "component": factor.component})
        found.add("factor", daily.rename_axis("date").reset_index(), place=place)
        loadings = factor.loadings.rename("loading").rename_axis("indicator").reset_index()
        found.add("loadings", loadings.assign(persistence=factor.persistence), place=place)
        levels = published(target_levels(settings, data, [place]), as_of, settings.delays[settings.target])
        growth = log_growth(levels)[place].dropna()
        weather = between(known(paper.weather), paper.extend_from, None) if paper.weather else None
        if growth.empty or (weather is not None and weather.isna().all(axis=None)):
            return found.tables()  # the factor is all that the data allows
        index = factor.smoothed
        if weather is not None:
            weather = weather.reindex(pd.date_range(weather.index[0], as_of))
            index, correlations = extend(factor.smoothed, weather, Reading())
            found.add("weather", correlations.rename("correlation").rename_axis("variable").reset_index(), place=place)
            found.add("extended", index.rename("index").rename_axis("date").reset_index(), place=place)
        lags = _best(paper, growth, index).lag_coefficients.size
        _autoregressions(found, paper, growth, place)
        for own in (0, 1, 2):
            name = f"midas_ar{own}" if own else "midas"
            model = fit_midas(growth, index, lags, own_lags=own, degree=paper.degree)
            _record(
                found, paper, place, name, growth, model.fitted, model.predict(level=LEVEL), lags=lags, aic=model.aic
            )
        if weather is not None:
            _alternatives(found, paper, growth, factor.smoothed, index, weather, lags, place)
    return found.tables()


def _best(paper: Published, growth: pd.Series, index: pd.Series) -> Midas:
    if not np.abs(index).max() < 1e100:
        raise CannotFit("Equation 6's running product exploded.")
    return min(
        (fit_midas(growth, index, lags, degree=paper.degree) for lags in paper.lags), key=lambda model: model.aic
    )


def _autoregressions(found: Collector, paper: Published, growth: pd.Series, place: str) -> None:
    sample = growth[pd.Period(paper.ar_from, growth.index.freq) :] if paper.ar_from else growth
    sample = sample.reindex(pd.period_range(sample.index[0], sample.index[-1]))
    if len(sample) < 8 or sample.isna().any():
        raise CannotFit("The autoregressions need eight periods without a gap.")
    for order in (1, 2):
        model = AutoReg(sample, order).fit()
        last = max(pd.Period(paper.as_of, sample.index.freq), sample.index[-1] + 1)
        ahead = model.get_prediction(sample.index[-1] + 1, last).summary_frame(1 - LEVEL).drop(columns="mean_se")
        _record(found, paper, place, f"ar{order}", growth, model.fittedvalues, ahead)


def _record(
    found: Collector,
    paper: Published,
    place: str,
    model: str,
    growth: pd.Series,
    fitted: pd.Series,
    ahead: pd.DataFrame,
    **extra: float,
) -> None:
    """In-sample errors, as the paper's appear to be, and the projections."""
    actual = growth[fitted.index]
    row = {
        "n": len(fitted),
        "rmse": np.sqrt(((fitted - actual) ** 2).mean()),
        "r_squared": 1 - (fitted - actual).var() / actual.var(),
    }
    found.add("regressions", row | extra, place=place, model=model)
    found.add(
        "_fitted",
        pd.DataFrame({"month": fitted.index.astype(str), "fitted": fitted.to_numpy()}),
        place=place,
        model=model,
    )
    rows = ahead.set_axis(["growth", "lower", "upper"], axis=1).assign(place=place, month=ahead.index.astype(str))
    found.add("nowcasts", rows, as_of=pd.Timestamp(paper.as_of), model=model, variant="published")


def _alternatives(
    found: Collector,
    paper: Published,
    growth: pd.Series,
    factor: pd.Series,
    index: pd.Series,
    weather: pd.DataFrame,
    lags: int,
    place: str,
) -> None:
    """The paper's Table 3, and the nowcast under each reading of equation 6."""
    series = {"index": index, **weather.interpolate(limit_area="inside").dropna(axis=1, how="all")}
    for names in (chosen for size in range(1, len(series) + 1) for chosen in combinations(series, size)):
        with found.attempt(place, f"AIC of {' + '.join(names)}"):
            aic = joint_aic(growth, [series[name] for name in names], lags, paper.degree)
            found.add("explanatory", {"variables": " + ".join(names), "aic": aic}, place=place)
    for reading in (Reading(*choice) for choice in product(["change", "z-score"], [True, False])):
        extended = extend(factor, weather, reading)[0]
        row = {"largest_index": extended.abs().max(), "smallest_index": extended.abs().min()}
        with found.attempt(place, f"equation 6 with {reading}"):
            model = _best(paper, growth, extended)
            row |= {"r_squared": model.r_squared, "last_projection": model.predict()["prediction"].iloc[-1]}
        found.add("readings", row, place=place, normalised=reading.normalised, weighted=reading.weighted)
