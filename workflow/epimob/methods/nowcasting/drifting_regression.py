"""A Bayesian regression whose mean and slopes drift, and whose noise changes in size and has heavy tails.

    yₜ = μₜ + xₜ′ βₜ + εₜ

μ is a random walk and β a slow autoregression, so y is a Gaussian process. One Cholesky factor of its covariance
then gives every period's prediction from the periods before it. y is standardised, and each column of x is scaled
by its slope's prior standard deviation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dpotri

# These and the priors in `combination` were chosen by benchmarks/nowcasts.py, on US GDP from 1975 to 2004.
MEAN_DRIFT = 0.003  # the variance that μ gains in a year
SLOPE_MEMORY = 200.0  # years, in which a slope's correlation with itself falls to 1 / e
VOLATILITY_MEMORY = 4.0  # years
DEGREES_OF_FREEDOM = 5
FIRST_NOISE = 0.4
LOWEST_NOISE = 1e-4
LARGEST_SQUARE = 9  # times the upper quartile, beyond which a squared error tells no more of the usual noise
UPPER_QUARTILE = 0.75
ROUNDS = 2


@dataclass(frozen=True)
class History:
    """The standardised target up to the period to predict, which is the last, `horizon` after the last known one.

    `turmoil` multiplies each period's noise variance, so that a period of huge moves cannot set the slopes.
    """

    y: np.ndarray
    horizon: int
    periods_a_year: int
    turmoil: np.ndarray

    @cached_property
    def known(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.y))

    @cached_property
    def age(self) -> np.ndarray:
        """Each period's years before the last."""
        return np.arange(len(self.y))[::-1] / self.periods_a_year

    @cached_property
    def _years_apart(self) -> np.ndarray:
        return np.abs(np.subtract.outer(self.age[self.known], self.age))

    @cached_property
    def _slope_correlation(self) -> np.ndarray:
        return np.exp(-self._years_apart / SLOPE_MEMORY)

    @cached_property
    def _mean_covariance(self) -> np.ndarray:
        return 1 + MEAN_DRIFT * np.minimum.outer(self.age[self.known], self.age)

    @cached_property
    def _volatility_smoother(self) -> np.ndarray:
        weights = np.exp(-self._years_apart[:, self.known] / VOLATILITY_MEMORY)
        return weights / weights.sum(axis=1, keepdims=True)

    def predictions(self, fitted_on: np.ndarray, predicted_from: np.ndarray) -> np.ndarray:
        """Each period's prediction from its row of `predicted_from`, with slopes learnt `horizon` periods earlier."""
        covariance = self._covariance(fitted_on, fitted_on)[:, self.known]
        root = cholesky(covariance + np.diag(self._noise(covariance)), lower=True)
        surprises = solve_triangular(root, self.y[self.known], lower=True)
        responses = solve_triangular(root, self._covariance(fitted_on, predicted_from), lower=True)
        published = np.less_equal.outer(self.known, np.arange(len(self.y)) - self.horizon)
        return surprises @ (responses * published)

    def _covariance(self, earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        """Of the known periods' means with all periods'."""
        return earlier[self.known] @ later.T * self._slope_correlation + self._mean_covariance

    def _noise(self, covariance: np.ndarray) -> np.ndarray:
        """Each known period's noise variance: that of its neighbours' errors, raised if its own error is large."""
        y = self.y[self.known]
        turmoil = self.turmoil[self.known]
        noise = FIRST_NOISE * turmoil
        for _ in range(ROUNDS):
            lower_precision, _ = dpotri(cholesky(covariance + np.diag(noise), lower=True), lower=True)
            diagonal = np.diag(lower_precision)
            left_out_errors = (lower_precision @ y + y @ lower_precision) / diagonal - y
            squares = left_out_errors**2 / turmoil
            usual = self._volatility_smoother @ capped(squares)
            noise = turmoil * (DEGREES_OF_FREEDOM * usual + squares) / (DEGREES_OF_FREEDOM + 1) + LOWEST_NOISE
        return noise


def capped(squares: np.ndarray) -> np.ndarray:
    """Squared errors along the last axis, with the extreme ones cut down."""
    count = squares.shape[-1]
    near_the_quartile = np.maximum(1 - np.abs(np.arange(count) - UPPER_QUARTILE * (count - 1)), 0)
    quartile = np.sort(squares) @ near_the_quartile  # as np.quantile interpolates, in a tenth of its time
    return np.minimum(squares, LARGEST_SQUARE * quartile[..., None])
