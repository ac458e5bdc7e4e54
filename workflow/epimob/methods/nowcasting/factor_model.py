"""A dynamic factor model of monthly and quarterly series, which fills in what has not been published.

    zᵢₜ = λᵢ′ Aᵢ(L) fₜ + uᵢₜ

The factors f are a vector autoregression, and each series' own part u is an autoregression. A(L) is 1 for a monthly
series, and Mariano and Murasawa's (1, 2, 3, 2, 1) / 3 for a quarterly one. Principal components give the parameters,
as in Doz, Giannone and Reichlin's two steps. The last months of all series are then jointly normal, so one
conditional mean does the work of a Kalman smoother, for every past period at once.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import toeplitz

QUARTER_WEIGHTS = np.array([1, 2, 3, 2, 1]) / 3
MOST_FACTORS = 5
SERIES_PER_FACTOR = 4
FACTOR_LAGS = 2
OWN_LAGS = 3
FILLING_ROUNDS = 10
LOADING_PRIOR = 2.0  # months in which a series is taken not to have moved with the factors
LOWEST_OWN_VARIANCE = 0.02  # a lone series is its own factor, and would have no own part
JITTER = 1e-6


@dataclass(frozen=True)
class FactorModel:
    """The loadings λ, series × factors, and the histories of f and u, from which their dynamics follow."""

    loadings: np.ndarray
    quarterly: np.ndarray
    factors: np.ndarray
    own_parts: np.ndarray

    def complete(self, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """E(z) and E(f), given what is not NaN in `windows`. All are periods × series or factors × months."""
        periods, _, months = windows.shape
        known = ~np.isnan(windows)
        examples, kind = _distinct_rows(known.reshape(periods, -1))  # periods with the same gaps share their algebra
        factor_covariance = stationary_covariance(self.factors, FACTOR_LAGS, months)
        information = np.tile(np.linalg.inv(factor_covariance), (len(examples), 1, 1))
        score = np.zeros((periods, len(factor_covariance)))
        parts = []
        for series, values in enumerate(windows.transpose(1, 0, 2)):
            design = np.kron(_aggregator(months, self.quarterly[series]), self.loadings[series])
            covariance = stationary_covariance(self.own_parts[:, [series]], OWN_LAGS, months)
            covariance += LOWEST_OWN_VARIANCE * np.eye(months)
            precisions, pattern = _precisions(covariance, known[examples, series])
            information += (design.T @ precisions @ design)[pattern]
            score += np.matvec(precisions[pattern[kind]], np.nan_to_num(values)) @ design
            parts.append((design, (covariance @ precisions)[pattern[kind]]))
        factors = np.empty_like(score)
        for number, matrix in enumerate(information):
            factors[kind == number] = np.linalg.solve(matrix, score[kind == number].T).T

        completed = np.empty_like(windows)
        for series, (design, gain) in enumerate(parts):
            common = factors @ design.T
            own_known = np.nan_to_num(windows[:, series] - common)
            completed[:, series] = common + np.matvec(gain, own_known)
        return completed, factors.reshape(periods, months, -1).mT


def fit_factors(z: np.ndarray, quarterly: np.ndarray) -> FactorModel:
    """`z` is months × standardised series. A quarter's value stands in its last month."""
    factors = _principal_components(z[:, ~quarterly])
    by_quarter = _aggregator(len(factors), quarterly=True) @ factors
    loadings = np.where(quarterly[:, None], _loadings(z, by_quarter), _loadings(z, factors))
    common = np.where(quarterly, by_quarter @ loadings.T, factors @ loadings.T)
    return FactorModel(loadings, quarterly, factors, z - common)


def stationary_covariance(history: np.ndarray, lags: int, months: int) -> np.ndarray:
    """The covariance of `months` successive rows, under Yule and Walker's autoregression, which is always stable."""
    size = history.shape[1]
    rows = np.isfinite(history).any(axis=1).sum()
    padded = np.vstack([np.nan_to_num(history), np.zeros((lags, size))])
    gammas = [padded[lag:].T @ padded[: len(padded) - lag] / rows for lag in range(lags + 1)]
    gammas[0] += JITTER * np.eye(size)
    oldest_first = np.hstack(gammas[:0:-1])
    coefficients = np.linalg.solve(_block_toeplitz(gammas[:lags]), oldest_first.T).T
    while len(gammas) < months:
        gammas.append(coefficients @ np.vstack(gammas[-lags:]))
    return _block_toeplitz(gammas[:months])


def _block_toeplitz(gammas: list[np.ndarray]) -> np.ndarray:
    """The matrix whose block (s, t) is Γ(s − t), where Γ(−k) is the transpose of Γ(k)."""
    stack = np.array(gammas)
    count, size, _ = stack.shape
    apart = np.subtract.outer(np.arange(count), np.arange(count))
    blocks = np.where((apart >= 0)[..., None, None], stack[np.abs(apart)], stack.mT[np.abs(apart)])
    return blocks.transpose(0, 2, 1, 3).reshape(count * size, count * size)


def _principal_components(z: np.ndarray) -> np.ndarray:
    """Components of unit variance. Gaps take the values that the components imply, as in Stock and Watson."""
    if not z.shape[1]:
        return np.zeros((len(z), 1))
    count = int(np.clip(z.shape[1] // SERIES_PER_FACTOR, 1, MOST_FACTORS))
    known = ~np.isnan(z)
    filled = np.nan_to_num(z)
    for _ in range(FILLING_ROUNDS):
        directions = np.linalg.eigh(filled.T @ filled).eigenvectors[:, -count:]
        components = filled @ directions
        filled = np.where(known, z, components @ directions.T)
    return components / (np.sqrt(np.mean(components[known.any(axis=1)] ** 2, axis=0)) + JITTER)


def _loadings(z: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Each series' regression on the factors, over the months that it has."""
    known = ~np.isnan(z)
    grams = np.tensordot(known.T, factors[:, :, None] * factors[:, None, :], axes=1)
    grams += LOADING_PRIOR * np.eye(factors.shape[1])
    return np.linalg.solve(grams, (np.nan_to_num(z).T @ factors)[..., None])[..., 0]


def _aggregator(months: int, quarterly: bool) -> np.ndarray:
    """A(L) as a matrix."""
    if not quarterly:
        return np.eye(months)
    return np.tril(toeplitz(np.pad(QUARTER_WEIGHTS, (0, months - len(QUARTER_WEIGHTS)))))


def _precisions(covariance: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of the known months' covariance for each distinct pattern of them, and each row's pattern."""
    first_rows, pattern = _distinct_rows(known)
    both_known = known[first_rows, :, None] & known[first_rows, None, :]
    return np.linalg.inv(np.where(both_known, covariance, np.eye(known.shape[1]))) * both_known, pattern


def _distinct_rows(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of one row of each kind, and every row's kind."""
    rows = np.array([row.tobytes() for row in flags])
    _, examples, kind = np.unique(rows, return_index=True, return_inverse=True)
    return examples, kind
