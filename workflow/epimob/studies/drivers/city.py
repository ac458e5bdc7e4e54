"""Every regression of one place, with the evidence for it."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.settings.drivers import Drivers
from epimob.studies.drivers import validation
from epimob.studies.drivers.regression import Problem, methods
from epimob.studies.jobs import Collector
from epimob.studies.shaping import long

BLOCK = 14  # two weeks keep the weekly cycle and most of the autocorrelation within a block


def fit(settings: Drivers, data: Data, place: str, seed: int) -> Tables:
    found, table = Collector(), pd.DataFrame()
    for model in settings.models:
        with found.attempt(place, model.label):
            problem = Problem.load(settings, model, data, place)
            table = problem.table.combine_first(table)
            for method in methods(settings):
                with found.attempt(place, f"{model.label} by {method}"):
                    _one_method(found, problem, method, seed, place=place, target=model.label)
    if not table.empty:
        pairs = table.corr().rename_axis(index="variable", columns="other").stack().rename("correlation").reset_index()
        found.add("correlations", pairs[pairs["variable"] < pairs["other"]], place=place)
        found.add("_series", long(table, "value").rename(columns={"place": "variable"}), place=place)
    for name, rows in validation.fit(settings, data, place, seed).items():
        found.add(name, rows)
    return found.tables()


def _one_method(found: Collector, problem: Problem, method: str, seed: int, **labels: str) -> None:
    cut = problem.cut(1)
    selection, rows = problem.fit(method, cut)
    squares, tested = (rows["predicted"] - rows["actual"]) ** 2, rows.index > cut
    scores = {"train_rmse": np.sqrt(squares[~tested].mean()), "test_rmse": np.sqrt(squares[tested].mean())}
    scores |= {"n_train": int((~tested).sum()), "n_test": int(tested.sum())}
    if selection:
        # As in the paper, a coefficient is the effect of the predictor's whole range on the training dates.
        table = selection.coefficients.rename(columns={"coefficient": "per_unit", "per_range": "coefficient"})
        found.add(
            "coefficients",
            table[["variable", "lag", "coefficient", "p_value", "vif", "per_unit"]],
            **labels,
            method=method,
        )
        scores |= {"terms": len(table), "meets_constraints": float(selection.feasible)}
    found.add("scores", scores, **labels, method=method)
    found.add("predictions", rows[tested].rename_axis("date").reset_index(), **labels, method=method)
    if problem.model.evidence and problem.model.holdout and method in ("sfps_bve", "search"):
        training = problem.plain[problem.plain.dates <= cut]
        block = min(BLOCK, len(training.y) // 4)
        shares = problem.selector(method).frequencies(training, problem.settings.resamples, block, seed)
        found.add("stability", shares.reset_index(), **labels, method=method)
