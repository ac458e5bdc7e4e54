"""A fitted seasonal ARIMA model, and its forecasts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.signal import lfilter, lfiltic
from scipy.special import ndtri

from epimob.methods.common.arguments import whole_number
from epimob.methods.common.confidence_level import check_level
from epimob.methods.forecasting import arma_likelihood as arma
from epimob.methods.forecasting.sarima_series import Series


@dataclass(frozen=True, repr=False)
class Sarima:
    """A regression with seasonal ARIMA errors, as `auto_sarima` returns it.

    Attributes
    ----------
    order : tuple of int
        (p, d, q).
    seasonal_order : tuple of int
        (P, D, Q, period).
    constant : bool
        Whether the model has a mean or, after one difference, a drift.
    log_likelihood : float
        The exact Gaussian log-likelihood of the differenced series.
    aicc : float
        Akaike's criterion, corrected for small samples.
    sigma2 : float
        The variance of the innovations.
    regression : Series
        The constant and each regressor's coefficient; zero for one that is not in the model.
    residuals : ndarray
        The innovations, scaled to a common variance, one for each differenced value.
    notes : tuple of str
        What was dropped or simplified on the way.
    """

    order: tuple[int, int, int]
    seasonal_order: tuple[int, int, int, int]
    constant: bool
    log_likelihood: float
    aicc: float
    sigma2: float
    regression: pd.Series
    residuals: np.ndarray
    notes: tuple[str, ...]
    _ar: np.ndarray
    _ma: np.ndarray
    _next: np.ndarray
    _errors: np.ndarray
    _series: Series

    def forecast(self, steps: int, regressors: ArrayLike | None = None) -> np.ndarray:
        """The means of the next values.

        Parameters
        ----------
        steps : int
            How many values to forecast.
        regressors : array or DataFrame, optional
            The regressors' future values, one row a step. They are matched by name and by date, where
            they and the fitted data have them. Without them, their last season repeats.

        Returns
        -------
        ndarray
            One mean a step.
        """
        steps = whole_number(steps, "steps", least=1)
        if regressors is None:
            last_season = self._series.x[-self.seasonal_order[3] :]
            future = np.resize(last_season, (steps, last_season.shape[1]))
        else:
            future = self._series.future_regressors(regressors, steps)
        time = len(self._errors) + np.arange(1, steps + 1)
        design = np.column_stack([constant_column(time, self._delta()), future])
        return self._future_errors(steps) + design @ self.regression.to_numpy()

    def standard_errors(self, steps: int) -> np.ndarray:
        """The standard errors of the next values, σ √(ψ₀² + … + ψₕ₋₁²), taking the parameters as known.

        Parameters
        ----------
        steps : int
            How many values to forecast.

        Returns
        -------
        ndarray
            One standard error a step.
        """
        steps = whole_number(steps, "steps", least=1)
        psi = arma.impulse_response(np.convolve(self._ar, self._delta()), self._ma, steps)
        return np.sqrt(self.sigma2 * np.cumsum(psi**2))

    def interval(self, steps: int, level: float = 0.95, regressors: ArrayLike | None = None) -> pd.DataFrame:
        """Normal prediction intervals for the next values.

        Parameters
        ----------
        steps : int
            How many values to forecast.
        level : float
            The intervals' coverage, between 0 and 1.
        regressors : array or DataFrame, optional
            The regressors' future values, as for `forecast`.

        Returns
        -------
        DataFrame
            Columns mean, lower and upper, one row a step.
        """
        check_level(level)
        mean = self.forecast(steps, regressors)
        margin = ndtri(0.5 + level / 2) * self.standard_errors(steps)
        return pd.DataFrame({"mean": mean, "lower": mean - margin, "upper": mean + margin})

    def summary(self) -> str:
        """The orders, the AICc and any notes.

        Returns
        -------
        str
            The text that printing the model shows.
        """
        name = f"SARIMA{self.order}{self.seasonal_order[:3]}[{self.seasonal_order[3]}]"
        if self.constant:
            name += " with a constant"
        return "\n".join([f"{name}, AICc {self.aicc:.2f}", *self.notes])

    def __repr__(self) -> str:
        return self.summary()

    def _delta(self) -> np.ndarray:
        return difference_polynomial(self.order[1], self.seasonal_order[1], self.seasonal_order[3])

    def _future_errors(self, steps: int) -> np.ndarray:
        """The regression's next errors: the filter's predictions, continued by the AR part, with differences undone."""
        differenced = self._next.tolist()
        while len(differenced) < steps:
            recent = np.array(differenced[len(differenced) - len(self._ar) + 1 :])
            differenced.append(-self._ar[:0:-1] @ recent)
        delta = self._delta()
        if len(delta) == 1:
            return np.array(differenced[:steps])
        state = lfiltic([1], delta, self._errors[::-1])
        errors, _ = lfilter([1], delta, differenced[:steps], zi=state)
        return errors


def difference_polynomial(d: int, seasonal_d: int, period: int) -> np.ndarray:
    """The polynomial (1 − B)ᵈ (1 − Bᵐ)ᴰ."""
    delta = np.ones(1)
    for lag in [1] * d + [period] * seasonal_d:
        delta = np.convolve(delta, np.r_[1, np.zeros(lag - 1), -1])
    return delta


def constant_column(time: np.ndarray, delta: np.ndarray) -> np.ndarray:
    """What the constant multiplies: 1 for a mean, or time for a drift if `delta` takes a difference."""
    return time if len(delta) > 1 else np.ones(len(time))
