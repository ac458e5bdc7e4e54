"""Mixed-data sampling: a monthly or quarterly series regressed on many lags of faster ones.

    yₜ = α + Σⱼ ρⱼ yₜ₋ⱼ + Σₖ wₖ xₜ,ₖ + εₜ

Lag 0 of x is its last date within period t, so periods of any length align. The K weights are
free, a polynomial in k (Almon), or a slope times a normalised curve: exp(θ₁k + θ₂k²), or the
beta density's u^(θ₁−1) (1 − u)^(θ₂−1) for u from 0 to 1.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import stdtrit

from epimob.errors import CannotFit, InputError, listing
from epimob.methods.common.arguments import as_list, check_choice, whole_number
from epimob.methods.common.confidence_level import check_level
from epimob.methods.common.frames import dated, require
from epimob.methods.nowcasting.frequencies import last_day, period_of
from epimob.methods.nowcasting.midas_design import Specification, Term, Weights, fast_series, slow_series
from epimob.methods.nowcasting.midas_fit import Estimates, aic, estimate

type Fast = pd.Series | pd.DataFrame | Mapping[Hashable, pd.Series]
type Lags = int | Iterable[int]
LONE = "high"  # the name of a fast series that is given alone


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
        The weights w, indexed by lag, or with several fast series by indicator and lag.
    std_errors : pandas.Series
        Their standard errors, for independent errors of one variance.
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
    std_errors: pd.Series
    fitted: pd.Series
    ssr: float
    r_squared: float
    aic: float
    _names: list[Hashable]
    _specification: Specification
    _estimates: Estimates

    @property
    def n(self) -> int:
        """The periods fitted."""
        return len(self.fitted)

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """Give the intercept, the own lags' coefficients, and the sum of each fast series' weights.

        Parameters
        ----------
        level : float, default 0.95
            The coverage of the intervals, between 0 and 1.

        Returns
        -------
        pandas.DataFrame
            Indexed by term, with estimate, std_error, lower and upper.
        """
        check_level(level)
        spec = self._specification
        labels = ["intercept", *(f"own lag {lag + 1}" for lag in range(spec.own_lags)), *self._names]
        sums = block_diag(np.eye(1 + spec.own_lags), *(np.ones(len(term.lags)) for term in spec.terms))
        estimates = sums @ np.r_[self._estimates.fixed_coefficients, self._estimates.lag_coefficients]
        errors = np.sqrt(np.abs(np.diag(sums @ self._estimates.covariance @ sums.T)))
        margins = stdtrit(self._estimates.freedom, 0.5 + level / 2) * errors
        table = {"estimate": estimates, "std_error": errors, "lower": estimates - margins, "upper": estimates + margins}
        return pd.DataFrame(table, pd.Index(labels, name="term"))

    def predict(self, high: Fast | None = None, level: float = 0.95, *, through: Any = None) -> pd.DataFrame:
        """Nowcast every period after the last known one that the fast series reaches, and at least the next.

        A period with few or none of its values is predicted by refitting on windows that stop equally short.
        Unknown own lags are predicted in turn, and their errors carried.

        Parameters
        ----------
        high : pandas.Series, pandas.DataFrame or dict, optional
            Replaces the fast series that were fitted, to bring them up to date.
        level : float, default 0.95
            The coverage of the prediction intervals, between 0 and 1.
        through : date, optional
            A date in the last period to predict.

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
        latest = spec.terms if high is None else self._brought_up_to_date(high)
        known = spec.low.dropna().copy()
        reached = max(last_day(term.high.index[-1]) for term in latest) if through is None else through
        first = known.index[-1] + 1
        periods = pd.period_range(first, max(period_of(reached, first.freq), first))
        # Each row is one period's error, as loadings on the independent errors of all the nowcast
        # periods. The first rows are the known own lags, which have none.
        errors = np.zeros((spec.own_lags + len(periods), len(periods)))
        rows = []
        for step, period in enumerate(periods):
            estimates, fixed, window = self._regression_for(period, latest, known)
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
            The form of the weights, the periods, R² and the coefficients with their 95% intervals.
        """
        heading = f"MIDAS with {self._specification.terms[0].weights} weights on {self.n} periods"
        table = self.coefficients().to_string(float_format="{:.4g}".format)
        return f"{heading}, R² {self.r_squared:.3f}. A fast series' row is the sum of its weights.\n{table}"

    def __repr__(self) -> str:
        return self.summary()

    def _brought_up_to_date(self, high: Fast) -> tuple[Term, ...]:
        given = _named(high)
        if len(given) == len(self._names) == 1:
            given = dict(zip(self._names, given.values(), strict=True))
        if absent := [name for name in self._names if name not in given]:
            raise InputError(f"high lacks {listing(absent)}. Give each series that was fitted.")
        terms = []
        for name, fitted in zip(self._names, self._specification.terms, strict=True):
            terms.append(replace(fitted, high=fast_series(given[name])))
            if terms[-1].high.index.freq != fitted.high.index.freq:
                raise InputError(f"{name} has another spacing of dates than when it was fitted. Give the same one.")
        return tuple(terms)

    def _regression_for(
        self, period: pd.Period, latest: tuple[Term, ...], known: pd.Series
    ) -> tuple[Estimates, np.ndarray, np.ndarray]:
        """The estimates that suit how much of `period` has arrived, and its fixed columns and window."""
        spec = self._specification
        ragged = tuple(term.ragged_in(period) for term in latest)
        estimates = self._estimates
        if any(term.missing for term in ragged):
            as_short = tuple(replace(old, missing=new.missing) for old, new in zip(spec.terms, ragged, strict=True))
            estimates = estimate(replace(spec, terms=as_short))
        periods = pd.PeriodIndex([period])
        fixed = spec.fixed_columns(periods, known)[0]
        window = replace(spec, terms=ragged).windows(periods)[0]
        if np.isnan(window).any() or np.isnan(fixed).any():
            raise CannotFit(f"A value that the nowcast of {period} needs is missing. Fill that gap.")
        return estimates, fixed, window


def fit_midas(
    low: pd.Series,
    high: Fast,
    lags: Lags | Mapping[Hashable, Lags],
    weights: Weights = "almon",
    *,
    own_lags: int = 0,
    degree: int = 2,
) -> Midas:
    """Regress a monthly or quarterly series on lags of daily, weekly or monthly ones.

        yₜ = α + Σⱼ ρⱼ yₜ₋ⱼ + Σₖ wₖ xₜ,ₖ + εₜ

    Periods that lack a needed value are left out of the fit.

    Parameters
    ----------
    low : pandas.Series
        The slow series y, indexed by date. Any day may stand for its month or quarter. Give fiscal
        quarters as periods, such as those of ``freq="Q-JAN"``, or by their last days.
    high : pandas.Series, pandas.DataFrame or dict
        The fast series x, indexed by date, or several by name, of any frequencies.
        A week belongs to the period of its date. Lags count its own
        steps, such as days or fortnights. A series of working days holds its last value over weekends
        and over holidays of up to seven working days, so its lags count calendar days.
    lags : int, iterable of int or dict
        A count, for lags 0 to `lags` − 1, or the lags themselves. Lag 0 is x's last date within the period.
        A dict gives each series its own.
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
    own_lags = whole_number(own_lags, "own_lags")
    degree = whole_number(degree, "degree")
    given = _named(high)
    lags_by_name = lags if isinstance(lags, Mapping) else dict.fromkeys(given, _chosen_lags(lags))
    if set(lags_by_name) != set(given):
        raise InputError(f"lags must name each series of high, and no other: {listing(given)}.")
    terms = {name: Term(fast_series(given[name]), _chosen_lags(lags_by_name[name]), weights, degree) for name in given}
    spec = Specification(slow_series(low), tuple(terms.values()), own_lags)
    estimates = estimate(spec)
    pairs = [(name, lag) for name, term in terms.items() for lag in term.lags]
    index = pd.MultiIndex.from_tuples(pairs, names=["indicator", "lag"])
    index = index if len(terms) > 1 else index.get_level_values("lag")
    return Midas(
        intercept=float(estimates.fixed_coefficients[0]),
        own_coefficients=estimates.fixed_coefficients[1:],
        lag_coefficients=pd.Series(estimates.lag_coefficients, index),
        std_errors=pd.Series(np.sqrt(np.abs(np.diag(estimates.covariance)))[1 + own_lags :], index),
        fitted=estimates.fitted,
        ssr=estimates.ssr,
        r_squared=1 - estimates.ssr / estimates.total_squares,
        aic=aic(estimates.ssr, len(estimates.fitted), estimates.parameters),
        _names=list(terms),
        _specification=spec,
        _estimates=estimates,
    )


def _named(high: Fast) -> dict[Hashable, pd.Series]:
    """Each fast series. A frame's columns may have different frequencies, so each keeps only its own dates."""
    if isinstance(high, pd.DataFrame) and (columns := dated(high)).shape[1] > 1:
        require(columns, columns.columns)
        return {name: column.dropna() for name, column in columns.items()}
    if isinstance(high, Mapping) and high and all(isinstance(each, pd.Series) for each in high.values()):
        return dict(high)
    return {LONE: high}


def _chosen_lags(lags: Lags) -> np.ndarray:
    if not isinstance(lags, Iterable):
        return np.arange(whole_number(lags, "lags", least=1))
    chosen = np.unique([whole_number(lag, "Each of lags") for lag in as_list(lags)])
    if not len(chosen):
        raise InputError("Give at least one lag.")
    return chosen
