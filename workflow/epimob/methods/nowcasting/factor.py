"""The nowcast paper's daily index: one smoothed factor, extended by the weather.

    yₜ = Λ fₜ + εₜ,    fₜ = α fₜ₋₁ + ηₜ

Principal components give Λ and the variances of ε. Maximum likelihood then gives α and the
variance of η, and the Kalman smoother gives f.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from epimob.errors import CannotFit

FEWEST_DAYS = 20
LOWEST_NOISE = 1e-4  # a lone indicator is its own component, and would have no noise at all
# The search runs over atanh α and the log variance of η. It starts near α = 0.9.
SEARCH_START = (1.5, -2.5)
SEARCH_BOUNDS = ((-4, 4), (-12, 3))


@dataclass(frozen=True)
class Factor:
    """The smoothed factor f, its principal-component start, the loadings Λ and the persistence α."""

    smoothed: pd.Series
    component: pd.Series
    loadings: pd.Series
    persistence: float


def two_step_factor(indicators: pd.DataFrame, stay_home: Collection[str] = ()) -> Factor:
    """The factor of a full calendar of indicators, which may have gaps. Less movement makes it lower."""
    z = _standardised(indicators)
    loadings = _principal_loadings(z, stay_home)
    # Each day's least-squares score, from the indicators that it has.
    component = z.fillna(0) @ loadings / (z.notna() @ loadings**2)
    # The residuals' full covariance is singular by construction, so only its diagonal is used.
    noise = (z - np.outer(component, loadings)).var().clip(lower=LOWEST_NOISE)
    smoothed, persistence = _smooth(z, loadings, noise)
    return Factor(smoothed, component, pd.Series(loadings, z.columns), persistence)


def _standardised(indicators: pd.DataFrame) -> pd.DataFrame:
    """The z-scores of the indicators that vary, and that cover at least half the days."""
    long_enough = indicators.count() >= max(FEWEST_DAYS, len(indicators) / 2)
    usable = indicators.loc[:, long_enough & (indicators.std() > 0)]
    if usable.shape[1] == 0:
        raise CannotFit(f"A factor needs an indicator that varies over at least {FEWEST_DAYS} days.")
    return (usable - usable.mean()) / usable.std()


def _principal_loadings(z: pd.DataFrame, stay_home: Collection[str]) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(z.corr().fillna(0))
    leading = vectors[:, -1]
    directions = np.where(z.columns.isin(list(stay_home)), -1, 1)
    sign = -1 if leading @ directions < 0 else 1
    return sign * leading * np.sqrt(eigenvalues[-1])


def _smooth(z: pd.DataFrame, loadings: np.ndarray, noise: pd.Series) -> tuple[pd.Series, float]:
    """f and α, with Λ and the variances of ε held fixed."""
    model = KalmanSmoother(z.shape[1], 1, design=loadings[:, None], obs_cov=np.diag(noise), selection=[[1.0]])
    model.bind(np.ascontiguousarray(z))
    model.initialize_stationary()

    def set_dynamics(parameters: np.ndarray) -> None:
        model["transition"] = [[np.tanh(parameters[0])]]
        model["state_cov"] = [[np.exp(parameters[1])]]

    def loss(parameters: np.ndarray) -> float:
        set_dynamics(parameters)
        return -model.loglike() / len(z)

    best = minimize(loss, SEARCH_START, method="L-BFGS-B", bounds=SEARCH_BOUNDS).x
    set_dynamics(best)
    smoothed = pd.Series(model.smooth().smoothed_state[0], z.index)
    return smoothed, float(np.tanh(best[0]))


@dataclass(frozen=True)
class Reading:
    """One meaning of equation 6's "normalised" and "weighted", which the paper leaves open.

    A series is normalised by one of `NORMALISATIONS`. A correlation is weighted by its share of the absolute
    correlations, or not at all. The default takes the equation's 1 + ρ p to be a rate of growth.
    """

    normalised: str = "percent change"
    weighted: bool = True


def extend(factor: pd.Series, weather: pd.DataFrame, reading: Reading) -> tuple[pd.Series, pd.Series]:
    """Equation 6 over the dates of `weather`, and the correlations that drive it.

        fⱼ₋₁ = fⱼ / (1 + Σ ρₖ pₖⱼ)

    It runs back from the factor's first day, and forward from its last. A missing reading counts
    as no signal.
    """
    correlations = weather.corrwith(factor).fillna(0)
    weights = correlations
    if reading.weighted:
        shares = correlations.abs() / (correlations.abs().sum() or 1)
        weights = correlations * shares
    growth = 1 + NORMALISATIONS[reading.normalised](weather).fillna(0) @ weights

    growth_to_first_day = growth[: factor.index[0]][::-1].cumprod()[::-1].shift(-1).dropna()
    growth_since_last_day = growth[factor.index[-1] :].iloc[1:].cumprod()
    before = factor.iloc[0] / growth_to_first_day
    after = factor.iloc[-1] * growth_since_last_day
    return pd.concat([before, factor, after]), correlations


def _positive(weather: pd.DataFrame) -> pd.DataFrame:
    return weather.where(weather > 0).interpolate(limit_area="inside")


def _z_scores(weather: pd.DataFrame) -> pd.DataFrame:
    return (weather - weather.mean()) / weather.std()


def _min_max(weather: pd.DataFrame) -> pd.DataFrame:
    return (weather - weather.min()) / (weather.max() - weather.min())


NORMALISATIONS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "percent change": lambda weather: _positive(weather).pct_change(),
    "change": lambda weather: np.log(_positive(weather)).diff(),
    "z-score": _z_scores,
    "z-score change": lambda weather: _z_scores(weather).diff(),
    "min-max": _min_max,
    "min-max change": lambda weather: _min_max(weather).diff(),
    "gap from the mean": lambda weather: weather / weather.mean() - 1,
    "unit length": lambda weather: weather / np.sqrt((weather**2).sum()),
}
