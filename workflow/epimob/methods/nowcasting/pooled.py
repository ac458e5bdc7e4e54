"""Nowcasts of log growth, pooled over places, from a model of the level.

    log yᵢₜ = trendᵢₜ + (βₜ + δᵢₜ) xᵢₜ + Σₖ bₖ zᵢₜₖ + noiseᵢₜ

x is the mean of the indicators z over the period. The shared slope βₜ and each place's departure
δᵢₜ are autoregressions, so a slope can fade, and a gap that mobility opened closes as mobility
returns. The trend is a random walk with a shared part, whose drift may follow x. All effects are
Gaussian, so the unknown periods have a closed-form posterior. Their variances are estimated by
marginal likelihood, and each place has a scale of its own, which keeps a wild place from steering the rest.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, stdtrit

from epimob.errors import CannotFit

MOST_PERIODS = 48
FEWEST_GROWTH_RATES = 8
SCALE_WEIGHT = 10  # a place's scale starts at 1, as if from this many periods
# The centres of the priors, on the log or logit scale.
PRIORS = {
    "shared slope": 0.0,
    "shared persistence": 2.0,
    "own slope": -1.0,
    "own persistence": 2.0,
    "indicator slopes": -2.5,
    "drift": -2.0,
    "shared shock": -0.3,
    "noise": 0.0,
    "transitory share": 0.0,
}


@dataclass(frozen=True)
class _Panel:
    """Places × periods. `z` has one more period than `growth`, and a last axis of indicators."""

    growth: np.ndarray
    z: np.ndarray
    noise: np.ndarray
    slope: float

    def covariances(self, free: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each place's own covariance of growth, and its loadings on standard normal shared effects."""
        p = dict(zip(PRIORS, free, strict=True))
        x, count = self.z.mean(axis=2), self.growth.shape[1]
        apart = np.abs(np.subtract.outer(*[np.arange(count + 1)] * 2))
        change = np.diff(np.eye(count + 1), axis=0)
        through_x, share = change * x[:, None, :] * self.slope, expit(p["transitory share"])
        noise = (1 - share) * np.eye(count) + share * change @ change.T / 2 + 0.01
        own = np.exp(2 * p["own slope"]) * through_x @ expit(p["own persistence"]) ** apart @ through_x.mT
        own += np.exp(2 * p["noise"]) * self.noise[:, None, None] ** 2 * noise
        typical = np.median(self.noise)
        loadings = [
            np.exp(p["shared slope"]) * through_x @ np.linalg.cholesky(expit(p["shared persistence"]) ** apart),
            np.exp(p["indicator slopes"]) * self.slope * np.diff(self.z, axis=1),
            np.exp(p["drift"]) * self.slope * self.z[:, 1:],
            np.broadcast_to(np.exp(p["shared shock"]) * typical * np.eye(count), own.shape),
            np.full((*self.growth.shape, 1), typical / 3),
        ]
        return own * scales[:, None, None], np.concatenate(loadings, axis=2)


