"""Mixed-data sampling: a monthly or quarterly series regressed on many lags of a faster one.

    yₜ = α + Σⱼ ρⱼ yₜ₋ⱼ + Σₖ wₖ xₜ,ₖ + εₜ

Lag 0 of x is its last date within period t, so periods of any length align. The K weights are
free, a polynomial in k (Almon), or a slope times a normalised curve: exp(θ₁k + θ₂k²), or the
beta density's u^(θ₁−1) (1 − u)^(θ₂−1) for u from 0 to 1.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, check_choice, whole_number
from epimob.methods.common.confidence_level import check_level
from epimob.methods.nowcasting.midas_design import Specification, Weights, fast_series, slow_series
from epimob.methods.nowcasting.midas_fit import NO_SHAPE, TINY, Estimates, aic, estimate


@dataclass(frozen=True, repr=False)
class Midas:
    """A fitted MIDAS regression.

    Attributes
    ----------
    intercept : float
        The constant α.
    own_coefficients : numpy.ndarray
        The coefficients ρ of the slow series' own lags, from lag 1.
    lag_coefficients : pandas.Series
        The weights w of the fast series, indexed by lag.
    fitted : pandas.Series
        The fitted values, indexed by period.
    n : int
        The periods fitted.
    ssr : float
        The sum of squared residuals.
    r_squared : float
        The share of the slow series' variance that is explained.
    aic : float
        Akaike's criterion per period, log(ssr / n) + 2 k / n for k parameters.
    """

    intercept: float
    own_coefficients: np.ndarray
    lag_coefficients: pd.Series
    fitted: pd.Series
    ssr: float
    r_squared: float
    aic: float
    _specification: Specification
    _estimates: Estimates

    @property
    def n(self) -> int:
        """The periods fitted."""
        return len(self.fitted)

    def predict(self, high: pd.Series | None = None, level: float = 0.95) -> pd.DataFrame:
        """Nowcast every period after the last known one that the fast series reaches, and at least the next.

        An incomplete period is predicted by refitting on windows that stop equally short. Unknown
        own lags are predicted in turn, and their errors carried.

        Parameters
        ----------
        high : pandas.Series, optional
            Replaces the fast series that was fitted, to bring it up to date.
        level : float, default 0.95
            The coverage of the prediction intervals, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            Indexed by period, with prediction, lower and upper.

        Raises
        ------
        CannotFit
            If a value that a nowcast needs is missing.
        """
        check_level(level)
        spec = self._specification
        if high is not None:
            spec = replace(spec, high=fast_series(high))
            if spec.high.index.freq != self._specification.high.index.freq:
                raise InputError(
                    "high has another spacing of dates than the series that was fitted. Give the same one."
                )
        known = spec.low.dropna().copy()
        periods = _periods_to_nowcast(known.index[-1], spec.high.index[-1])
        # Each row is one period's error, as loadings on the independent errors of all the nowcast
        # periods. The first rows are the known own lags, which have none.
        errors = np.zeros((spec.own_lags + len(periods), len(periods)))
        rows = []
        for step, period in enumerate(periods):
            estimates, fixed, window = self._regression_for(period, spec, known)
            prediction = fixed @ estimates.fixed_coefficients + window @ estimates.lag_coefficients
            known[period] = prediction
            row = spec.own_lags + step
            own_oldest_first = estimates.fixed_coefficients[1:][::-1]
            errors[row] = own_oldest_first @ errors[step:row]
            errors[row, step] = estimates.prediction_error(fixed, window)
            margin = stdtrit(estimates.freedom, 0.5 + level / 2) * np.linalg.norm(errors[row])
            rows.append((prediction, prediction - margin, prediction + margin))
        return pd.DataFrame(rows, periods, ["prediction", "lower", "upper"])

    def summary(self) -> str:
        """Describe the fit.

        Returns
        -------
        str
            The form of the weights, the periods, R² and the coefficients in brief.
        """
        return (
            f"MIDAS with {self._specification.weights} weights on {self.n} periods, R² {self.r_squared:.3f}\n"
            f"Intercept {self.intercept:.4g}; own lags {self.own_coefficients.round(4).tolist()}; "
            f"{len(self.lag_coefficients)} lag coefficients that sum to {self.lag_coefficients.sum():.4g}"
        )

    def __repr__(self) -> str:
        return self.summary()

    def _regression_for(
        self, period: pd.Period, latest: Specification, known: pd.Series
    ) -> tuple[Estimates, np.ndarray, np.ndarray]:
        """The estimates that suit how much of `period` has arrived, and its fixed columns and window."""
        periods = pd.PeriodIndex([period])
        newest_needed = int(latest.ends(periods)[0]) - int(latest.lags.min())
        missing = max(newest_needed - (len(latest.high) - 1), 0)
        estimates = estimate(replace(self._specification, missing=missing)) if missing else self._estimates
        fixed = latest.fixed_columns(periods, known)[0]
        window = replace(latest, missing=missing).windows(periods)[0]
        if np.isnan(window).any() or np.isnan(fixed).any():
            raise CannotFit(f"A value that the nowcast of {period} needs is missing. Fill that gap.")
        return estimates, fixed, window


def fit_midas(
    low: pd.Series,
    high: pd.Series,
    lags: int | Iterable[int],
    weights: Weights = "almon",
    *,
    own_lags: int = 0,
    degree: int = 2,
) -> Midas:
    """Regress a monthly or quarterly series on lags of a daily, weekly or monthly one.

        yₜ = α + Σⱼ ρⱼ yₜ₋ⱼ + Σₖ wₖ xₜ,ₖ + εₜ

    Periods that lack a needed value are left out of the fit.

    Parameters
    ----------
    low : pandas.Series
        The slow series y, indexed by date. Any day may stand for its month or quarter. Give fiscal
        quarters as periods, such as those of ``freq="Q-JAN"``, or by their last days.
    high : pandas.Series
        The fast series x, indexed by date. A week belongs to the period of its date. Lags count its own
        steps, such as days or fortnights. A series of working days holds its last value over weekends
        and over holidays of up to seven working days, so its lags count calendar days.
    lags : int or iterable of int
        A count, for lags 0 to `lags` − 1, or the lags themselves. Lag 0 is x's last date within the period.
    weights : {"almon", "exp_almon", "beta", "unrestricted"}, default "almon"
        The form of w over the lags: a polynomial, the exponential of a quadratic, a beta density, or free.
    own_lags : int, default 0
        How many lags of y to include.
    degree : int, default 2
        The degree of the Almon polynomial.

    Returns
    -------
    Midas
        The fit, whose `predict` gives nowcasts.

    Raises
    ------
    InputError
        If a series is malformed, or an argument is out of range.
    CannotFit
        If the periods that have all their lags are no more than the parameters.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> daily = pd.Series(rng.normal(size=1110), pd.date_range("2018-01-01", periods=1110))
    >>> monthly = daily.rolling(20).sum().resample("ME").last()[:"2020-12"]
    >>> model = fit_midas(monthly, daily, lags=20)
    >>> float(model.lag_coefficients.mean().round(3)), str(model.predict().index[0])
    (1.0, '2021-01')
    """
    check_choice(weights, "weights", get_args(Weights))
    chosen = _chosen_lags(lags)
    own_lags = whole_number(own_lags, "own_lags")
    degree = whole_number(degree, "degree")
    spec = Specification(slow_series(low), fast_series(high), chosen, weights, own_lags, degree)
    estimates = estimate(spec)
    return Midas(
        intercept=float(estimates.fixed_coefficients[0]),
        own_coefficients=estimates.fixed_coefficients[1:],
        lag_coefficients=pd.Series(estimates.lag_coefficients, pd.Index(chosen, name="lag")),
        fitted=estimates.fitted,
        ssr=estimates.ssr,
        r_squared=1 - estimates.ssr / estimates.total_squares,
        aic=aic(estimates.ssr, len(estimates.fitted), estimates.parameters),
        _specification=spec,
        _estimates=estimates,
    )


def joint_aic(low: pd.Series, highs: Iterable[pd.Series], lags: int, degree: int) -> float:
    """The AIC, on the scale of `Midas.aic`, of one Almon regression on several fast series."""
    slow = slow_series(low)
    columns = [np.ones(len(slow))]
    for high in highs:
        spec = Specification(slow, fast_series(high), np.arange(lags), "almon", own_lags=0, degree=degree)
        columns.append(spec.windows(slow.index) @ spec.curves(NO_SHAPE))
    rows = pd.DataFrame(np.column_stack([*columns, slow])).dropna().to_numpy()
    x = rows[:, :-1] / np.linalg.norm(rows[:, :-1], axis=0).clip(TINY)
    y = rows[:, -1]
    periods, parameters = x.shape
    if periods <= parameters:
        raise CannotFit(f"{periods} periods cannot support {parameters} parameters.")
    residuals = y - x @ np.linalg.lstsq(x, y)[0]
    return aic(np.sum(residuals**2), periods, parameters)


def _chosen_lags(lags: int | Iterable[int]) -> np.ndarray:
    if not isinstance(lags, Iterable):
        return np.arange(whole_number(lags, "lags", least=1))
    chosen = np.unique([whole_number(lag, "Each of lags") for lag in as_list(lags)])
    if not len(chosen):
        raise InputError("Give at least one lag.")
    return chosen


def _periods_to_nowcast(last_known: pd.Period, last_fast: pd.Period | pd.Timestamp) -> pd.PeriodIndex:
    last_date = last_fast.end_time if isinstance(last_fast, pd.Period) else last_fast
    reached = pd.Period(last_date, last_known.freq)
    return pd.period_range(last_known + 1, max(reached, last_known + 1))
