"""A study as a sequence of stages. At each, an exposure may be shifted, and units may drop out or have an event."""

from dataclasses import dataclass

import numpy as np

from epimob.errors import CannotFit, InputError
from epimob.methods.shift.sample import Sample
from epimob.methods.shift.standard_errors import FEWEST_UNITS

DROPPED_OUT = "dropped out"
NO_OUTCOME = "lack only the last outcome"
FILLED = "had a confounder filled in"
LEFT_OUT = "left out, with no cluster or weight"


@dataclass(frozen=True)
class Stage:
    """The `units` still followed, by position, with their `history`, the latest columns first.

    `column` names the `exposure`, if there is one. Those that `stay` are seen after this stage.
    `outcome` names what is then measured, if anything.
    """

    units: np.ndarray
    history: np.ndarray
    column: str | None
    exposure: np.ndarray | None
    stay: np.ndarray
    outcome: str | None

    def x(self, exposure: np.ndarray | None = None) -> np.ndarray:
        """The regressors: the exposure as it was, or as given, then the history."""
        if self.exposure is None:
            return self.history
        return np.column_stack([self.exposure if exposure is None else exposure, self.history])


@dataclass(frozen=True)
class Timeline:
    """`outcomes` are NaN for the units that dropped out before them. An event, once had, counts in all later ones."""

    stages: list[Stage]
    outcomes: dict[str, np.ndarray]
    missing: dict[str, int]

    def through(self, outcome: str) -> list[Stage]:
        return self.stages[: [stage.outcome for stage in self.stages].index(outcome) + 1]


def timeline(sample: Sample) -> Timeline:
    """A missing exposure or outcome is dropout. A missing confounder is filled in, beside a column that says so."""
    columns = sample.columns
    periods = len(columns.time_varying)
    exposures = [*columns.exposures, *[None] * periods][:periods]
    outcome_names = [*[None] * periods, *columns.outcomes][-periods:]
    followed = np.ones(len(sample.rows), dtype=bool)
    had_event = np.zeros(len(followed), dtype=bool)
    filled = np.zeros(len(followed), dtype=bool)
    earlier = list(columns.confounders)
    stages = []
    outcomes = {}

    def known(name: str) -> np.ndarray:
        return ~np.isnan(sample.values[name]).any(axis=1)

    def add_stage(column: str | None, next_seen: str, outcome: str | None) -> None:
        units = np.flatnonzero(followed)
        if not known(next_seen)[units].any():
            raise CannotFit(f"No unit is still followed when {next_seen} is measured.")
        for name in earlier:
            filled[units] |= ~known(name)[units]
        history = np.hstack([np.zeros((len(units), 0)), *(_filled(sample.values[name][units]) for name in earlier)])
        exposure = None if column is None else sample.values[column][units, 0]
        stages.append(Stage(units, history, column, exposure, known(next_seen)[units], outcome))
        followed[units] = known(next_seen)[units]

    for period, (column, outcome) in enumerate(zip(exposures, outcome_names, strict=True)):
        if column is not None and not known(column)[followed].all():
            add_stage(None, column, None)
        earlier[:0] = columns.time_varying[period]
        add_stage(column, columns.exposures[period + 1] if outcome is None else outcome, outcome)
        earlier[:0] = [] if column is None else [column]
        if outcome is not None:
            outcomes[outcome] = np.where(had_event, 1, np.where(followed, sample.values[outcome][:, 0], np.nan))
        if outcome is not None and len(columns.outcomes) > 1:
            had_event |= _events(outcomes[outcome], outcome)
            followed &= ~had_event

    _require_variation(sample, outcomes[columns.outcomes[-1]])
    dropped = np.isnan(outcomes[columns.outcomes[-1]]).sum()
    lacking_last = (~stages[-1].stay).sum()
    missing = {
        DROPPED_OUT: int(dropped - lacking_last),
        NO_OUTCOME: int(lacking_last),
        FILLED: int(filled.sum()),
        LEFT_OUT: len(sample.data) - len(sample.rows),
    }
    return Timeline(stages, outcomes, missing)


def _filled(values: np.ndarray) -> np.ndarray:
    gaps = np.isnan(values).any(axis=1)
    if gaps.all():
        return values[:, :0]
    if not gaps.any():
        return values
    return np.column_stack([np.where(gaps[:, None], np.median(values[~gaps], axis=0), values), gaps])


def _events(values: np.ndarray, name: str) -> np.ndarray:
    if not np.isin(values[~np.isnan(values)], (0, 1)).all():
        raise InputError(f"Several outcomes are an event's indicators over time, so {name} must hold 0 or 1.")
    return values == 1


def _require_variation(sample: Sample, outcome: np.ndarray) -> None:
    columns = sample.columns
    complete = ~np.isnan(outcome)
    if complete.sum() < FEWEST_UNITS:
        gaps = sample.data[[*columns.exposures, *columns.outcomes]].isna().sum()
        cause = f" {gaps.idxmax()!r} is missing in {gaps.max()} rows." if gaps.any() else ""
        raise CannotFit(f"An interval needs at least {FEWEST_UNITS} complete units, not {complete.sum()}.{cause}")
    exposures = np.hstack([sample.values[name] for name in columns.exposures])
    for name, values in [(columns.outcomes[-1], outcome), (columns.exposures[0], exposures)]:
        if np.nanmin(values) == np.nanmax(values):
            raise CannotFit(f"{name} is the same in every unit.")
