# Helper functions and shared paths. No rules.

import json
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from epimob.data.sources import sources
from epimob.paths import PACKAGE
from epimob.pipeline import environment
from epimob.pipeline.fingerprint import code
from epimob.pipeline.registry import datasets
from epimob.pipeline.run import SIMULATED_TABLES, STEPS

RESULTS = RUN.results
WORK = RUN.work
LOGS = f"{WORK}/logs"
STUDIES = RUN.studies
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ENVIRONMENT = str(environment.with_current_pins(Path(".snakemake/epimob")) if USES_CONDA else environment.DEFINITION)
SIMULATED = bool(RUN.config.simulated or RUN.config.simulate)
PREPARED = {}  # by study, the further clean datasets that its own rules make


def memory(megabytes):
    """Each retry asks for as much again."""
    return lambda wildcards, attempt: megabytes * attempt


def in_batches(label, size_class):
    """Groups for a cluster, of as many of one rule's jobs as the profile's `group-components` gives the class.

    Left to cut a group into parts itself, Snakemake cuts anew after each checkpoint, and then submits some jobs twice.
    So each batch is named here, and a job never changes its batch.
    """
    positions = {}

    def batch(wildcards):
        size = workflow.group_settings.group_components.get(size_class)
        if size is None:
            return None
        position = positions.setdefault(tuple(wildcards), len(positions))
        name = f"{label}-{position // size}"
        workflow.parent_groupids[name] = size_class
        return name

    return batch


def read_by_content(*paths):
    """A user's files count by the hash of their bytes, not by their dates. Braces would be taken for wildcards."""
    return [path if RUN.is_simulated(path) else ancient(path) for path in paths if "{" not in path]


def constant(value):
    """A parameter that may hold braces, which Snakemake would otherwise take for wildcards."""
    return lambda wildcards: value


def plan_of(study):
    return lambda wildcards: checkpoints.plan.get(study=study.name).output.plan


def jobs_of(study, extra=None):
    def planned_jobs(wildcards):
        plan_of(study)(wildcards)
        return study.job_files(extra)

    return planned_jobs


def job_arguments(wildcards):
    """The plan is not a job's input, so a new plan reruns only the jobs whose arguments differ."""
    return json.dumps(STUDIES[wildcards.study].planned()["jobs"][wildcards.kind][wildcards.unit])


def job_code(wildcards):
    return code(STUDIES[wildcards.study].declared.kinds[wildcards.kind].fit)


def study_data(wildcards):
    return STUDIES[wildcards.study].clean


def after_plans(studies, then):
    """Inputs that are asked for only once every study's input has passed its checks."""

    def checked(wildcards):
        for study in studies:
            plan_of(study)(wildcards)
        return [*(f"{study.results}/run.yaml" for study in studies), *then()]

    return [*map(plan_of, studies), checked]


def with_intermediates(studies, *pages):
    """Tracked results look up to date in a fresh clone. Asking for what lies behind a page recomputes it."""

    def wanted():
        files = list(pages)
        for study in studies:
            files += [*study.job_files(), study.bundle, *study.export_files()]
            files += [*study.table_files(), *map(study.figure_file, study.figures)]
        return files

    return after_plans(studies, wanted)


def everything():
    """The run's page, and any study's own page that an earlier run made."""
    study_pages = [f"{study.results}/report.html" for study in STUDIES.values()]
    existing = [page for page in study_pages if Path(page).exists()]
    return with_intermediates(STUDIES.values(), f"{RESULTS}/report.html", *existing)


def one_study(name):
    return with_intermediates([STUDIES[name]], f"{RESULTS}/{name}/report.html")


def extra_target(name):
    """The sensitivity or simulation tables, of the studies that plan such jobs."""
    extras = [(study, extra) for study in STUDIES.values() for extra in study.extras if extra.name == name]

    def wanted():
        files = []
        for study, extra in extras:
            if jobs := study.job_files(extra):
                files += [*jobs, *study.table_files(extra)]
        return files

    return after_plans([study for study, _ in extras], wanted)


def figure_output(study, figure):
    """The figure's file, with its entry in Snakemake's own report."""
    labels = {"figure": figure.name, "caption": figure.caption}
    return report(study.figure_file(figure), caption="../captions/figure.rst", category=study.name, labels=labels)


def page_inputs(studies, run_tables=()):
    return {
        "bundles": [study.bundle for study in studies],
        "plans": [f"{study.work}/plan.json" for study in studies],
        "drawn": [f"{study.work}/figures.json" for study in studies],
        "figures": [study.figure_file(figure) for study in studies for figure in study.figures],
        "provenance": [study.provenance_file() for study in studies],
        "tables": [file for study in studies for file in study.table_files()],
        "run_tables": RUN.table_files(run_tables),
    }


def glossary_of(study):
    """A paper's words for its variables. A user's names stay as they are."""
    return dict(study.declared.paper.glossary) if RUN.config.claims and study.declared.paper else {}


def page_code(studies):
    """A hash of the page's code, its templates, and the words that the studies give it."""
    names = ["epimob.report.page"]
    for folder in ("report/templates", "report/vendor"):
        names += sorted(f"{folder}/{path.name}" for path in (PACKAGE / folder).iterdir())
    words = []
    for study in studies:
        declared = study.declared
        names += [*declared.findings, *(figure.by_place for figure in study.figures if figure.by_place)]
        if brief := declared.brief:
            names += [brief.render, *brief.templates]
        if RUN.config.claims and (paper := declared.paper):
            names += [paper.verdict, paper.claims]
            words += [paper.authors, paper.question, paper.answer, paper.figure, *paper.glossary.values()]
        words.append(declared.title)
        words += [figure.caption for figure in study.figures]
        words += [table.title for table in declared.tables if table.on_page]
    return [code(*names), *words]


def provenance_of(study, extra=None):
    """Evaluated only when needed, since it reads the user's files."""
    return lambda wildcards: study.provenance(extra)


def claims_code():
    papers = [study.declared.paper for study in STUDIES.values() if study.declared.paper]
    summaries = [function for paper in papers for _, function in paper.summaries]
    return code("epimob.report.run_tables", *(paper.claims for paper in papers), *summaries)


def truth_code():
    functions = [study.declared.truth for study in STUDIES.values() if study.declared.truth]
    return code("epimob.report.run_tables", *functions)
