"""The declaration of a study: its settings, kinds of job, tables and figures.

Code is named as ``module:function`` and loaded only by the job that runs it. Parsing the workflow therefore imports
no numerical library, and each rule's hash follows its own code alone.
"""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from epimob.data.sources import Dataset
from epimob.errors import listing
from epimob.pipeline.common_tables import OF_EVERY_STUDY
from epimob.pipeline.table import Table, Undeclared, always
from epimob.settings.base import Section, StudySettings


@dataclass(frozen=True)
class Job:
    """A kind of job. `fit` takes its `arguments`, the data and a seed, and returns tables.

    `unit` is the argument that tells such jobs apart. It names the job's file, and its seed derives from it.
    """

    kind: str
    arguments: type[Section]
    unit: str
    fit: str


@dataclass(frozen=True)
class Figure:
    """``figures/<name>.png``, which a run has if `when` holds and it has the tables that the figure `shows`.

    `draw` takes the tables and the settings. It returns a Matplotlib figure, or None if there is nothing to draw.
    `by_place` takes the same, and returns a `Chart` of which the page's reader chooses one place.
    """

    name: str
    caption: str
    draw: str
    shows: tuple[str, ...]
    when: Callable[[Any], object] = always
    by_place: str | None = None


@dataclass(frozen=True)
class Brief:
    """A study's own HTML, for the top of a page. It must need no other file, and escape users' text.

    `render` takes the tables and the settings, and returns the HTML, which may be empty. `templates` are the files
    that it reads, as paths within the package, so that editing one writes the page again.
    """

    render: str
    templates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Export:
    """Further files, which a run has if a source brings the table that they `need`.

    `files` lists them, given the planned settings, and each matches the regular expression `pattern`. `write` takes
    the tables, the settings and a path. If they are CSV, `values` says how their columns of results are verified.
    """

    name: str
    pattern: str
    files: Callable[[Any], list[str]]
    write: str
    needs: str
    values: Table | None = None


@dataclass(frozen=True)
class Extra:
    """A long analysis, which runs only under the target of its job's kind. `gather` takes the jobs' joined tables."""

    job: Job
    gather: str
    tables: tuple[Table, ...]
    when: Callable[[Any], object] = always

    @property
    def name(self) -> str:
        return self.job.kind


@dataclass(frozen=True)
class Paper:
    """What a run with `claims: true` adds.

    The report opens with each paper's `question`, its `answer`, our `verdict` and one `figure`. `verdict` makes a
    sentence from the tables, and `claims` yields the paper's statements from them. `glossary` has plain words for the
    variables' names. `gather` may replace tables, after the study's own.
    Each of `summaries` is a table of the whole run, with the function that makes it from the study's tables.
    """

    authors: str
    question: str
    answer: str
    verdict: str
    figure: str
    claims: str
    glossary: Mapping[str, str] = field(default_factory=dict)
    gather: str | None = None
    summaries: tuple[tuple[Table, str], ...] = ()


@dataclass(frozen=True)
class Study:
    """All that the workflow knows of a study. docs/extending.md shows one whole.

    `plan` checks the settings against the data and lists the jobs. `gather` turns the jobs' joined tables into
    the results, and each of `findings` turns those into sentences. `truth` sets them beside the simulated world's.
    `prepare` is the code of any rule of the study's own that runs before its jobs. `fitted` says, from the tables,
    whether any model was. `question` words the settings as what the user asked, and the first findings answer it.
    The first figure is the main one, and `position` orders the studies in a report.
    A study that reads the config's hub has `hub_rounds`, which chooses, given its settings, the rounds to score.
    """

    name: str
    title: str
    settings: type[StudySettings]
    plan: str
    jobs: tuple[Job, ...]
    tables: tuple[Table, ...]
    gather: str | None = None
    figures: tuple[Figure, ...] = ()
    question: Callable[[Any], str] | None = None
    findings: tuple[str, ...] = ()
    brief: Brief | None = None
    exports: tuple[Export, ...] = ()
    extras: tuple[Extra, ...] = ()
    prepare: tuple[str, ...] = ()
    truth: str | None = None
    paper: Paper | None = None
    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    fitted: Callable[[Any], object] = always
    hub_rounds: Callable[[Any, list[datetime.date]], list[datetime.date]] | None = None
    position: int = 100

    def __post_init__(self) -> None:
        names = [table.name for table in self.all_tables]
        if len(set(names)) < len(names):
            raise ValueError(f"The study {self.name!r} declares a table twice.")
        for figure in self.figures:
            for name in figure.shows:
                self.table(name)

    @property
    def main_tables(self) -> tuple[Table, ...]:
        return (*self.tables, *OF_EVERY_STUDY)

    @property
    def all_tables(self) -> tuple[Table, ...]:
        return (*self.main_tables, *(table for extra in self.extras for table in extra.tables))

    @cached_property
    def kinds(self) -> dict[str, Job]:
        return {job.kind: job for job in (*self.jobs, *(extra.job for extra in self.extras))}

    def table(self, name: str) -> Table:
        for table in self.all_tables:
            if table.name == name:
                return table
        known = listing((table.name for table in self.all_tables), 40)
        raise Undeclared(f"The study {self.name!r} declares no table {name!r}. It has {known}.")

    def job_for(self, arguments: Section) -> Job:
        for job in self.kinds.values():
            if type(arguments) is job.arguments:
                return job
        raise Undeclared(f"The study {self.name!r} declares no job that takes {type(arguments).__name__}.")

    def extra(self, name: str) -> Extra:
        return {extra.name: extra for extra in self.extras}[name]

    def export(self, name: str) -> Export:
        return {export.name: export for export in self.exports}[name]


@dataclass(frozen=True)
class Plan:
    """The settings with their defaults filled in, each job's arguments, and remarks for the reader."""

    settings: StudySettings
    jobs: list[Section]
    remarks: list[str] = field(default_factory=list)
