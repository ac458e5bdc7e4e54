# Helper functions and shared paths. No rules.

import json
import os

from epimob.data.sources import DATASETS, sources
from epimob.pipeline.fingerprint import code
from epimob.pipeline.run import SIMULATED_TABLES
from epimob.report.contents import CAPTIONS

RESULTS, WORK, LOGS = RUN.results, RUN.work, f"{RUN.work}/logs"
STUDIES = list(RUN.config.studies)
ENVIRONMENT = str(PROJECT / "envs" / "epimob.yaml")
ANIMATION = f"{RESULTS}/mobility_index/animation.gif"
SIMULATED = bool(RUN.config.simulated or RUN.config.simulate)
CHECKS = ["truth"] * bool(RUN.config.simulate) + ["projections", "claims"] * RUN.config.claims
TABLE_FILES = {}  # each study's result tables, as its rule declares them


def memory(megabytes):
    """Each retry asks for as much again."""
    return lambda wildcards, attempt: megabytes * attempt


def watched(*paths):
    """The user's files that can be inputs. Snakemake takes braces in a path for a wildcard."""
    return [path for path in paths if "{" not in path]


def stamps(*paths):
    """For the files that cannot be inputs, a parameter that changes when they do."""
    return [os.stat(path).st_mtime_ns for path in paths if "{" in path]


def plan_of(study):
    return lambda wildcards: checkpoints.plan.get(study=study).output.plan


def jobs_of(study, *kinds):
    def planned_jobs(wildcards):
        plan_of(study)(wildcards)
        return RUN.job_files(study, kinds)

    return planned_jobs


def job(wildcards):
    """A job's unit and settings. The plan is not its input, so a new plan reruns only the jobs that differ."""
    return json.dumps(RUN.planned(wildcards.study)["jobs"][wildcards.kind][wildcards.unit])


def job_code(wildcards):
    return code(f"studies.{wildcards.study}.{wildcards.kind}")


def study_data(wildcards):
    return RUN.clean(wildcards.study)


def study_settings(wildcards):
    return RUN.study(wildcards.study).model_dump_json()


def csv_files(study, *names, **optional):
    """A study's result tables. Each keyword names tables that it has only if the value is true."""
    wanted = [*names, *(name for name, present in optional.items() if present), "failures", "cleaning", "coverage"]
    TABLE_FILES[study] = [f"{RESULTS}/{study}/{name}.csv" for name in wanted]
    return TABLE_FILES[study]


def after_plans(studies, then):
    """Inputs that are asked for only once every study's input has passed its checks."""

    def checked(wildcards):
        for study in studies:
            plan_of(study)(wildcards)
        return [*(f"{RESULTS}/{study}/run.yaml" for study in studies), *then(wildcards)]

    return [*map(plan_of, studies), checked]


def with_intermediates(studies, page):
    """Tracked results look up to date in a fresh clone. Asking for what lies behind them recomputes them."""

    def wanted(wildcards):
        return [file for study in studies for file in (*RUN.job_files(study), bundle(study))] + [page]

    return after_plans(studies, wanted)


def everything():
    return with_intermediates(STUDIES, f"{RESULTS}/report.html")


def one_study(study):
    return with_intermediates([study], f"{RESULTS}/{study}/report.html")


def extra_target(kind):
    """The sensitivity or simulation tables, of the studies that plan such jobs."""
    studies = [study for study in STUDIES if study in ("mobility_index", "policy")]

    def wanted(wildcards):
        jobs = {study: RUN.job_files(study, (kind,)) for study in studies}
        return [file for study in studies if jobs[study] for file in (*jobs[study], f"{RESULTS}/{study}/{kind}.csv")]

    return after_plans(studies, wanted)


def extra_jobs(kind):
    return lambda wildcards: jobs_of(wildcards.study, kind)(wildcards)


def bundle(study):
    return f"{WORK}/{study}/tables.zip"


def page_inputs(studies, *checks):
    return {
        "bundles": [bundle(study) for study in studies],
        "figures": [f"{RESULTS}/{study}/figures" for study in studies],
        "animation": [ANIMATION] * ("mobility_index" in studies and "county_shapes" in INDEX.sources),
        "provenance": [f"{RESULTS}/{study}/provenance.json" for study in studies],
        "tables": [file for study in studies for file in TABLE_FILES[study]],
        "checks": [f"{RESULTS}/{name}.csv" for name in checks],
    }


def provenance(studies):
    return {study: RUN.provenance(study) for study in studies}