class _Posterior:
    """The shared effects given the known growth rates, and what follows from them."""

    def __init__(self, panel: _Panel, free: np.ndarray, scales: np.ndarray) -> None:
        self.own, self.loadings = panel.covariances(free, scales)
        self.known = ~np.isnan(panel.growth)
        both = self.known[:, :, None] & self.known[:, None, :]
        masked = np.where(both, self.own, np.eye(both.shape[1]))
        self.precision, growth = np.linalg.inv(masked) * both, np.nan_to_num(panel.growth)
        weighted = (self.precision @ self.loadings).reshape(-1, self.loadings.shape[2])
        information = np.eye(weighted.shape[1]) + weighted.T @ self.loadings.reshape(weighted.shape)
        self.covariance = np.linalg.inv(information)
        self.effects = self.covariance @ (growth.ravel() @ weighted)
        self.residuals = growth - self.loadings @ self.effects
        self.distances = np.einsum("is,ist,it->i", self.residuals, self.precision, self.residuals)
        determinants = np.linalg.slogdet(masked)[1].sum() + np.linalg.slogdet(information)[1]
        self.deviance = determinants + self.distances.sum() + self.effects @ self.effects

    def predict(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and covariance of every period's growth, by place. Known periods are returned as they are."""
        gain = self.own @ self.precision
        left = self.loadings - gain @ self.loadings
        mean = self.loadings @ self.effects + (gain @ self.residuals[:, :, None])[..., 0]
        return mean, self.own - gain @ self.own + left @ self.covariance @ left.mT


def _critical_value(panel: _Panel, free: np.ndarray, scales: np.ndarray, level: float) -> float:
    """The multiple of its standard deviation that held the latest known periods, nowcast from as far back.

    Only the latest count, since calm and turmoil both last. With few errors, Student's t takes over.
    """
    count = panel.growth.shape[1]
    last = int(np.median([np.flatnonzero(known).max() for known in np.isfinite(panel.growth) if known.any()]))
    errors = []
    for period in range(last, max(last - max(3, 40 // len(scales)), -1), -1):
        hidden = np.where(np.arange(count) <= period - (count - 1 - last), panel.growth, np.nan)
        mean, covariance = _Posterior(replace(panel, growth=hidden), free, scales).predict()
        errors += list(np.abs(panel.growth - mean)[:, period] / np.sqrt(np.abs(covariance[:, period, period]) + 1e-20))
    seen = int(np.isfinite(errors).sum())
    trust = seen / (seen + 20)
    return float(trust * np.nanquantile(errors, level) + (1 - trust) * stdtrit(max(seen, 4), 0.5 + level / 2))


def period_means(daily: pd.DataFrame, periods: pd.PeriodIndex) -> tuple[np.ndarray, float]:
    """Places × periods, and the likely error of the last period's means.

    Days that have not arrived take the mean of the last seven that have. The error is what that rule
    would have cost in the earlier periods, cut equally short.
    """
    days = pd.date_range(periods[0].start_time, periods[-1].end_time.normalize())
    owner = days.to_period(periods.freq)
    recent = daily.rolling("7D").mean().ffill().reindex(days, method="ffill")
    filled = daily.reindex(days).fillna(recent)
    arrived = pd.Series((owner.end_time.normalize() - days) >= days[-1] - daily.index[-1], days)
    means = filled.groupby(owner).mean()
    cut = filled.where(arrived, recent.where(arrived, axis=0).ffill(), axis=0)
    errors = (cut.groupby(owner).mean() - means).iloc[:-1].stack().dropna()
    return means.bfill().to_numpy().T, float(np.sqrt((errors**2).sum() / max(len(errors), 1)))


def pooled_nowcast(
    levels: pd.DataFrame, indicators: dict[str, pd.DataFrame], period: pd.Period, level: float = 0.9
) -> pd.DataFrame:
    """Each place's log growth in `period`, and its change since the last known level, with intervals.

    `levels` is periods × places. Each indicator is dates × places, with zero for normal and more
    for more activity. Pass only what had been published.
    """
    first = pd.DatetimeIndex([table.first_valid_index() for table in indicators.values()]).max(skipna=False)
    if pd.isna(first) or first >= period.start_time:
        raise CannotFit(f"An indicator has no values before {period}.")
    periods = pd.period_range(max(pd.Period(first, period.freq), period - MOST_PERIODS), period)
    means, doubts = zip(*(period_means(table[levels.columns], periods) for table in indicators.values()), strict=True)
    history = np.log(levels).reindex(pd.period_range(period - MOST_PERIODS - 12, period)).diff()
    usable = np.isfinite(means).all(axis=(0, 2)) & history.count().gt(0).to_numpy()
    history, z = history.loc[:, usable], np.stack(means, axis=2)[usable]
    growth = history.loc[periods[1:]].to_numpy().T
    if np.isfinite(growth).sum() < FEWEST_GROWTH_RATES:
        raise CannotFit(f"{period} needs {FEWEST_GROWTH_RATES} earlier growth rates that the indicators cover.")
    size = np.sqrt((z**2).mean(axis=(0, 1))) + 1e-12
    noise = 1.25 * (history - history.median()).abs().clip(upper=history.abs().quantile(0.9), axis=1).mean().to_numpy()
    moves = np.diff((z / size).mean(axis=2), axis=1)[np.isfinite(growth)]
    slope = np.nanmean(np.abs(growth)) / (np.abs(moves).mean() + 1e-6)
    panel = _Panel(growth, z / size, np.maximum(noise, 0.3 * np.median(noise) + 1e-6), slope)

    centre = np.array(list(PRIORS.values()))
    free, scales, counts = centre, np.ones(len(growth)), np.isfinite(growth).sum(axis=1)
    firmness = max(len(growth) / 3, 1)  # places are not independent, so many of them must not swamp the priors
    for _ in range(2):
        for _ in range(5):
            scales = (SCALE_WEIGHT + scales * _Posterior(panel, free, scales).distances) / (SCALE_WEIGHT + counts)
        free = minimize(
            lambda f, s=scales: _Posterior(panel, f, s).deviance + firmness * np.sum((f - centre) ** 2),
            free,
            method="L-BFGS-B",
            bounds=[(c - 6, c + 6) for c in centre],
            options={"ftol": 1e-6},
        ).x
    mean, covariance = _Posterior(panel, free, scales).predict()
    critical = _critical_value(panel, free, scales, level)
    z[:, -1] += doubts
    doubt = _Posterior(replace(panel, z=z / size), free, scales).predict()[0][:, -1] - mean[:, -1]
    covariance[:, -1, -1] += doubt**2

    last_known = levels[history.columns].apply(pd.Series.last_valid_index)
    since = np.array([periods[1:] > known for known in last_known], dtype=float)
    table = pd.DataFrame({"last_known": last_known.astype(str)})
    for prefix, name, weights in [("", "growth", np.eye(len(periods) - 1)[[-1]]), ("change_", "change", since)]:
        spread = np.sqrt(np.abs((weights[:, None, :] @ covariance @ weights[:, :, None])[:, 0, 0]))
        margin, table[name] = critical * spread, (weights * mean).sum(axis=1)
        table[f"{prefix}lower"], table[f"{prefix}upper"] = table[name] - margin, table[name] + margin
    return table
