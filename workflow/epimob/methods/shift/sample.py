"""From a frame to the units that the shift estimator fits, and their folds."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from epimob.errors import CannotFit, InputError
from epimob.methods.common.arguments import as_list, whole_number
from epimob.methods.common.frames import as_frame, design_columns, numbers, require
from epimob.methods.shift.shifts import Policy, shifted

Folds = int | Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Columns:
    """What each column is. `time_varying` has one list for each period, of the columns measured before it."""

    exposures: list[str]
    outcomes: list[str]
    confounders: list[str]
    time_varying: list[list[str]]
    cluster: str | None
    weights: str | None

    @classmethod
    def checked(
        cls, exposure: Any, outcome: Any, confounders: Any, time_varying: Any, cluster: str | None, weights: str | None
    ) -> Columns:
        exposures = as_list(exposure)
        outcomes = as_list(outcome)
        if not (exposures and outcomes):
            raise InputError("Give at least one exposure and one outcome.")
        periods = max(len(exposures), len(outcomes))
        if {len(exposures), len(outcomes)} - {1, periods}:
            raise InputError("With several outcomes, give one exposure, or one before each outcome.")
        varying = [[]] * periods if time_varying is None else [as_list(names) for names in as_list(time_varying)]
        if len(varying) not in (periods, len(exposures)):
            raise InputError(f"time_varying needs one list of columns for each of the {len(exposures)} exposures.")
        varying += [[]] * (periods - len(varying))
        return cls(exposures, outcomes, as_list(confounders), varying, cluster, weights)

    @property
    def variables(self) -> list[str]:
        return [
            *self.outcomes,
            *self.exposures,
            *self.confounders,
            *(name for names in self.time_varying for name in names),
        ]


@dataclass(frozen=True)
class Sample:
    """The units, sorted by content, so that the folds and the estimate ignore the frame's row order.

    `rows` holds each unit's position in the frame `data`. `values` has each variable's columns of numbers.
    """

    data: pd.DataFrame
    columns: Columns
    rows: np.ndarray
    values: dict[str, np.ndarray]
    weights: np.ndarray

    @classmethod
    def of(cls, data: pd.DataFrame, columns: Columns) -> Sample:
        """A row is left out only if it has no cluster, or a weight of zero."""
        data = as_frame(data, "data")
        names = columns.variables
        require(data, [*names, *(name for name in (columns.cluster, columns.weights) if name is not None)])
        if len(set(names)) < len(names):
            raise InputError("The exposure, the outcome and each confounder must be different columns.")
        measured = [*columns.outcomes, *columns.exposures]
        values = {name: numbers(data[name], name)[:, None] for name in measured}
        values |= {name: design_columns(data[[name]]).to_numpy(dtype=float) for name in names[len(measured) :]}
        weights = np.ones(len(data)) if columns.weights is None else numbers(data[columns.weights], columns.weights)
        if not (weights >= 0).all():
            raise InputError(f"{columns.weights} holds weights, so none may be negative or missing.")
        kept = weights > 0
        if columns.cluster is not None:
            kept &= data[columns.cluster].notna().to_numpy()
        if not kept.any():
            raise CannotFit("No row has a cluster, and a weight above zero.")
        by_content = np.lexsort(np.column_stack([*values.values(), weights])[kept].T[::-1])
        rows = np.flatnonzero(kept)[by_content]
        return cls(
            data,
            columns,
            rows,
            {name: part[rows] for name, part in values.items()},
            weights[rows] / weights[rows].mean(),
        )

    @property
    def index(self) -> pd.Index:
        return self.data.index

    @property
    def clusters(self) -> np.ndarray | None:
        """In the frame's order."""
        name = self.columns.cluster
        return None if name is None else self.data[name].to_numpy()[np.sort(self.rows)]

    def shifted(self, policy: Policy, column: str, instead: float | None = None) -> np.ndarray:
        """Each unit's shifted exposure, or what it would be if every known exposure were `instead`.

        The policy sees the frame's order, so it may hold a value for each row.
        """
        exposure = numbers(self.data[column], column)
        if instead is not None:
            exposure = np.where(np.isnan(exposure), np.nan, instead)
        return shifted(policy, self.data, column, exposure)[self.rows]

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
