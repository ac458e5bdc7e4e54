"""Compiled searches over subsets of regressors.

All work on the correlation matrix of [X y], swept on the chosen columns. There, a chosen
column's diagonal is minus its VIF, its entry against y is its coefficient, and y's diagonal is
1 − R². Adding or dropping a column is one more sweep, so no model is fitted from its rows.

A p-value is at most alpha when t² / (residual degrees of freedom) is at least `needed[k]`, for a
model of k columns. `groups` gives each column's variable, and a model has one column a group.
"""

import numpy as np

from epimob.methods.common.compiling import compiled

TINY = 1e-10
NONE = -1  # in place of a column
WEIGHTS = (0.05, 0.5, 100.0)  # the price of breaking the constraints, in each stage of a descent
MOST_MOVES = 100  # in one stage
SLOTS = 16381  # for the hashes of models already met
HASH_PRIME = 1099511628211  # that of the 64-bit FNV hash


@compiled
def _sweep(a: np.ndarray, chosen: np.ndarray, k: int) -> None:
    """Add column k to the model, or drop it."""
    pivot = a[k, k]
    row = a[k].copy()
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
    members = np.empty(len(chosen), np.int64)
    count = 0
    for j in range(len(chosen)):
        if chosen[j]:
            members[count] = j
            count += 1
    return members[:count]


@compiled
def _judge(
    a: np.ndarray, members: np.ndarray, drop: int, add: int, groups: np.ndarray, needed: np.ndarray, limit: float
) -> tuple[float, float]:
    """1 − R² after dropping and adding a column (either may be NONE), and by how much that breaks the constraints."""
    y = len(a) - 1
    size = len(members) - (drop >= 0) + (add >= 0)
    if size >= len(needed):
        return np.inf, np.inf
    inverse = 1 / a[drop, drop] if drop >= 0 else 0.0
    drop_y = a[drop, y] * inverse
    drop_add = a[drop, add] * inverse
    error = a[y, y] - a[drop, y] * drop_y
    room = np.inf  # the share of the added column that the others do not explain: 1 / VIF
    slope = 0.0  # the added column's coefficient
    excess = 0.0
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
    a = correlations.copy()
    chosen = np.zeros(len(groups), np.bool_)
    while a[-1, -1] > TINY:
        members = _members(chosen)
        best = NONE
        least = np.inf
        for j in range(len(groups)):
            if not chosen[j]:
                error, excess = _judge(a, members, NONE, j, groups, needed, np.inf)
                if excess == 0 and error < least:
                    best = j
                    least = error
        if best < 0:
            break
        _sweep(a, chosen, best)
    while True:
        worst = NONE
        largest = limit
        for j in _members(chosen):
            if -a[j, j] > largest * (1 + TINY):  # two columns alone tie: the first goes
                worst = int(j)
                largest = float(-a[j, j])
        if worst < 0:
            return chosen
        _sweep(a, chosen, worst)


@compiled
def descend(
    correlations: np.ndarray, groups: np.ndarray, needed: np.ndarray, limit: float, starts: np.ndarray
) -> np.ndarray:
    """The best model that meets the constraints, among all those met on descents from `starts`.

    Each row of `starts` lists columns, padded with NONE. A descent takes the best add, drop or swap
    on log(1 − R²) + weight × excess. The weight grows, so it can cross models that break the
    constraints and still end on one that does not.
    """
    best = np.zeros(len(groups), np.bool_)
    least = 1.0
    visited = np.zeros(SLOTS, np.int64)
    for number in range(len(starts)):
        a = correlations.copy()
        chosen = np.zeros(len(groups), np.bool_)
        for j in starts[number]:
            if j >= 0 and not chosen[j] and _judge(a, _members(chosen), NONE, j, groups, needed, limit)[0] < np.inf:
                _sweep(a, chosen, j)
        for stage in range(number % len(WEIGHTS), len(WEIGHTS)):
            merged = False  # with an earlier descent, which went on from here
            for _ in range(MOST_MOVES):
                merged = _met_before(visited, chosen, stage)
                if merged:
                    break
                move, least = _best_move(a, chosen, groups, needed, limit, WEIGHTS[stage], best, least)
                if move == (NONE, NONE):
                    break
                for j in move:
                    if j >= 0:
                        _sweep(a, chosen, j)
            if merged:
                break
    return best


@compiled
def _met_before(visited: np.ndarray, chosen: np.ndarray, stage: int) -> bool:
    """Whether `visited` holds this model at this stage. From now on it does."""
    state = stage + 1
    for j in range(len(chosen)):
        if chosen[j]:
            state = state * HASH_PRIME + j + 1  # may overflow
    met = visited[state % SLOTS] == state
    visited[state % SLOTS] = state
    return met


@compiled
def _best_move(
    a: np.ndarray,
    chosen: np.ndarray,
    groups: np.ndarray,
    needed: np.ndarray,
    limit: float,
    weight: float,
    best: np.ndarray,
    least: float,
) -> tuple[tuple[int, int], float]:
    """The columns to drop and to add, and the least error so far of a model that meets the constraints.

    A neighbour that meets them with an error below `least` is written into `best`.
    """
    members = _members(chosen)
    move = (NONE, NONE)
    lowest = np.inf
    for position in range(NONE, len(members)):
        drop = members[position] if position >= 0 else NONE
        for add in range(NONE, len(groups)):
            if add >= 0 and chosen[add]:
                continue
            error, excess = _judge(a, members, drop, add, groups, needed, limit)
            if excess == 0 and error < least - TINY:
                least = error
                for j in range(len(best)):
                    best[j] = j == add or (chosen[j] and j != drop)
            score = np.log(max(error, TINY)) + weight * excess
            if score < lowest - TINY:
                move = (drop, add)
                lowest = score
    return move, least
