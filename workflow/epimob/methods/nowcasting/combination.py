"""One place's nowcast from a long history: several regressions, combined by their past errors.

Each is replayed on every past period, with the indicators cut off as today's are. Those errors give the weights and
the interval, which therefore follow how much has been published.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax, stdtrit

from epimob.methods.nowcasting.drifting_regression import History, capped
from epimob.methods.nowcasting.frequencies import MONTHS_A_YEAR
from epimob.methods.nowcasting.ragged_edge import Indicators, Regressors, centre_and_spread, regressors

OWN_LAGS = 2
LARGEST_LAGGED = 3  # standard deviations; a crash that is over says little of the next period
LEAST_RELEVANCE = 0.01  # is added to an indicator's squared correlation with the target
SMALLEST_CHANGE = 0.01  # in variance
CALM = 2  # the indicators' mean square, up to which a period's noise is as usual
ERROR_MEMORY = 6.0  # years
LEARNING_SHARE = 0.2  # of the known periods, whose errors come too early to judge by
SELECTIVITY = 6  # a model's weight is its `trust` times its mean squared error to minus this power
MOST_DEGREES_OF_FREEDOM = 30
TINY = 1e-12


@dataclass(frozen=True)
class Model:
    """The share of the target's variance that each block of regressors is expected to explain.

    Within a block, an indicator's part follows its squared correlation with the target to the power `focus`.
    A `bridge` learns its slopes from complete periods. Any other learns them from the ragged edge, as MIDAS does.
    The two broad models have most `trust`, so the special ones take over only if they have been clearly better.
    """

    own: float = 0.02
    now: float = 0.0
    before: float = 0.0
    change: float = 0.0
    factors: float = 0.0
    seasons: float = 0.0
    focus: float = 0.5
    bridge: bool = False
    trust: float = 1.0


MODELS = {
    "factors": Model(factors=0.5, bridge=True),
    "bridge": Model(now=0.35, before=0.02, focus=0.25, bridge=True, trust=20),
    "midas": Model(now=0.35, before=0.08, focus=0.25, trust=10),
    "midas_of_few": Model(now=1.0, before=0.05, focus=2),
    "midas_of_changes": Model(now=0.1, change=1.0, focus=1),
    "midas_with_own_lags": Model(own=1.0, now=0.3, before=0.1, change=0.3),
    "midas_with_seasons": Model(own=0.1, now=0.3, before=0.05, seasons=8.0),
    "own_past": Model(own=0.2),
}


@dataclass(frozen=True)
class Combined:
    """The last period's nowcast by each model, their weights, and their errors in each past period.

    The errors are models × periods. They are in units of a calm period's, and `turmoil` scales their variance to today.
    """

    predictions: np.ndarray
    weights: np.ndarray
    errors: np.ndarray
    recency: np.ndarray
    turmoil: float

    @property
    def prediction(self) -> float:
        return float(self.weights @ self.predictions)

    @property
    def past_errors(self) -> np.ndarray:
        """The combination's, as large as they would be today."""
        return self.weights @ self.errors * np.sqrt(self.turmoil)


def combine(target: np.ndarray, indicators: Indicators, months_a_period: int) -> Combined:
    """`target` runs to the period to nowcast, and is NaN where unpublished."""
    centre, spread = centre_and_spread(target)
    y = (target - centre) / spread
    final, at_edge = regressors(indicators, months_a_period)
    horizon = int(np.isnan(y[::-1]).argmin())
    turmoil = np.maximum(np.mean(at_edge.now**2, axis=1) / CALM, 1)
    history = History(y, horizon, MONTHS_A_YEAR // months_a_period, turmoil)
    final_blocks = _blocks(final, history)
    edge_blocks = _blocks(at_edge, history)
    predictions = np.array([_replay(model, history, final_blocks, edge_blocks) for model in MODELS.values()])

    errors = spread * (y - predictions) / np.sqrt(turmoil)
    errors[:, : history.known[int(LEARNING_SHARE * len(history.known))] + horizon] = np.nan
    recency = np.exp(-history.age / ERROR_MEMORY)
    trust = np.array([model.trust for model in MODELS.values()])
    weights = softmax(np.log(trust) - SELECTIVITY * np.log(mean_square(errors, recency) / spread**2 + TINY))
    return Combined(centre + spread * predictions[:, -1], weights, errors, recency, float(turmoil[-1]))


def mean_square(errors: np.ndarray, recency: np.ndarray) -> np.ndarray:
    """Along the last axis. Recent errors count most, and no extreme one counts in full."""
    seen = np.isfinite(np.atleast_2d(errors)[0])
    return np.average(capped(errors[..., seen] ** 2), axis=-1, weights=recency[seen])


def margin(errors: np.ndarray, recency: np.ndarray, level: float) -> float:
    """Half the width of an interval, by Student's t for the effective number of past errors."""
    weights = recency[np.isfinite(errors)]
    count = weights.sum() ** 2 / np.sum(weights**2)
    critical = stdtrit(min(count, MOST_DEGREES_OF_FREEDOM), 0.5 + level / 2)
    return float(critical * np.sqrt(mean_square(errors, recency)))


def _blocks(columns: Regressors, history: History) -> dict[str, np.ndarray]:
    lags = range(history.horizon, history.horizon + OWN_LAGS)
    own = np.column_stack([np.pad(history.y, (lag, 0))[:-lag] for lag in lags])
    return {
        "own": np.nan_to_num(own).clip(-LARGEST_LAGGED, LARGEST_LAGGED),
        "now": columns.now,
        "before": columns.before.clip(-LARGEST_LAGGED, LARGEST_LAGGED),
        "change": columns.now - columns.before,
        "factors": columns.factors,
        "seasons": np.eye(history.periods_a_year)[np.arange(len(history.y)) % history.periods_a_year],
    }


def _replay(model: Model, history: History, final: dict[str, np.ndarray], at_edge: dict[str, np.ndarray]) -> np.ndarray:
    learnt_from = final if model.bridge else at_edge
    names = [name for name in final if getattr(model, name)]
    scales = np.concatenate([_prior_scales(model, name, learnt_from[name], history) for name in names])
    fitted_on = np.hstack([learnt_from[name] for name in names])
    predicted_from = np.hstack([at_edge[name] for name in names])
    return history.predictions(fitted_on * scales, predicted_from * scales)


def _prior_scales(model: Model, name: str, block: np.ndarray, history: History) -> np.ndarray:
    """The prior standard deviation of each slope of a block."""
    calm = 1 / history.turmoil[history.known]
    y = history.y[history.known].clip(-LARGEST_LAGGED, LARGEST_LAGGED)
    columns = np.column_stack([y, block[history.known]])
    centred = columns - calm @ columns / calm.sum()
    weights = calm / (calm.sum() - calm @ calm / calm.sum())  # those of an unbiased weighted covariance
    variances = weights @ centred**2 + TINY
    squared_correlations = (weights * centred[:, 0] @ centred[:, 1:]) ** 2 / (variances[0] * variances[1:])
    relevance = (squared_correlations + LEAST_RELEVANCE) ** model.focus
    # A smooth indicator's changes are small beside it, and need larger slopes.
    size = variances[1:] + SMALLEST_CHANGE if name == "change" else 1
    return np.sqrt(getattr(model, name) * relevance / relevance.sum() / size)
