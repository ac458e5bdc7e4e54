"""Fitting and recording one region's lag models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from epimob.data.store import Data
from epimob.errors import CannotFit
from epimob.methods.common.calendar import step_days
from epimob.methods.lag.lag_model import VARIANTS, Z_SCORE_KNOTS, LagModel, Variant, compare, fit_lag_model
from epimob.studies.jobs import Collector
from epimob.studies.shaping import long

VALUES = np.arange(-2, 2.5, 0.5)
PLACEBO_WEEKS = range(5, 13)


@dataclass(frozen=True)
class Panel:
    """Counts and an exposure, as dates × places, with each place's population and covariates."""

    counts: pd.DataFrame
    exposure: pd.DataFrame
    places: pd.DataFrame
    max_lag: int

    def fit(self, variant: Variant, exposure: pd.DataFrame | None = None) -> LagModel:
        moved = self.exposure if exposure is None else exposure
        rows = (
            long(self.counts, "the counts")
            .merge(long(moved, "the exposure"), how="outer")
            .join(self.places, on="place")
        )
        covariates = list(self.places.columns.drop("population"))
        return fit_lag_model(
            rows, "the counts", "the exposure", covariates, self.max_lag, variant=variant, knots=Z_SCORE_KNOTS
        )


def places_in(data: Data, region: str, variable: str) -> list[str]:
    regions = data.regions(data.places_with(variable))
    if not (chosen := list(regions.index[regions == region])):
        raise CannotFit("No place of this region has an index.")
    return chosen


def record(found: Collector, panels: dict[str, Panel], variant: str, region: str) -> None:
    """Fit each exposure, and compare the first with the second."""
    models = {}
    for exposure, panel in panels.items():
        with found.attempt(region, f"{exposure}, {variant}"):
            model = models[exposure] = panel.fit(VARIANTS[variant])
            labels = {"region": region, "exposure": exposure, "variant": variant}
            found.add(
                "fits",
                {name: getattr(model, name) for name in ("n", "deviance", "edf", "scale", "converged")},
                **labels,
            )
            found.add("cumulative", model.cumulative(VALUES), **labels)
            found.add("lags", model.by_lag(VALUES[VALUES != 0]), **labels)
    if len(models) == 2 and len({model.n for model in models.values()}) == 1:
        (name, index), (_, single) = models.items()
        if variant == "published":  # a chi-squared test, as if the models were nested
            gain = single.deviance - index.deviance
            p_value = chdtrc(max(abs(index.edf - single.edf), 1), max(gain, 0) / index.scale)
        else:
            gain, p_value = compare(index, single)
        found.add(
            "comparison", {"deviance_gain": gain, "p_value": p_value}, region=region, exposure=name, variant=variant
        )


def placebos(found: Collector, panel: Panel, **labels: str) -> None:
    """The model on exposures that cannot be causes: the future, and the series rotated by whole weeks."""
    week, exposure = 7 // step_days(panel.counts.index), panel.exposure
    false = {"future": exposure.shift(-panel.max_lag - 1)}
    for weeks in PLACEBO_WEEKS:
        if panel.max_lag < weeks * week < len(exposure) - panel.max_lag:
            whole = exposure.iloc[: len(exposure) // week * week]
            false[f"rotated {weeks:02d} weeks"] = pd.DataFrame(
                np.roll(whole, weeks * week, axis=0), whole.index, whole.columns
            )
    for name, moved in false.items():
        with found.attempt(labels["region"], f"placebo: {name}"):
            model = panel.fit(VARIANTS["corrected"], moved)
            naive = model.without_jackknife().cumulative([1.0])["std_error"]
            found.add("placebo", model.cumulative([1.0]).assign(model_std_error=naive), **labels, placebo=name)
