"""From a frame to the complete units that the shift estimator fits, and their folds."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, whole_number
from epimob.methods.common.frames import as_frame, design_columns, numbers, require
from epimob.methods.shift.shifts import Policy
from epimob.methods.shift.standard_errors import FEWEST_UNITS

Folds = int | Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Sample:
    """The complete units, sorted by content, so that the folds and the estimate ignore the frame's row order.

    `rows` holds each unit's position in the frame, and `index` is the whole frame's. `clusters`
    alone is in the frame's order.
    """

    outcome: np.ndarray
    exposure: np.ndarray
    confounders: np.ndarray
    rows: np.ndarray
    index: pd.Index
    clusters: np.ndarray | None

    def shifted(self, shift: Policy) -> np.ndarray:
        """Each unit's shifted exposure. The policy sees the frame's order, so it may hold a value for each row."""
        frame_order = np.argsort(self.rows)
        moved = np.asarray(shift(self.exposure[frame_order]), dtype=float)
        if moved.shape != self.exposure.shape or not np.isfinite(moved).all():
            raise InputError("The shift must return one finite number for each exposure.")
        return moved[np.argsort(frame_order)]

    def as_frame(self, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """Values for each unit, back in the frame's order and under its labels."""
        frame_order = np.argsort(self.rows)
        return pd.DataFrame(columns).iloc[frame_order].set_axis(self.index[self.rows[frame_order]])

    def splits(self, folds: Folds, repeats: int, seed: int) -> np.ndarray:
        """Each unit's fold, one row a split: `repeats` draws of a count of folds, or the given labels."""
        units = len(self.rows)
        repeats = whole_number(repeats, "repeats")
        if isinstance(folds, Sized) and not isinstance(folds, str):
            return self._fold_labels(folds)[None]
        count = whole_number(folds, "folds", least=1)
        if count > units:
            raise InputError(f"folds must be between 1 and the {units} units.")
        rng = np.random.default_rng(seed)
        return np.array([rng.permutation(units) % count for _ in range(max(repeats, 1))])

    def _fold_labels(self, folds: Sized) -> np.ndarray:
        """Each unit's fold as a number. A series with the frame's labels is matched by them."""
        if len(folds) != len(self.index):
            raise InputError(f"folds has {len(folds)} labels for {len(self.index)} rows. Give one label a row.")
        if isinstance(folds, pd.Series) and folds.index.is_unique and set(folds.index) == set(self.index):
            folds = folds.loc[self.index]
        labels = as_frame(folds, "folds").iloc[self.rows]
        if labels.shape[1] != 1 or labels.isna().any(axis=None):
            raise InputError("folds must have one label for each row, and none missing.")
        return pd.factorize(labels.iloc[:, 0], sort=True)[0]


def complete_units(
    data: pd.DataFrame, exposure: str, outcome: str, confounders: Sequence[str], cluster: str | None
) -> Sample:
    """Check the columns, and keep the rows that have them all."""
    data = as_frame(data, "data")
    confounders = as_list(confounders)
    variables = [exposure, outcome, *confounders]
    require(data, variables if cluster is None else [*variables, cluster])
    if len(set(variables)) < len(variables):
        raise InputError("The exposure, the outcome and each confounder must be different columns.")
    table = np.column_stack(
        [numbers(data[outcome], outcome), numbers(data[exposure], exposure), design_columns(data[confounders])]
    )
    complete = ~np.isnan(table).any(axis=1)
    if cluster is not None:
        complete &= data[cluster].notna().to_numpy()
    if complete.sum() < FEWEST_UNITS:
        gaps = data[variables].isna().sum()
        cause = f" {gaps.idxmax()!r} is missing in {gaps.max()} rows." if gaps.any() else ""
        raise CannotFit(f"An interval needs at least {FEWEST_UNITS} complete units, not {complete.sum()}.{cause}")
    by_content = np.lexsort(table[complete].T[::-1])
    rows = np.flatnonzero(complete)[by_content]
    sample = Sample(
        outcome=table[rows, 0],
        exposure=table[rows, 1],
        confounders=table[rows, 2:],
        rows=rows,
        index=data.index,
        clusters=None if cluster is None else data[cluster].to_numpy()[complete],
    )
    for name, values in [(outcome, sample.outcome), (exposure, sample.exposure)]:
        if np.ptp(values) == 0:
            raise CannotFit(f"{name} is the same in every unit.")
    return sample
