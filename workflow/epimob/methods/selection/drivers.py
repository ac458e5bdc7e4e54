"""The corrected selection: the lags of other series that add to a target's own past, allowing for the search.

Lags enter freely while they look promising, so that two drivers do not hide each other. Then the weakest leaves, until
each that remains is stronger than the best of all the candidates would be by chance.
"""

import numpy as np
from scipy.special import ndtri

from epimob.methods.selection.chance import Chance
from epimob.methods.selection.dynamic_model import Model
from epimob.methods.selection.own_past import ROWS_A_TERM

PROMISING = 0.55  # of the squared statistic that Bonferroni's rule would ask for


def find_drivers(alone: Model, alpha: float) -> tuple[Model, Chance]:
    """The model whose every driver passes, and the distribution that the weakest passed against."""
    entry = PROMISING * ndtri(alpha / 2 / max(alone.candidates.x.shape[1], 1)) ** 2
    model = _promising(alone.with_trend(0), entry)
    while model.columns:
        rivals = {column: model.without(column) for column in model.columns}
        strengths = {column: rival.strength(column) for column, rival in rivals.items()}
        weakest = min(strengths, key=strengths.__getitem__)
        rival = rivals[weakest]
        if strengths[weakest] > entry and strengths[weakest] > rival.chance.limit(alpha):
            return model, rival.chance
        model = _at_best_lags(rival.with_terms_chosen())
    return alone, alone.chance


def _promising(model: Model, entry: float) -> Model:
    most = max(len(model.y) // ROWS_A_TERM, 1)
    while len(model.columns) < most and (model.statistics > entry).any():
        model = model.having(_best_fitting(model, model.statistics > entry))
    return _at_best_lags(model.with_terms_chosen()) if model.columns else model


def _at_best_lags(model: Model) -> Model:
    """A lag chosen early may no longer be its variable's best."""
    variable_of = np.arange(model.candidates.x.shape[1]) // model.candidates.max_lag
    for column in model.columns:
        others = model.without(column)
        best = _best_fitting(others, variable_of == variable_of[column])
        if best != column and best not in others.columns:
            model = others.having(best)
    return model


def _best_fitting(model: Model, allowed: np.ndarray) -> int:
    return int(np.where(allowed, model.effects**2 * model.information, -1).argmax())
