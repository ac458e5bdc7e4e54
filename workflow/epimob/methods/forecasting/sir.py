"""The forecast paper's SIR model, with constant rates fitted to the counts by least squares.

    dS/dt = −β S I / N,    dI/dt = β S I / N − γ I,    count = S[t − 1] − S[t]

The paper gives no starting state; here I starts at the first week's total. With mobility, β is
multiplied by exp(κ × the standardised mobility of a week before).
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import leastsq

from epimob.errors import CannotFit
from epimob.methods.common.compiling import compiled
from epimob.methods.forecasting.baseline import with_baseline_spread
from epimob.methods.forecasting.history import LEVELS, History, require_history

FEWEST_WEEKS = 3
SMALLEST_START = 1e-7  # the share infected at first, if the first week has no cases

# The free parameters are the logit of γ / LARGEST_GAMMA, the growth β − γ in percent a day, and κ in percent.
LARGEST_GAMMA = 2
LARGEST_BETA = 4
LARGEST_LOGIT = 30
LARGEST_MOBILITY_EFFECT = 5  # on log β
STARTING_LOGITS = (-5, -3, -1, 1)
STARTING_GROWTHS = (-2, 0, 1, 2, 5)
STARTS = 3  # the best points of that grid are refined
TOLERANCE = 1e-7
MOST_EVALUATIONS = 300


@compiled
def epidemic(beta: np.ndarray, gamma: float, infected: float, days: int) -> np.ndarray:
    """The share newly infected in each period of `days` days, by the midpoint rule in half days."""
    susceptible = 1 - infected
    new = np.zeros(len(beta))
    for t in range(len(beta)):
        for _ in range(2 * days):
            # A quarter of a day at the present rates gives the midpoint, whose rates carry the half day.
            rate = beta[t] * susceptible * infected
            midway_susceptible = susceptible - rate / 4
            midway_infected = infected + (rate - gamma * infected) / 4
            infections = min(beta[t] * midway_susceptible * midway_infected / 2, susceptible)
            recoveries = gamma * midway_infected / 2
            infected = max(infected + infections - recoveries, 0.0)
            susceptible -= infections
            new[t] += infections
    return new


def fit_sir(shares: np.ndarray, mobility: np.ndarray, week: int) -> tuple[float, float, np.ndarray]:
    """β, γ, and the fitted shares over the whole of `mobility`, which may run past the data."""
    infected = max(shares[:week].sum(), SMALLEST_START)
    size = shares.std() or 1

    def curve(free: np.ndarray) -> np.ndarray:
        beta, gamma = _rates(free)
        kappa = free[2] if len(free) > 2 else 0.0
        effect = np.clip(kappa * mobility / 100, -LARGEST_MOBILITY_EFFECT, LARGEST_MOBILITY_EFFECT)
        return epidemic(np.minimum(beta * np.exp(effect), LARGEST_BETA), gamma, infected, 7 // week)

    def errors(free: np.ndarray) -> np.ndarray:
        return (curve(free)[: len(shares)] - shares) / size

    def loss(free: np.ndarray) -> float:
        return np.sum(errors(free) ** 2)

    axes: list[Sequence[float]] = [STARTING_LOGITS, STARTING_GROWTHS]
    if mobility.any():
        axes.append([0.0])
    grid = [np.array(point) for point in product(*axes)]
    starts = sorted(grid, key=loss)[:STARTS]
    # With full_output, reaching the limit of evaluations raises no warning.
    ends = [leastsq(errors, start, ftol=TOLERANCE, maxfev=MOST_EVALUATIONS, full_output=True)[0] for start in starts]
    best = min(ends, key=loss)
    beta, gamma = _rates(best)
    return beta, gamma, curve(best)


def _rates(free: np.ndarray) -> tuple[float, float]:
    """β and γ. The data pins down the growth β − γ far better than either rate, so that is a parameter."""
    gamma = LARGEST_GAMMA / (1 + np.exp(-np.clip(free[0], -LARGEST_LOGIT, LARGEST_LOGIT)))
    beta = max(gamma + free[1] / 100, 0)
    return beta, gamma


def sir_quantiles(history: History, steps: int, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """The forecast for a history of one place."""
    require_history(history, FEWEST_WEEKS, "SIR")
    if history.population is None:
        raise CannotFit("SIR needs counts and a population.")
    people = history.population.iloc[0]
    shares = history.values[:, 0] / people
    _, _, fitted = fit_sir(shares, _standardised_mobility(history, steps), history.week)
    return with_baseline_spread(history, people * fitted[-steps:, None], levels)


def _standardised_mobility(history: History, steps: int) -> np.ndarray:
    """The first mobility variable a week before each date and step, or zeros if there is none."""
    if not history.mobility:
        return np.zeros(len(history.values) + steps)
    _, values = history.first_mobility(steps)
    mobility = np.nan_to_num(values[:, 0])
    past = mobility[:-steps]
    return (mobility - past.mean()) / (past.std() or 1)
