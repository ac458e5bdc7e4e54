"""Fitting and recording one region's lag models."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.lag.bases import Z_SCORE_KNOTS
from epimob.methods.lag.comparison import compare
from epimob.methods.lag.lag_model import VARIANTS, LagModel, Variant
from epimob.studies.collector import Collector
from epimob.studies.lag_models import Panel, fit_summary, with_both_errors

VALUES = np.arange(-2, 2.5, 0.5)
PLACEBO_WEEKS = range(5, 13)


def fit_index(panel: Panel, variant: Variant = VARIANTS["corrected"]) -> LagModel:
    """The model of an exposure that is a z-score, against 0."""
    return panel.fit(variant=variant, reference=0, knots=None if variant.adaptive_knots else Z_SCORE_KNOTS)


def places_in(data: Data, regions: list[str], variable: str) -> list[str]:
    region_of = data.regions(data.places_with(variable))
    if not (chosen := list(region_of.index[region_of.isin(regions)])):
        raise CannotFit("No place of this region has an index.")
    return chosen


def add_models(found: Collector, panels: dict[str, Panel], variant: str, region: str) -> None:
    """Fit each exposure, and compare the first with the second."""
    models = {}
    for exposure, panel in panels.items():
        with found.attempt(region, f"{exposure}, {variant}"):
            model = fit_index(panel, VARIANTS[variant])
            models[exposure] = model
            labels = {"region": region, "exposure": exposure, "variant": variant}
            found.add("fits", fit_summary(model), **labels)
            found.add("cumulative", model.cumulative(VALUES), **labels)
            found.add("lags", model.by_lag(VALUES[VALUES != 0]), **labels)
    if len(models) == 2:
        index, single = models.values()
        if index.n == single.n:
            gain, p_value = TESTS[variant](index, single)
            row = {"deviance_gain": gain, "p_value": p_value}
            found.add("comparison", row, region=region, exposure=next(iter(models)), variant=variant)


def _as_if_nested(index: LagModel, single: LagModel) -> tuple[float, float]:
    """The paper's chi-squared test of the gain in deviance."""
    gain = single.deviance - index.deviance
    freedom = max(abs(index.edf - single.edf), 1)
    return gain, chdtrc(freedom, max(gain, 0) / index.scale)


TESTS: dict[str, Callable[[LagModel, LagModel], tuple[float, float]]] = {
    "published": _as_if_nested,
    "corrected": compare,
}


def add_placebos(found: Collector, panel: Panel, region: str, exposure: str) -> None:
    for name, moved in _false_exposures(panel).items():
        with found.attempt(region, f"placebo: {name}"):
            rows = with_both_errors(fit_index(replace(panel, exposure=moved)), np.ones(1))
            found.add("placebo", rows, region=region, exposure=exposure, placebo=name)


def _false_exposures(panel: Panel) -> dict[str, pd.DataFrame]:
    """Exposures that cannot be causes: the future, and the series rotated by whole weeks."""
    week = 7 // step_days(panel.counts.index)
    length = len(panel.exposure)
    whole_weeks = panel.exposure.iloc[: length // week * week]
    false = {"future": panel.exposure.shift(-panel.max_lag - 1)}
    for weeks in PLACEBO_WEEKS:
        if panel.max_lag < weeks * week < length - panel.max_lag:
            rotated = np.roll(whole_weeks, weeks * week, axis=0)
            false[f"rotated {weeks:02d} weeks"] = pd.DataFrame(rotated, whole_weeks.index, whole_weeks.columns)
    return false
