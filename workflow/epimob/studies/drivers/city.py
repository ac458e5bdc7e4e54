"""Every regression of one place, with the evidence for it."""

from typing import Literal

import numpy as np
import pandas as pd

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.constrained import Selector
from epimob.methods.selection.lag_selection import Method
from epimob.studies.collector import Collector
from epimob.studies.drivers.jobs import CityJob
from epimob.studies.drivers.plain import baselines
from epimob.studies.drivers.regression import Problem, methods
from epimob.studies.drivers.validation import add_candidates, add_rolling_errors
from epimob.studies.shaping import long

BLOCK = 14  # two weeks keep the weekly cycle and most of the autocorrelation within a block
FEWEST_BLOCKS = 4


def fit(job: CityJob, data: Data, seed: int) -> Tables:
    found = Collector()
    variables = pd.DataFrame()
    for model in job.models:
        with found.attempt(job.place, model.label):
            problem = Problem.load(job, model, data)
            variables = problem.table.combine_first(variables)
            _add_baselines(found, problem, {"place": job.place, "target": model.label})
            for method in methods(job):
                labels = {"place": job.place, "target": model.label, "method": method}
                with found.attempt(job.place, f"{model.label} by {method}"):
                    _add_fit(found, problem, method, labels)
                    if model.tested and method in ("sfps_bve", "search"):
                        found.add("stability", _stability(problem, method, job.resamples, seed), **labels)
    if not variables.empty:
        found.add("correlations", _correlations(variables), place=job.place)
        found.add("series", long(variables, "value").rename(columns={"place": "variable"}), place=job.place)
    add_rolling_errors(found, job, data)
    return found.tables()


def _add_fit(found: Collector, problem: Problem, method: Method, labels: dict[str, str]) -> None:
    selection = problem.select(method, problem.cut(1))
    # As in the paper, a coefficient is the effect of the predictor's whole range on the training dates.
    terms = selection.coefficients.rename(columns={"coefficient": "per_unit", "per_range": "coefficient"})
    found.add("coefficients", terms, **labels)
    about = {"train_rmse": selection.rmse, "n_train": selection.n, "terms": len(terms)}
    _add_scores(
        found,
        problem,
        selection.predict(problem.table),
        about | {"meets_constraints": float(selection.feasible)},
        labels,
    )
    if method == "corrected":
        add_candidates(found, problem, selection)


def _add_baselines(found: Collector, problem: Problem, labels: dict[str, str]) -> None:
    cut = problem.cut(1)
    for rule, predicted in baselines(problem.actual, cut).items():
        errors = (predicted - problem.actual)[:cut].dropna()
        about = {"train_rmse": np.sqrt((errors**2).mean()), "n_train": len(errors)}
        _add_scores(found, problem, predicted.to_frame("predicted"), about, labels | {"method": str(rule)})


def _add_scores(
    found: Collector, problem: Problem, predictions: pd.DataFrame, about: dict[str, float], labels: dict[str, str]
) -> None:
    rows = predictions[predictions.index > problem.cut(1)].join(problem.actual.rename("actual")).dropna()
    test_rmse = np.sqrt(((rows["predicted"] - rows["actual"]) ** 2).mean())
    found.add("scores", about | {"test_rmse": test_rmse, "n_test": len(rows)}, **labels)
    found.add("predictions", rows.rename_axis("date").reset_index(), **labels)


def _stability(problem: Problem, method: Literal["sfps_bve", "search"], resamples: int, seed: int) -> pd.DataFrame:
    job = problem.job
    dates = problem.table.loc[: problem.cut(1)]
    training = Candidates.build(dates, problem.model.target, problem.model.predictors or [], job.max_lag)
    block = min(BLOCK, len(training.y) // FEWEST_BLOCKS)
    return Selector(method, job.alpha, job.vif_limit).frequencies(training, resamples, block, seed).reset_index()


def _correlations(variables: pd.DataFrame) -> pd.DataFrame:
    matrix = variables.corr().rename_axis(index="variable", columns="other")
    pairs = matrix.stack().rename("correlation").reset_index()
    return pairs[pairs["variable"] < pairs["other"]]
