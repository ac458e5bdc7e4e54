"""A fitted lag model: its rate ratios, its exposure of least risk, and the counts that it attributes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from epimob.errors import listing
from epimob.methods.common.arguments import number, number_list, whole_number
from epimob.methods.common.confidence_level import check_level
from epimob.methods.common.constants import TINY
from epimob.methods.common.splines import CubicSpline
from epimob.methods.lag.history import History
from epimob.methods.lag.uncertainty import Uncertainty

LEAST_RISK_QUANTILES = (0.01, 0.99)  # beyond these, noise too often makes the least risk
LEAST_RISK_POINTS = 500
DRAWS = 2000


@dataclass(frozen=True, repr=False)
class LagModel:
    """A fitted distributed-lag model. Its rate ratios compare an exposure with `reference`.

    Attributes
    ----------
    n : int
        The rows used.
    deviance : float
        The Poisson deviance.
    deviances : numpy.ndarray
        The deviance of each date used, summed over places.
    edf : float
        The effective degrees of freedom.
    scale : float
        The dispersion: a count's variance over its mean.
    converged : bool
        Whether the fit settled within its iterations.
    reference : float
        The exposure whose rate ratio is 1.
    least_risk : float
        The exposure with the lowest cumulative risk, between the 1st and 99th percentiles.
    max_lag : int
        The longest lag, in the data's periods.
    exposure_basis, lag_basis : CubicSpline
        The two margins of the surface f. Each has its `.knots`.
    coefficients : numpy.ndarray
        The coefficients of f, with the lag functions running fastest.
    uncertainty, if_independent : Uncertainty
        The covariance of `coefficients`, and what it would be if rows were independent.
    history : History
        The `.exposures` that were fitted, and their `.sustained` means over the lags.
    regions : dict of LagModel
        If a `region` was given, each one's curve, pooled toward this overall one.
    unpooled : dict of LagModel
        Each region's fit from its own rows alone.
    left_out : dict of str
        The regions that could not be fitted, with the reasons.
    """

    n: int
    deviances: np.ndarray
    edf: float
    scale: float
    converged: bool
    reference: float
    max_lag: int
    exposure_basis: CubicSpline
    lag_basis: CubicSpline
    coefficients: np.ndarray
    uncertainty: Uncertainty
    if_independent: Uncertainty
    history: History
    regions: dict[Any, LagModel] = field(default_factory=dict)
    unpooled: dict[Any, LagModel] = field(default_factory=dict)
    left_out: dict[Any, str] = field(default_factory=dict)

    @property
    def deviance(self) -> float:
        """The Poisson deviance of all rows."""
        return float(self.deviances.sum())

    @property
    def covariances(self) -> list[tuple[np.ndarray, float]]:
        """The parts whose sum is the covariance of `coefficients`, each with its degrees of freedom."""
        return self.uncertainty.parts

    @cached_property
    def least_risk(self) -> float:
        """The exposure with the lowest cumulative risk, between the 1st and 99th percentiles."""
        return float(self._least_risks(self.coefficients[None])[0])

    def least_risk_interval(self, level: float = 0.95, seed: int = 0) -> tuple[float, float]:
        """Where the risk is least, over curves drawn from the fit's uncertainty.

        Parameters
        ----------
        level : float, default 0.95
            The coverage of the interval, between 0 and 1.
        seed : int, default 0
            The seed of the draws.

        Returns
        -------
        tuple of float
            The lower and the upper end.
        """
        check_level(level)
        errors = self.uncertainty.draws(np.random.default_rng(whole_number(seed, "seed")), DRAWS)
        lower, upper = np.quantile(self._least_risks(self.coefficients + errors), [0.5 - level / 2, 0.5 + level / 2])
        return float(lower), float(upper)

    def cumulative(self, values: Sequence[float] | np.ndarray, level: float = 0.95) -> pd.DataFrame:
        """The log rate ratio of each value, summed over the lags that follow it.

            log RR(x) = Σₗ f(x, l) − f(reference, l)

        Parameters
        ----------
        values : sequence of float
            The exposures x.
        level : float, default 0.95
            The coverage of the intervals, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            One row a value, with value, log_rr, std_error, lower and upper. `detectable` is the smallest
            true log_rr that the interval would tell from zero 4 times in 5, and `outside` marks a value
            beyond all the exposures fitted.
        """
        return self._at(values, self._all_lags, level)

    def by_lag(self, values: Sequence[float] | np.ndarray, level: float = 0.95) -> pd.DataFrame:
        """The log rate ratio of each value at each single lag.

            log RR(x, l) = f(x, l) − f(reference, l)

        Parameters
        ----------
        values : sequence of float
            The exposures x.
        level : float, default 0.95
            The coverage of the intervals, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            One row a value and lag, with the columns of `cumulative`, and lag.
        """
        table = self._at(values, self._each_lag, level)
        table.insert(1, "lag", np.arange(len(table)) % (self.max_lag + 1))
        return table

    def shifted(self, by: float, level: float = 0.95) -> pd.DataFrame:
        """The mean log rate ratio of adding the same amount to every exposure that was seen.

            meanₜ Σₗ f(xₜ + δ, l) − f(xₜ, l)

        An exposure that swings from day to day never stays at one value, but may well stay a little higher.

        Parameters
        ----------
        by : float
            The amount δ.
        level : float, default 0.95
            The coverage of the interval, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            One row, with shift, log_rr, std_error, lower, upper and detectable.
        """
        seen = self.history.exposures
        change = (self.exposure_basis(seen + number(by, "by")) - self.exposure_basis(seen)).mean(axis=0)
        contrast = np.kron(change, self._all_lags)
        table = self.uncertainty.table(contrast @ self.coefficients, contrast, level)
        table.insert(0, "shift", float(by))
        return table

    def attributable(self, level: float = 0.95) -> pd.DataFrame:
        """The share and number of the counts that would not have occurred at the reference exposure.

            AF = Σₜ (1 − 1 / RR(xₜ)) ȳₜ / Σₜ ȳₜ,    ȳₜ the mean count on day t and its lags

        This looks forward from each exposure. The intervals are symmetric in the log of the counts that remain.

        Parameters
        ----------
        level : float, default 0.95
            The coverage of the intervals, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            Indexed by `all`, `below` and `above`, for the exposures on each side of the reference. It has
            fraction, lower and upper, then number, number_lower and number_upper.
        """
        exposures = self.history.exposures
        total = self.history.burdens.sum()
        curve = self._from_reference(exposures)
        log_rr = curve @ (self.coefficients.reshape(curve.shape[1], -1) @ self._all_lags[0])
        sides = np.array([exposures != self.reference, exposures < self.reference, exposures > self.reference])
        exposed = sides * self.history.burdens / total
        remaining = exposed * np.exp(-log_rr)
        exposed_share = exposed.sum(axis=1) + TINY
        remaining_share = remaining.sum(axis=1) + TINY
        gradient = np.kron(remaining @ curve / remaining_share[:, None], self._all_lags)
        ratios = self.uncertainty.table(np.log(exposed_share / remaining_share), gradient, level)
        fractions = -np.expm1(-ratios[["log_rr", "lower", "upper"]].to_numpy()) * exposed_share[:, None]
        columns = ["fraction", "lower", "upper", "number", "number_lower", "number_upper"]
        return pd.DataFrame(np.hstack([fractions, fractions * total]), ["all", "below", "above"], columns)

    def without_jackknife(self) -> LagModel:
        """The same fit with the model's own intervals, which take rows as independent, as dlnm's do.

        Returns
        -------
        LagModel
            A copy whose `uncertainty` is `if_independent`.
        """
        return replace(self, uncertainty=self.if_independent)

    def summary(self) -> str:
        """Describe the fit.

        Returns
        -------
        str
            Its size and deviance, and the cumulative log rate ratio at each knot with a 95% interval.
        """
        ratios = self.cumulative(self.exposure_basis.knots).set_index("value")[["log_rr", "lower", "upper"]]
        warning = "" if self.converged else " (NOT CONVERGED)"
        fitted = f"deviance {self.deviance:.1f}, edf {self.edf:.1f}, scale {self.scale:.3g}{warning}"
        lines = [f"Lag model on {self.n} rows: {fitted}"]
        if self.regions:
            lines.append(f"Pooled over the regions {listing(self.regions)}")
        lines += [f"Left out {region}: {reason}" for region, reason in self.left_out.items()]
        lines.append(f"Cumulative log rate ratio against {self.reference:.3g}, lags 0 to {self.max_lag}:")
        return "\n".join([*lines, str(ratios.round(3))])

    def __repr__(self) -> str:
        return self.summary()

    @property
    def _each_lag(self) -> np.ndarray:
        return self.lag_basis(np.arange(self.max_lag + 1.0))

    @property
    def _all_lags(self) -> np.ndarray:
        return self._each_lag.sum(axis=0, keepdims=True)

    def _from_reference(self, exposures: np.ndarray) -> np.ndarray:
        return self.exposure_basis(exposures) - self.exposure_basis(np.array([self.reference]))

    def _at(self, values: Sequence[float] | np.ndarray, lag_functions: np.ndarray, level: float) -> pd.DataFrame:
        """One log rate ratio for each value and each row of `lag_functions`."""
        exposures = np.array(number_list(values, "values", allow_missing=True))
        contrasts = np.kron(self._from_reference(exposures), lag_functions)
        table = self.uncertainty.table(contrasts @ self.coefficients, contrasts, level)
        table.insert(0, "value", np.repeat(exposures, len(lag_functions)))
        return table.assign(outside=self.history.outside(table["value"].to_numpy()))

    def _least_risks(self, coefficients: np.ndarray) -> np.ndarray:
        """For each row of coefficients, the exposure at which its curve is lowest."""
        low, high = np.quantile(self.history.exposures, LEAST_RISK_QUANTILES)
        candidates = np.linspace(low, high, LEAST_RISK_POINTS)
        risks = coefficients @ np.kron(self.exposure_basis(candidates), self._all_lags).T
        return candidates[risks.argmin(axis=1)]
