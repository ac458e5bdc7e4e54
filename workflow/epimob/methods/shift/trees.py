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
TIE = 1e-10  # a split must beat an earlier one by this share, which is more than rounding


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
    fitted = np.full(len(y), mean / (1 - mean) if logistic else mean)  # as odds, which need one exp a leaf, not a row
    predicted = np.full(len(new), np.log(fitted[0]) if logistic else mean)
    rows = np.arange(len(y)).astype(np.uint32)
    slopes = np.empty((len(y), 2))  # each row's gradient and curvature
    histograms = np.empty((2**BOOSTING_DEPTH, bins.shape[1], BINS, 2))
    for _ in range(BOOSTING_ROUNDS):
        for i in range(len(y)):
            value = fitted[i] / (1 + fitted[i]) if logistic else fitted[i]
            slopes[i, 0] = weights[i] * (value - y[i])
            slopes[i, 1] = weights[i] * (value * (1 - value) if logistic else 1.0)
        columns, cuts, values, spans = _grow(bins, slopes, rows, histograms, BOOSTING_RIDGE, bins.shape[1])
        for leaf in range(len(columns)):
            if columns[leaf] == LEAF:
                step = BOOSTING_RATE * values[leaf]
                factor = np.exp(step)
                for row in rows[spans[leaf, 0] : spans[leaf, 1]]:
                    fitted[row] = fitted[row] * factor if logistic else fitted[row] + step
        _add(columns, cuts, values, new, predicted, BOOSTING_RATE)
    return 1 / (1 + np.exp(-predicted)) if logistic else predicted


@compiled
def forest(bins: np.ndarray, y: np.ndarray, weights: np.ndarray, new: np.ndarray, seed: int) -> np.ndarray:
    """Predictions for the `new` rows: the mean of each tree's leaf means."""
    np.random.seed(seed)  # noqa: NPY002, since this is Numba's own generator, which is seeded anew at every call
    mean = np.sum(weights * y) / weights.sum()
    slopes = np.column_stack((weights * (mean - y), weights))
    predicted = np.full(len(new), mean)
    tried = max(int(FOREST_COLUMNS * bins.shape[1]), 1)
    histograms = np.empty((2**FOREST_DEPTH, bins.shape[1], BINS, 2))
    for _ in range(FOREST_TREES):
        rows = np.flatnonzero(np.random.random(len(y)) < FOREST_ROWS).astype(np.uint32)  # noqa: NPY002
        columns, cuts, values, _ = _grow(bins, slopes, rows, histograms, LEAST_GAIN, tried)
        _add(columns, cuts, values, new, predicted, 1 / FOREST_TREES)
    return predicted


@compiled
def _grow(
    bins: np.ndarray, slopes: np.ndarray, rows: np.ndarray, histograms: np.ndarray, ridge: float, tried: int
) -> tuple:
    """Each node's column, cut, value and span of `rows`, which is sorted into them.

    Node k has the children 2k and 2k + 1. `histograms` is room for the sums of each node that may split, by column
    and bin. Only the smaller child is counted, since the other holds the rest of its parent.
    """
    nodes = 2 * len(histograms)
    columns = np.full(nodes, LEAF)
    cuts = np.zeros(nodes, np.uint8)
    values = np.zeros(nodes)
    spans = np.zeros((nodes, 2), np.int64)
    totals = np.zeros((nodes, 2))
    spans[1, 1] = len(rows)
    _count(bins, slopes, rows, histograms[1])
    for cell in range(BINS):
        totals[1, 0] += histograms[1, 0, cell, 0]
        totals[1, 1] += histograms[1, 0, cell, 1]
    order = np.arange(bins.shape[1])
    for node in range(1, nodes):
        gradient, curvature = totals[node, 0], totals[node, 1]
        values[node] = -gradient / (curvature + ridge)
        if node >= len(histograms) or curvature < 2 * LEAST_WEIGHT:
            continue
        if tried < len(order):
            np.random.shuffle(order)  # noqa: NPY002
        split = _best_split(histograms[node], order[:tried], gradient, curvature, ridge)
        column, cut, left_gradient, left_curvature = split
        if column == LEAF:
            continue
        columns[node] = column
        cuts[node] = cut
        first, last = spans[node, 0], spans[node, 1]
        middle = first + np.int64(_partition(bins[:, column], rows[first:last], cut))
        left, right = 2 * node, 2 * node + 1
        spans[left, 0], spans[left, 1] = first, middle
        spans[right, 0], spans[right, 1] = middle, last
        totals[left, 0], totals[left, 1] = left_gradient, left_curvature
        totals[right, 0], totals[right, 1] = gradient - left_gradient, curvature - left_curvature
        if left < len(histograms):
            smaller, larger = (left, right) if middle - first < last - middle else (right, left)
            _count(bins, slopes, rows[spans[smaller, 0] : spans[smaller, 1]], histograms[smaller])
            _subtract(histograms[node].ravel(), histograms[smaller].ravel(), histograms[larger].ravel())
    return columns, cuts, values, spans


@compiled
def _count(bins: np.ndarray, slopes: np.ndarray, rows: np.ndarray, histogram: np.ndarray) -> None:
    cells = histogram.ravel()
    for cell in range(len(cells)):
        cells[cell] = 0
    for row in rows:
        gradient, curvature = slopes[row, 0], slopes[row, 1]
        for column in range(len(histogram)):
            first = np.uint64(2 * (BINS * column + bins[row, column]))  # unsigned, it needs no test for a sign
            cells[first] += gradient
            cells[first + np.uint64(1)] += curvature


@compiled
def _subtract(whole: np.ndarray, part: np.ndarray, rest: np.ndarray) -> None:
    for cell in range(len(whole)):
        rest[cell] = whole[cell] - part[cell]


@compiled
def _best_split(histogram: np.ndarray, columns: np.ndarray, gradient: float, curvature: float, ridge: float) -> tuple:
    """The column, the last bin on the left, and the left side's sums."""
    best = (LEAF, 0, 0.0, 0.0)
    highest = gradient**2 / (curvature + ridge) * (1 + TIE) + LEAST_GAIN
    for column in columns:
        sums = histogram[column]
        left_gradient = 0.0
        left_curvature = 0.0
        for cut in range(BINS - 1):
            left_gradient += sums[cut, 0]
            left_curvature += sums[cut, 1]
            if curvature - left_curvature < LEAST_WEIGHT:
                break
            left = left_curvature + ridge
            right = curvature - left_curvature + ridge
            scaled_score = left_gradient**2 * right + (gradient - left_gradient) ** 2 * left
            if scaled_score > highest * left * right and left_curvature >= LEAST_WEIGHT:
                highest = scaled_score / (left * right) * (1 + TIE) + LEAST_GAIN
                best = (column, cut, left_gradient, left_curvature)
    return best


@compiled
def _partition(column: np.ndarray, rows: np.ndarray, cut: int) -> int:
    """Move the rows at or under the cut to the front, and count them."""
    under = np.uint64(0)
    for position in range(len(rows)):
        row = rows[position]
        rows[position] = rows[under]
        rows[under] = row
        under += np.uint64(column[row] <= cut)
    return int(under)


@compiled
def _add(
    columns: np.ndarray, cuts: np.ndarray, values: np.ndarray, bins: np.ndarray, sums: np.ndarray, rate: float
) -> None:
    for row in range(len(bins)):
        node = 1
        while columns[node] != LEAF:
            node = 2 * node + (bins[row, columns[node]] > cuts[node])
        sums[row] += rate * values[node]
