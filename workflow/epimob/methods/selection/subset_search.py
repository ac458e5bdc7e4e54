"""Compiled searches over subsets of regressors.

All work on the correlation matrix of [X y], swept on the chosen columns. There, a chosen
column's diagonal is minus its VIF, its entry against y is its coefficient, and y's diagonal is
1 − R². Adding or dropping a column is one more sweep, so no model is fitted from its rows.

A p-value is at most alpha when t² / (residual degrees of freedom) is at least `needed[k]`, for a
model of k columns. `groups` gives each column's variable, and a model has one column a group.
"""

import numpy as np
from numba import njit

compiled = njit(cache=True, error_model="numpy")
TINY = 1e-10
SLOTS = 16381  # for the hashes of models already met


@compiled
def _sweep(a: np.ndarray, chosen: np.ndarray, k: int) -> None:
    """Add column k to the model, or drop it."""
    pivot, row = a[k, k], a[k].copy()
    for i in range(len(a)):
        ratio = row[i] / pivot
        for j in range(len(a)):
            a[i, j] -= ratio * row[j]
    for i in range(len(a)):
        a[i, k] = a[k, i] = (-row[i] if chosen[k] else row[i]) / pivot
    a[k, k] = -1 / pivot
    chosen[k] = not chosen[k]


@compiled
def _members(chosen: np.ndarray) -> np.ndarray:
    members, count = np.empty(len(chosen), np.int64), 0
    for j in range(len(chosen)):
        if chosen[j]:
            members[count] = j
            count += 1
    return members[:count]


@compiled
def _judge(
    a: np.ndarray, members: np.ndarray, drop: int, add: int, groups: np.ndarray, needed: np.ndarray, limit: float
) -> tuple[float, float]:
    """1 − R² after dropping and adding a column (−1 for neither), and by how much that breaks the constraints."""
    y, size = len(a) - 1, len(members) - (drop >= 0) + (add >= 0)
    if size >= len(needed):
        return np.inf, np.inf
    inverse = 1 / a[drop, drop] if drop >= 0 else 0.0
    drop_y, drop_add = a[drop, y] * inverse, a[drop, add] * inverse
    error, slope, room, excess = a[y, y] - a[drop, y] * drop_y, 0.0, np.inf, 0.0
    if add >= 0:
        room = a[add, add] - a[drop, add] * drop_add
        if room < TINY:
            return np.inf, np.inf
        slope = (a[add, y] - a[drop, add] * drop_y) / room
        error = max(error - slope * slope * room, TINY**2)
        excess = max(1 - slope * slope * room / (error * needed[size]), 0) + max(1 - limit * room, 0)
    for i in members:
        if i != drop:
            if add >= 0 and groups[i] == groups[add]:
                return np.inf, np.inf
            link = a[i, add] - a[i, drop] * drop_add if add >= 0 else 0.0
            vif = a[i, drop] ** 2 * inverse - a[i, i] + link * link / room
            beta = a[i, y] - a[i, drop] * drop_y - link * slope
            excess += max(1 - beta * beta / (vif * error * needed[size]), 0) + max(1 - limit / vif, 0)
    return error, excess


@compiled
def forward(correlations: np.ndarray, groups: np.ndarray, needed: np.ndarray, limit: float) -> np.ndarray:
    """Add the most significant column that leaves all significant, then drop the largest VIFs over `limit`."""
    a, chosen = correlations.copy(), np.zeros(len(groups), np.bool_)
    while a[-1, -1] > TINY:
        members, best, least = _members(chosen), -1, np.inf
        for j in range(len(groups)):
            if not chosen[j]:
                error, excess = _judge(a, members, -1, j, groups, needed, np.inf)
                if excess == 0 and error < least:
                    best, least = j, error
        if best < 0:
            break
        _sweep(a, chosen, best)
    while True:
        worst, largest = -1, limit
        for j in _members(chosen):
            if -a[j, j] > largest * (1 + TINY):  # two columns alone tie: the first goes
                worst, largest = int(j), float(-a[j, j])
        if worst < 0:
            return chosen
        _sweep(a, chosen, worst)


@compiled
def descend(
    correlations: np.ndarray, groups: np.ndarray, needed: np.ndarray, limit: float, starts: np.ndarray
) -> np.ndarray:
    """The best model that meets the constraints, among all those met on descents from `starts`.

    Each row of `starts` lists columns, padded with −1. A descent takes the best add, drop or swap
    on log(1 − R²) + weight × excess. The weight grows, so it can cross models that break the
    constraints and still end on one that does not.
    """
    best = np.zeros(len(groups), np.bool_)
    least = 1.0
    visited = np.zeros(SLOTS, np.int64)
    for number in range(len(starts)):
        a, chosen = correlations.copy(), np.zeros(len(groups), np.bool_)
        for j in starts[number]:
            if j >= 0 and not chosen[j] and _judge(a, _members(chosen), -1, j, groups, needed, limit)[0] < np.inf:
                _sweep(a, chosen, j)
        for stage in range(number % 3, 3):
            weight = (0.05, 0.5, 100.0)[stage]
            merged = False
            for _ in range(100):
                members, move, lowest = _members(chosen), (-1, -1), np.inf
                state = stage + 1
                for j in members:
                    state = state * 1099511628211 + j + 1  # a hash, which may overflow
                merged = visited[state % SLOTS] == state  # an earlier descent went on from here
                if merged:
                    break
                visited[state % SLOTS] = state
                for position in range(-1, len(members)):
                    drop = members[position] if position >= 0 else -1
                    for add in range(-1, len(groups)):
                        if add >= 0 and chosen[add]:
                            continue
                        error, excess = _judge(a, members, drop, add, groups, needed, limit)
                        if excess == 0 and error < least - TINY:
                            best, least = chosen.copy(), error
                            for j in (drop, add):
                                if j >= 0:
                                    best[j] = not best[j]
                        score = np.log(max(error, TINY)) + weight * excess
                        if score < lowest - TINY:
                            move, lowest = (drop, add), score
                if move == (-1, -1):
                    break
                for j in move:
                    if j >= 0:
                        _sweep(a, chosen, j)
            if merged:
                break
    return best
