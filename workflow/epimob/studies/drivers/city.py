"""Every regression of one place, with the evidence for it."""

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.studies.collector import Collector
from epimob.studies.drivers.jobs import CityJob
from epimob.studies.drivers.regression import Problem, methods
from epimob.studies.drivers.validation import add_rolling_errors
from epimob.studies.shaping import long

BLOCK = 14  # two weeks keep the weekly cycle and most of the autocorrelation within a block
FEWEST_BLOCKS = 4
RESAMPLED_METHODS = ("sfps_bve", "search")


def fit(job: CityJob, data: Data, seed: int) -> Tables:
    found = Collector()
    variables = pd.DataFrame()
    for model in job.models:
        with found.attempt(job.place, model.label):
            problem = Problem.load(job, model, data)
            variables = problem.table.combine_first(variables)
            for method in methods(job):
                labels = {"place": job.place, "target": model.label, "method": method}
                with found.attempt(job.place, f"{model.label} by {method}"):
                    _add_fit(found, problem, method, labels)
                    if model.tested and method in RESAMPLED_METHODS:
                        found.add("stability", _stability(problem, method, job.resamples, seed), **labels)
    if not variables.empty:
        found.add("correlations", _correlations(variables), place=job.place)
        found.add("series", long(variables, "value").rename(columns={"place": "variable"}), place=job.place)
    add_rolling_errors(found, job, data)
    return found.tables()


def _add_fit(found: Collector, problem: Problem, method: str, labels: dict[str, str]) -> None:
    cut = problem.cut(1)
    selection, rows = problem.fit(method, cut)
    squares = (rows["predicted"] - rows["actual"]) ** 2
    held_out = rows.index > cut
    scores = {
        "train_rmse": np.sqrt(squares[~held_out].mean()),
        "test_rmse": np.sqrt(squares[held_out].mean()),
        "n_train": int((~held_out).sum()),
        "n_test": int(held_out.sum()),
    }
    if selection:
        # As in the paper, a coefficient is the effect of the predictor's whole range on the training dates.
        terms = selection.coefficients.rename(columns={"coefficient": "per_unit", "per_range": "coefficient"})
        found.add("coefficients", terms, **labels)
        scores |= {"terms": len(terms), "meets_constraints": float(selection.feasible)}
    found.add("scores", scores, **labels)
    found.add("predictions", rows[held_out].rename_axis("date").reset_index(), **labels)


def _stability(problem: Problem, method: str, resamples: int, seed: int) -> pd.DataFrame:
    training = problem.plain[problem.plain.dates <= problem.cut(1)]
    block = min(BLOCK, len(training.y) // FEWEST_BLOCKS)
    return problem.selector(method).frequencies(training, resamples, block, seed).reset_index()


def _correlations(variables: pd.DataFrame) -> pd.DataFrame:
    matrix = variables.corr().rename_axis(index="variable", columns="other")
    pairs = matrix.stack().rename("correlation").reset_index()
    return pairs[pairs["variable"] < pairs["other"]]
