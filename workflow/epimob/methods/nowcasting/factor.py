"""The nowcast paper's daily index: one smoothed factor, extended by the weather.

    yₜ = Λ fₜ + εₜ,    fₜ = α fₜ₋₁ + ηₜ

Principal components give Λ and the variances of ε. Maximum likelihood then gives α and the
variance of η, and the Kalman smoother gives f.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from epimob.errors import CannotFit

FEWEST_DAYS = 20


@dataclass(frozen=True)
class Factor:
    """The smoothed factor, its principal-component start, and what was estimated."""

    smoothed: pd.Series
    component: pd.Series
    loadings: pd.Series
    persistence: float


def two_step_factor(indicators: pd.DataFrame, stay_home: Collection[str] = ()) -> Factor:
    """The factor of a full calendar of indicators, which may have gaps. Less movement makes it lower."""
    usable = indicators.loc[:, (indicators.count() >= max(FEWEST_DAYS, len(indicators) / 2)) & (indicators.std() > 0)]
    if usable.shape[1] == 0:
        raise CannotFit(f"A factor needs an indicator that varies over at least {FEWEST_DAYS} days.")
    z = (usable - usable.mean()) / usable.std()
    eigenvalues, vectors = np.linalg.eigh(z.corr().fillna(0))
    vector = vectors[:, -1] * (np.sign(vectors[:, -1] @ np.where(z.columns.isin(list(stay_home)), -1, 1)) or 1)
    loadings = vector * np.sqrt(eigenvalues[-1])
    component = z.fillna(0) @ loadings / (z.notna() @ loadings**2)
    # The residuals' full covariance is singular by construction, so only its diagonal is used.
    noise = (z - np.outer(component, loadings)).var().clip(lower=1e-4)

    model = KalmanSmoother(z.shape[1], 1, design=loadings[:, None], obs_cov=np.diag(noise), selection=[[1.0]])
    model.bind(np.ascontiguousarray(z))
    model.initialize_stationary()

    def loss(free: np.ndarray) -> float:
        model["transition"], model["state_cov"] = [[np.tanh(free[0])]], [[np.exp(free[1])]]
        return -model.loglike() / len(z)

    best = minimize(loss, [1.5, -2.5], method="L-BFGS-B", bounds=[(-4, 4), (-12, 3)]).x
    loss(best)
    smoothed = pd.Series(model.smooth().smoothed_state[0], z.index)
    return Factor(smoothed, component, pd.Series(loadings, z.columns), float(np.tanh(best[0])))


@dataclass(frozen=True)
class Reading:
    """One meaning of equation 6's "normalised" and "weighted", which the paper leaves open.

    A series is normalised as a z-score, or as its relative daily change. A correlation is weighted
    by its share of the absolute correlations, or not at all.
    """

    normalised: str = "change"
    weighted: bool = True


def extend(factor: pd.Series, weather: pd.DataFrame, reading: Reading) -> tuple[pd.Series, pd.Series]:
    """Equation 6 over the dates of `weather`, and the correlations that drive it.

        fⱼ₋₁ = fⱼ / (1 + Σ ρₖ pₖⱼ)

    It runs back from the factor's first day, and forward from its last. A missing reading counts
    as no signal.
    """
    correlations = weather.corrwith(factor).fillna(0)
    weights = correlations * (correlations.abs() / (correlations.abs().sum() or 1) if reading.weighted else 1)
    if reading.normalised == "z-score":
        signal = (weather - weather.mean()) / weather.std()
    else:
        signal = np.log(weather.where(weather > 0).interpolate(limit_area="inside")).diff()
    growth = 1 + signal.fillna(0) @ weights
    first, last = factor.index[0], factor.index[-1]
    before = factor.iloc[0] / growth[:first][::-1].cumprod()[::-1].shift(-1).dropna()
    after = factor.iloc[-1] * growth[last:].iloc[1:].cumprod()
    return pd.concat([before, factor, after]), correlations
