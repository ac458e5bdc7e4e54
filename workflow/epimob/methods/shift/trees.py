"""Boosted trees and a random forest on binned columns.

A Super Learner fits hundreds of these to a thousand rows each, where XGBoost spends most of its time outside the
trees. The splits and leaves are XGBoost's: a leaf is −G / (H + λ), and a split gains the rise in Σ G² / (H + λ).
"""

import numpy as np

from epimob.methods.common.compiling import compiled

BINS = 32
LEAF = -1  # in place of a column
LEAST_WEIGHT = 5.0  # H, in a leaf
BOOSTING_ROUNDS = 120
BOOSTING_DEPTH = 4
BOOSTING_RATE = 0.1
BOOSTING_RIDGE = 5.0
FOREST_TREES = 30
FOREST_DEPTH = 7
FOREST_ROWS = 0.63  # 1 − 1/e, the share of rows in a bootstrap sample
FOREST_COLUMNS = 0.5  # the share that each node may split on
LEAST_GAIN = 1e-12


def binned(x: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Each value's bin, between quantiles of its column of `among`. A column of few values has a bin for each."""
    bins = np.empty(x.shape, np.uint8)
    for j, column in enumerate(among.T):
        distinct = np.unique(column)
        tops = distinct if len(distinct) <= BINS else np.quantile(column, np.arange(1, BINS + 1) / BINS, method="lower")
        tops = np.unique(tops)[:-1]
        next_values = distinct[np.searchsorted(distinct, tops, side="right")]
        bins[..., j] = np.searchsorted((tops + next_values) / 2, x[..., j])
    return bins


@compiled
def boost(bins: np.ndarray, y: np.ndarray, weights: np.ndarray, new: np.ndarray, logistic: bool) -> np.ndarray:
    """Predictions for the `new` rows."""
    mean = np.sum(weights * y) / weights.sum()
    start = np.log(mean / (1 - mean)) if logistic else mean
    fitted = np.full(len(y), start)
    predicted = np.full(len(new), start)
    rows = np.arange(len(y))
    slopes = np.empty((len(y), 2))  # each row's gradient and curvature
    for _ in range(BOOSTING_ROUNDS):
        for i in range(len(y)):
            value = 1 / (1 + np.exp(-fitted[i])) if logistic else fitted[i]
            slopes[i, 0] = weights[i] * (value - y[i])
            slopes[i, 1] = weights[i] * (value * (1 - value) if logistic else 1.0)
        tree = _grow(bins, slopes, rows, BOOSTING_DEPTH, BOOSTING_RIDGE, bins.shape[1])
        _add(tree, bins, fitted, BOOSTING_RATE)
        _add(tree, new, predicted, BOOSTING_RATE)
    return 1 / (1 + np.exp(-predicted)) if logistic else predicted


@compiled
def forest(bins: np.ndarray, y: np.ndarray, weights: np.ndarray, new: np.ndarray, seed: int) -> np.ndarray:
    """Predictions for the `new` rows: the mean of each tree's leaf means."""
    np.random.seed(seed)  # noqa: NPY002, since this is Numba's own generator, which is seeded anew at every call
    mean = np.sum(weights * y) / weights.sum()
    slopes = np.column_stack((weights * (mean - y), weights))
    predicted = np.full(len(new), mean)
    tried = max(int(FOREST_COLUMNS * bins.shape[1]), 1)
    for _ in range(FOREST_TREES):
        rows = np.flatnonzero(np.random.random(len(y)) < FOREST_ROWS)  # noqa: NPY002
        _add(_grow(bins, slopes, rows, FOREST_DEPTH, LEAST_GAIN, tried), new, predicted, 1 / FOREST_TREES)
    return predicted


@compiled
def _grow(bins: np.ndarray, slopes: np.ndarray, rows: np.ndarray, depth: int, ridge: float, tried: int) -> tuple:
    """Each node's column, cut and value. Node k has the children 2k and 2k + 1, and `rows` is sorted into them."""
    nodes = 2 ** (depth + 1)
    columns = np.full(nodes, LEAF)
    cuts = np.zeros(nodes, np.uint8)
    values = np.zeros(nodes)
    spans = np.zeros((nodes, 2), np.int64)
    totals = np.zeros((nodes, 2))
    spans[1, 1] = len(rows)
    for row in rows:
        totals[1, 0] += slopes[row, 0]
        totals[1, 1] += slopes[row, 1]
    order = np.arange(bins.shape[1])
    histogram = np.empty((tried, BINS, 2))
    for node in range(1, nodes):
        gradient, curvature = totals[node, 0], totals[node, 1]
        values[node] = -gradient / (curvature + ridge)
        if node >= nodes // 2 or curvature < 2 * LEAST_WEIGHT:
            continue
        if tried < len(order):
            np.random.shuffle(order)  # noqa: NPY002
        first, last = spans[node, 0], spans[node, 1]
        _count(bins, slopes, rows[first:last], order, histogram)
        position, cut, left_gradient, left_curvature = _best_split(histogram, gradient, curvature, ridge)
        if position == LEAF:
            continue
        columns[node] = order[position]
        cuts[node] = cut
        middle = first + _partition(bins, rows[first:last], columns[node], cut)
        spans[2 * node, 0], spans[2 * node, 1] = first, middle
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, last
        totals[2 * node, 0], totals[2 * node, 1] = left_gradient, left_curvature
        totals[2 * node + 1, 0], totals[2 * node + 1, 1] = gradient - left_gradient, curvature - left_curvature
    return columns, cuts, values


@compiled
def _count(bins: np.ndarray, slopes: np.ndarray, rows: np.ndarray, order: np.ndarray, histogram: np.ndarray) -> None:
    histogram[:] = 0
    for row in rows:
        unsigned = np.uint64(row)  # spares a test for negative indices
        gradient, curvature = slopes[unsigned, 0], slopes[unsigned, 1]
        for position in range(len(histogram)):
            cell = bins[unsigned, np.uint64(order[position])]
            histogram[position, cell, 0] += gradient
            histogram[position, cell, 1] += curvature


@compiled
def _best_split(histogram: np.ndarray, gradient: float, curvature: float, ridge: float) -> tuple:
    """The histogram's row, the last bin on the left, and the left side's sums."""
    best = (LEAF, 0, 0.0, 0.0)
    highest = gradient**2 / (curvature + ridge) + LEAST_GAIN
    for position in range(len(histogram)):
        left_gradient = 0.0
        left_curvature = 0.0
        for cut in range(BINS - 1):
            left_gradient += histogram[position, cut, 0]
            left_curvature += histogram[position, cut, 1]
            if curvature - left_curvature < LEAST_WEIGHT:
                break
            left = left_curvature + ridge
            right = curvature - left_curvature + ridge
            scaled_score = left_gradient**2 * right + (gradient - left_gradient) ** 2 * left
            if scaled_score > highest * left * right and left_curvature >= LEAST_WEIGHT:
                highest = scaled_score / (left * right) + LEAST_GAIN
                best = (position, cut, left_gradient, left_curvature)
    return best


@compiled
def _partition(bins: np.ndarray, rows: np.ndarray, column: int, cut: int) -> int:
    """Move the rows at or under the cut to the front, and count them."""
    under = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position] = rows[under]
        rows[under] = row
        under += bins[row, column] <= cut
    return under


@compiled
def _add(tree: tuple, bins: np.ndarray, sums: np.ndarray, rate: float) -> None:
    columns, cuts, values = tree
    for row in range(len(bins)):
        node = 1
        while columns[node] != LEAF:
            node = 2 * node + (bins[row, columns[node]] > cuts[node])
        sums[row] += rate * values[node]
