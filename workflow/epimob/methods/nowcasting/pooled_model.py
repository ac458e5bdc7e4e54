"""The pooled nowcast's model of the level, and its posterior.

    log yᵢₜ = trendᵢₜ + (βₜ + δᵢₜ) xᵢₜ + Σₖ bₖ zᵢₜₖ + noiseᵢₜ

x is the mean of the indicators z over the period. The shared slope βₜ and each place's departure
δᵢₜ are autoregressions, so a slope can fade, and a gap that mobility opened closes as mobility
returns. The trend is a random walk with a shared part, whose drift may follow x. All effects are
Gaussian, so the unknown periods have a closed-form posterior. Their variances are estimated by
marginal likelihood, and each place has a scale of its own, which keeps a wild place from steering the rest.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

SCALE_WEIGHT = 10  # a place's scale starts at 1, as if from this many periods
ROUNDS = 2  # of estimating the places' scales, then the parameters
SCALE_STEPS = 5  # in each round
PLACES_PER_PRIOR = 3  # places are not independent, so the priors count once more for each this many
SEARCH_RADIUS = 6  # about each prior's centre
SEARCH_TOLERANCE = 1e-6
OWN_DRIFT = 0.01  # the variance of a constant drift of each place, relative to its noise
SEASONAL_VARIANCE = 0.3  # of the multiple in which the seasons of earlier years return
SHOCKS_PER_DRIFT = 3  # the shared constant drift has a typical shock's size divided by this


class Parameters(NamedTuple):
    """Standard deviations on the log scale; persistences and the share on the logit scale.

    The defaults are the centres of the priors.
    """

    shared_slope: float = 0.0
    shared_persistence: float = 1.5
    own_slope: float = -1.0
    own_persistence: float = 1.5
    indicator_slopes: float = -2.5
    drift: float = -4.0
    shared_shock: float = 0.4
    noise: float = 0.0
    transitory_share: float = 0.0


@dataclass(frozen=True)
class Panel:
    """Places × periods. `z` has one more period than `growth`, and a last axis of indicators.

    `noise`, each place's usual surprise, and `slope`, the usual growth for a unit move of x, are
    the units in which the parameters are measured. `seasons` is what each period's season added to growth in
    earlier years.
    """

    growth: np.ndarray
    z: np.ndarray
    noise: np.ndarray
    slope: float
    seasons: np.ndarray


@dataclass(frozen=True)
class Variances:
    """The parameters, and the scale that multiplies each place's own covariance."""

    parameters: Parameters
    scales: np.ndarray


