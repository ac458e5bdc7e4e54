"""The forecast paper's mixed model, run forward recursively.

log Yᵢₜ = (β₀ + b₀ᵢ) + (β₁ + b₁ᵢ) log Yᵢ,ₜ₋₁ + (β₂ + b₂ᵢ) log Yᵢ,ₜ₋₂ + β₃ weekendₜ + εᵢₜ
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from epimob.methods.forecasting.history import LEVELS, History, require_history
from epimob.methods.forecasting.mixed_model import MixedModel, fit_mixed


def _fixed(history: History, steps: int) -> dict[str, np.ndarray]:
    """The terms without random effects, from the first date to the last step."""
    shape = (len(history.values) + steps, history.values.shape[1])
    terms = {"weekend": np.broadcast_to(history.weekend(steps)[:, None], shape)} if history.week == 7 else {}
    for name in list(history.mobility)[:1]:
        terms[f"{name}, a week before"] = np.nan_to_num(history.lagged_mobility(name, history.week, steps))
    return terms


def fit_lme(history: History) -> tuple[MixedModel, list[str]]:
    """The fit, and the names of its terms."""
    require_history(history, 2 if history.week == 7 else 10, "The mixed model")
    logs, fixed = np.log(history.rates()), _fixed(history, 0)
    x = np.stack([np.ones_like(logs[2:]), logs[1:-1], logs[:-2], *(term[2:] for term in fixed.values())], axis=2)
    return fit_mixed(list(x.transpose(1, 0, 2)), list(logs[2:].T), random=3), ["intercept", "lag 1", "lag 2", *fixed]


def lme_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """Log-normal quantiles from each place's own coefficients and error variance."""
    model, _ = fit_lme(history)
    beta, logs = model.by_group.T, list(np.log(history.rates())[-2:])
    known = beta[0] + sum(b * term[-steps:] for b, term in zip(beta[3:], _fixed(history, steps).values(), strict=True))
    response = [np.zeros_like(beta[0]), np.ones_like(beta[0])]
    for outside in np.broadcast_to(known, (steps, len(beta[0]))):
        logs.append(outside + beta[1] * logs[-1] + beta[2] * logs[-2])
        response.append(beta[1] * response[-1] + beta[2] * response[-2])
    spread = model.sigma * np.sqrt(np.cumsum(np.square(response[1:-1]), axis=0))
    return np.exp(np.array(logs[2:])[:, :, None] + spread[:, :, None] * ndtri(levels)) * history.size[:, None]
