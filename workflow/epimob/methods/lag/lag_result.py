"""A fitted lag model: its rate ratios, and a test between two such models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from epimob.methods.common.arguments import number_list
from epimob.methods.common.confidence_level import check_level
from epimob.methods.common.splines import CubicSpline
from epimob.methods.lag.jackknife import BLOCK_DAYS, FEWEST_BLOCKS

TINY = 1e-300  # gives two identical models a t of zero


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
    max_lag : int
        The longest lag, in the data's periods.
    exposure_basis, lag_basis : CubicSpline
        The two margins of the surface f. Each has its `.knots`.
    coefficients : numpy.ndarray
        The coefficients of f, with the lag functions running fastest.
    covariances : list of (numpy.ndarray, float)
        Covariances of `coefficients`, each with its degrees of freedom: the model's own, then any jackknifes.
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
    covariances: list[tuple[np.ndarray, float]]

    @property
    def deviance(self) -> float:
        """The Poisson deviance of all rows."""
        return float(self.deviances.sum())

    def cumulative(self, values: Sequence[float] | np.ndarray, level: float = 0.95) -> pd.DataFrame:
        """The log rate ratio of holding the exposure at each value through all the lags.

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
            One row a value, with value, log_rr, std_error, lower and upper. The error and the
            interval are the widest that any of `covariances` gives.
        """
        return self._contrast(values, self._lag_functions().sum(axis=0, keepdims=True), level)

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
            One row a value and lag, with value, lag, log_rr, std_error, lower and upper.
        """
        table = self._contrast(values, self._lag_functions(), level)
        table.insert(1, "lag", np.arange(len(table)) % (self.max_lag + 1))
        return table

    def without_jackknife(self) -> "LagModel":
        """The same fit with the model's own intervals, which assume independent rows.

        Returns
        -------
        LagModel
            A copy that keeps only the first of `covariances`.
        """
        return replace(self, covariances=self.covariances[:1])

    def summary(self) -> str:
        """Describe the fit.

        Returns
        -------
        str
            Its size and deviance, and the cumulative log rate ratio at each knot with a 95% interval.
        """
        ratios = self.cumulative(self.exposure_basis.knots).set_index("value")[["log_rr", "lower", "upper"]]
        warning = "" if self.converged else " (NOT CONVERGED)"
        return (
            f"Lag model on {self.n} rows: deviance {self.deviance:.1f}, edf {self.edf:.1f}, scale {self.scale:.3g}"
            f"{warning}\n"
            f"Cumulative log rate ratio against {self.reference:.3g}, lags 0 to {self.max_lag}:\n{ratios.round(3)}"
        )

    def __repr__(self) -> str:
        return self.summary()

    def _lag_functions(self) -> np.ndarray:
        return self.lag_basis(np.arange(self.max_lag + 1.0))

    def _contrast(self, values: Sequence[float] | np.ndarray, lag_functions: np.ndarray, level: float) -> pd.DataFrame:
        """One log rate ratio for each value and each row of `lag_functions`."""
        check_level(level)
        exposures = np.array(number_list(values, "values", allow_missing=True))
        from_reference = self.exposure_basis(exposures) - self.exposure_basis(np.array([self.reference]))
        contrasts = np.kron(from_reference, lag_functions)
        estimate = contrasts @ self.coefficients
        errors = []
        margins = []
        for covariance, freedom in self.covariances:
            error = np.sqrt(np.abs((contrasts @ covariance * contrasts).sum(axis=1)))
            errors.append(error)
            margins.append(error * stdtrit(freedom, 0.5 + level / 2))
        # Each covariance allows for one kind of dependence, so the widest interval is reported.
        margin = np.max(margins, axis=0)
        return pd.DataFrame(
            {
                "value": np.repeat(exposures, len(lag_functions)),
                "log_rr": estimate,
                "std_error": np.max(errors, axis=0),
                "lower": estimate - margin,
                "upper": estimate + margin,
            }
        )


def compare(first: LagModel, second: LagModel, block: int = BLOCK_DAYS) -> tuple[float, float]:
    """How much better `first` fits the same rows, in deviance net of its extra parameters, and a p-value.

    The models need not be nested: the test is a t-test on the gain summed over blocks of `block` dates.
    """
    dates = len(first.deviances)
    cost_of_parameters = 2 * first.scale * (first.edf - second.edf) / dates
    gain = second.deviances - first.deviances - cost_of_parameters
    blocks = np.array_split(gain, max(dates // block, FEWEST_BLOCKS))
    sums = np.array([part.sum() for part in blocks])
    std_error = sums.std(ddof=1) / np.sqrt(len(sums))
    t = sums.mean() / (std_error + TINY)
    p_value = 2 * stdtr(len(sums) - 1, -abs(t))
    return float(gain.sum()), float(p_value)