class Posterior:
    """The shared effects given the known growth rates, and what follows from them.

    A place's growth is g = L u + e, for standard normal shared effects u and e ~ N(0, Ω). Over its known periods,

        u | g ~ N(V Σ L′ Ω⁻¹ g, V),    V = (I + Σ L′ Ω⁻¹ L)⁻¹
    """

    def __init__(self, panel: Panel, variances: Variances) -> None:
        self.own = _own_covariance(panel, variances.parameters) * variances.scales[:, None, None]
        self.loadings = _shared_loadings(panel, variances.parameters)
        # Unknown periods get the identity's rows, so that all places invert at once, and then no precision.
        known = ~np.isnan(panel.growth)
        both_known = known[:, :, None] & known[:, None, :]
        masked = np.where(both_known, self.own, np.eye(known.shape[1]))
        self.precision = np.linalg.inv(masked) * both_known
        growth = np.nan_to_num(panel.growth)

        effect_count = self.loadings.shape[2]
        weighted = (self.precision @ self.loadings).reshape(-1, effect_count)
        information = np.eye(effect_count) + weighted.T @ self.loadings.reshape(weighted.shape)
        self.covariance = np.linalg.inv(information)
        self.effects = self.covariance @ (growth.ravel() @ weighted)

        self.residuals = growth - self.loadings @ self.effects
        self.distances = np.einsum("is,ist,it->i", self.residuals, self.precision, self.residuals)
        log_determinant = np.linalg.slogdet(masked).logabsdet.sum() + np.linalg.slogdet(information).logabsdet
        self.deviance = log_determinant + self.distances.sum() + self.effects @ self.effects

    def predict(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of every period's growth, by place. Known periods are returned as they are."""
        gain = self.own @ self.precision
        mean = self.loadings @ self.effects + (gain @ self.residuals[:, :, None])[..., 0]
        remaining_loadings = self.loadings - gain @ self.loadings
        from_shared_effects = remaining_loadings @ self.covariance @ remaining_loadings.mT
        return mean, self.own - gain @ self.own + from_shared_effects


def estimate_variances(panel: Panel) -> Variances:
    """Alternate between the places' scales and the parameters' posterior mode."""
    places = len(panel.growth)
    known_periods = np.isfinite(panel.growth).sum(axis=1)
    parameters = Parameters()
    scales = np.ones(places)
    for _ in range(ROUNDS):
        for _ in range(SCALE_STEPS):
            distances = Posterior(panel, Variances(parameters, scales)).distances
            scales = (SCALE_WEIGHT + scales * distances) / (SCALE_WEIGHT + known_periods)
        parameters = _posterior_mode(panel, parameters, scales)
    return Variances(parameters, scales)


def _posterior_mode(panel: Panel, start: Parameters, scales: np.ndarray) -> Parameters:
    centres = np.array(Parameters())
    prior_precision = max(len(scales) / PLACES_PER_PRIOR, 1)

    def loss(values: np.ndarray) -> float:
        deviance = Posterior(panel, Variances(Parameters(*values), scales)).deviance
        return deviance + prior_precision * np.sum((values - centres) ** 2)

    bounds = [(centre - SEARCH_RADIUS, centre + SEARCH_RADIUS) for centre in centres]
    best = minimize(loss, np.array(start), method="L-BFGS-B", bounds=bounds, options={"ftol": SEARCH_TOLERANCE})
    return Parameters(*best.x)


def _own_covariance(panel: Panel, parameters: Parameters) -> np.ndarray:
    """Ω for each place: from its slope's departure δ, and from noise that is partly reversed in the next period."""
    periods = panel.growth.shape[1]
    through_x = _growth_per_slope(panel)
    slope_correlation = _autocorrelation(parameters.own_persistence, periods + 1)
    from_slope = np.exp(2 * parameters.own_slope) * through_x @ slope_correlation @ through_x.mT

    transitory = expit(parameters.transitory_share)
    difference = _difference_matrix(periods)
    noise_correlation = (1 - transitory) * np.eye(periods) + transitory * difference @ difference.T / 2 + OWN_DRIFT
    from_noise = np.exp(2 * parameters.noise) * panel.noise[:, None, None] ** 2 * noise_correlation
    from_seasons = SEASONAL_VARIANCE * panel.seasons[:, :, None] * panel.seasons[:, None, :]
    return from_slope + from_noise + from_seasons


def _shared_loadings(panel: Panel, parameters: Parameters) -> np.ndarray:
    """L: places × periods × standard normal shared effects."""
    places, periods = panel.growth.shape
    typical_noise = np.median(panel.noise)
    slope_root = np.linalg.cholesky(_autocorrelation(parameters.shared_persistence, periods + 1))
    shared_slope = np.exp(parameters.shared_slope) * _growth_per_slope(panel) @ slope_root
    indicator_slopes = np.exp(parameters.indicator_slopes) * panel.slope * np.diff(panel.z, axis=1)
    drift_with_indicators = np.exp(parameters.drift) * panel.slope * panel.z[:, 1:]
    shocks = np.exp(parameters.shared_shock) * typical_noise * np.eye(periods)
    shocks = np.broadcast_to(shocks, (places, periods, periods))
    constant_drift = np.full((places, periods, 1), typical_noise / SHOCKS_PER_DRIFT)
    return np.concatenate([shared_slope, indicator_slopes, drift_with_indicators, shocks, constant_drift], axis=2)


def _growth_per_slope(panel: Panel) -> np.ndarray:
    """For each place, the matrix that takes a path of slopes β to the growth βₜ xₜ − βₜ₋₁ xₜ₋₁."""
    x = panel.z.mean(axis=2)
    return _difference_matrix(panel.growth.shape[1]) * x[:, None, :] * panel.slope


def _difference_matrix(periods: int) -> np.ndarray:
    """Takes `periods` + 1 levels to their changes."""
    return np.diff(np.eye(periods + 1), axis=0)


def _autocorrelation(logit_persistence: float, size: int) -> np.ndarray:
    """The correlation matrix of a first-order autoregression."""
    times = np.arange(size)
    return expit(logit_persistence) ** np.abs(np.subtract.outer(times, times))
