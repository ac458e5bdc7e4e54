"""One place's rolling-origin errors, and what the corrected method made of each predictor."""

from epimob.data.store import Data
from epimob.data.tables import Tables
from epimob.methods.selection.selection import Selection
from epimob.studies.collector import Collector
from epimob.studies.drivers.jobs import ValidationJob
from epimob.studies.drivers.regression import Problem


def fit(job: ValidationJob, data: Data, seed: int) -> Tables:
    found = Collector()
    for model in job.models:
        if model.tested and "corrected" in job.variants:
            with found.attempt(job.place, f"{model.label} by corrected"):
                problem = Problem.load(job, model, data)
                add_candidates(found, problem, problem.select("corrected", problem.cut(1)))
    add_rolling_errors(found, job, data)
    return found.tables()


def add_candidates(found: Collector, problem: Problem, selection: Selection) -> None:
    """One row a predictor, with its strongest lag if it was named."""
    assert selection.detectable is not None
    strongest = selection.coefficients.sort_values("p_value").drop_duplicates("variable").set_index("variable")
    terms = strongest[["lag", "coefficient", "lower", "upper", "gain"]].rename(columns={"coefficient": "per_unit"})
    rows = selection.detectable.to_frame().join(terms).reset_index()
    found.add("candidates", rows, place=problem.job.place, target=problem.model.label)


def add_rolling_errors(found: Collector, job: ValidationJob, data: Data) -> None:
    for model in job.models:
        if model.tested:
            with found.attempt(job.place, f"rolling origins of {model.label}"):
                errors = Problem.load(job, model, data).rolling_errors()
                found.add("rolling_origin", errors, place=job.place, target=model.label)
