"""The forecast paper's SIR model, with constant rates fitted to the counts by least squares.

    dS/dt = −β S I / N,    dI/dt = β S I / N − γ I,    count = S[t − 1] − S[t]

The paper gives no starting state; here I starts at the first week's total. With mobility, β is
multiplied by exp(κ × the standardised mobility of a week before).
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numba import njit
from scipy.optimize import leastsq

from epimob.errors import CannotFit
from epimob.methods.forecasting.baseline import with_baseline_spread
from epimob.methods.forecasting.history import LEVELS, History, require_history

STARTS = 3


@njit(cache=True)
def epidemic(beta: np.ndarray, gamma: float, infected: float, days: int) -> np.ndarray:
    """The share newly infected in each period of `days` days, by the midpoint rule in half days."""
    susceptible, new = 1 - infected, np.zeros(len(beta))
    for t in range(len(beta)):
        for _ in range(2 * days):
            flow = beta[t] * susceptible * infected
            midway = infected + (flow - gamma * infected) / 4
            flow = min(beta[t] * (susceptible - flow / 4) * midway / 2, susceptible)
            infected, susceptible = max(infected + flow - gamma * midway / 2, 0.0), susceptible - flow
            new[t] += flow
    return new


def fit_sir(shares: np.ndarray, mobility: np.ndarray, week: int) -> tuple[float, float, np.ndarray]:
    """β, γ, and the fitted shares over the whole of `mobility`, which may run past the data."""
    infected, days, size = max(shares[:week].sum(), 1e-7), 7 // week, shares.std() or 1

    def rates(free: np.ndarray) -> tuple[float, float]:
        # The data pins down the growth β − γ far better than either rate, so that is a parameter.
        gamma = 2 / (1 + np.exp(-np.clip(free[0], -30, 30)))
        return max(gamma + free[1] / 100, 0), gamma

    def curve(free: np.ndarray) -> np.ndarray:
        beta, gamma = rates(free)
        return epidemic(
            np.minimum(beta * np.exp(np.clip(free[2:].sum() * mobility / 100, -5, 5)), 4), gamma, infected, days
        )

    def errors(free: np.ndarray) -> np.ndarray:
        return (curve(free)[: len(shares)] - shares) / size

    grid = [np.array([g, r, *[0.0] * bool(mobility.any())]) for g, r in product([-5, -3, -1, 1], [-2, 0, 1, 2, 5])]
    starts = sorted(grid, key=lambda free: np.sum(errors(free) ** 2))[:STARTS]
    ends = [leastsq(errors, start, ftol=1e-7, maxfev=300, full_output=True)[0] for start in starts]
    best = min(ends, key=lambda free: np.sum(errors(free) ** 2))
    return *rates(best), curve(best)


def sir_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """The forecast for a history of one place."""
    require_history(history, 3, "SIR")
    if history.population is None:
        raise CannotFit("SIR needs counts and a population.")
    people, mobility = history.population.iloc[0], np.zeros(len(history.values) + steps)
    for name in list(history.mobility)[:1]:
        moved = np.nan_to_num(history.lagged_mobility(name, history.week, steps)[:, 0])
        mobility = (moved - moved[:-steps].mean()) / (moved[:-steps].std() or 1)
    _, _, fitted = fit_sir(history.values[:, 0] / people, mobility, history.week)
    return with_baseline_spread(history, people * fitted[-steps:, None], levels)
