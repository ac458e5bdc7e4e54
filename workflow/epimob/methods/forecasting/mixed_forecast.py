"""The forecast paper's mixed model, run forward recursively.

log Yᵢₜ = (β₀ + b₀ᵢ) + (β₁ + b₁ᵢ) log Yᵢ,ₜ₋₁ + (β₂ + b₂ᵢ) log Yᵢ,ₜ₋₂ + β₃ weekendₜ + εᵢₜ
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from epimob.methods.forecasting.history import LEVELS, History, require_history
from epimob.methods.forecasting.mixed_model import MixedModel, fit_mixed

RANDOM_TERMS = ["intercept", "lag 1", "lag 2"]
FEWEST_WEEKS_OF_DAILY_DATA = 2
FEWEST_WEEKS_OF_WEEKLY_DATA = 10


def fit_lme(history: History) -> tuple[MixedModel, list[str]]:
    """The fit, and the names of its terms."""
    fewest_weeks = FEWEST_WEEKS_OF_DAILY_DATA if history.week == 7 else FEWEST_WEEKS_OF_WEEKLY_DATA
    require_history(history, fewest_weeks, "The mixed model")
    logs = np.log(history.rates())
    y = logs[2:]
    random_columns = [np.ones_like(y), logs[1:-1], logs[:-2]]
    fixed = _fixed_terms(history, 0)
    fixed_columns = [term[2:] for term in fixed.values()]
    x = np.stack(random_columns + fixed_columns, axis=2)  # dates × places × terms
    model = fit_mixed(list(x.transpose(1, 0, 2)), list(y.T), random=len(RANDOM_TERMS))
    return model, [*RANDOM_TERMS, *fixed]


def lme_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """Log-normal quantiles from each place's own coefficients and error variance."""
    model, _ = fit_lme(history)
    intercept, lag_1, lag_2, *slopes = model.by_group.T
    fixed = _fixed_terms(history, steps).values()
    known_part = intercept + sum(slope * term[-steps:] for slope, term in zip(slopes, fixed, strict=True))

    logs = list(np.log(history.rates())[-2:])
    impulse_response = [np.zeros_like(intercept), np.ones_like(intercept)]
    for known in np.broadcast_to(known_part, (steps, len(intercept))):
        logs.append(known + lag_1 * logs[-1] + lag_2 * logs[-2])
        impulse_response.append(lag_1 * impulse_response[-1] + lag_2 * impulse_response[-2])
    means = np.array(logs[2:])
    std_errors = model.sigma * np.sqrt(np.cumsum(np.square(impulse_response[1:-1]), axis=0))
    log_quantiles = means[:, :, None] + std_errors[:, :, None] * ndtri(levels)
    return np.exp(log_quantiles) * history.size[:, None]


def _fixed_terms(history: History, steps: int) -> dict[str, np.ndarray]:
    """The terms without random effects, from the first date to the last step."""
    terms = {}
    if history.week == 7:
        terms["weekend"] = history.weekend(steps)
    if history.mobility:
        name, values = history.first_mobility(steps)
        terms[f"{name}, a week before"] = np.nan_to_num(values)
    return terms
