"""One study's part of a page."""

from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd

from epimob.data.tables import Tables
from epimob.pipeline.common_tables import CLEANING, COVERAGE, FAILURES
from epimob.pipeline.study import Figure, Paper, Study
from epimob.pipeline.table import Table
from epimob.pipeline.tables_of_a_run import CLAIMS
from epimob.report.chart import Chart
from epimob.report.excerpt import Excerpt
from epimob.report.verdicts import DATA_CHECK, MAIN, SUPPORTING, VERDICTS
from epimob.report.words import glossed, named
from epimob.settings.base import StudySettings

LESSER_CLAIMS = {SUPPORTING: "The paper's supporting numbers", DATA_CHECK: "Checks of the paper's data"}
CLAIM_COLUMNS = ["claim", "verdict", "paper", "ours", "reason", "possible_cause"]


@dataclass(frozen=True)
class Picture:
    """A figure's file, and its `chart` if the reader has places to choose from."""

    path: Path
    caption: str
    chart: Chart | None

    @classmethod
    def of(cls, figure: Figure, settings: StudySettings, tables: Tables, folder: Path) -> Picture:
        chart = resolve_name(figure.by_place)(tables, settings) if figure.by_place else None
        has_choice = chart and any(rows["place"].nunique() > 1 for rows in chart.quantities.values())
        return cls(folder / "figures" / f"{figure.name}.png", figure.caption, chart if has_choice else None)


@dataclass(frozen=True)
class Review:
    """A paper beside our results. Its main findings stand apart from its `lesser` statements."""

    paper: Paper
    verdict: str
    main_findings: list[dict[str, str]]
    lesser: list[Excerpt]

    @property
    def tally(self) -> dict[str, int]:
        verdicts = [finding["verdict"] for finding in self.main_findings]
        return {verdict: verdicts.count(verdict) for verdict in VERDICTS if verdict in verdicts}

    @classmethod
    def of(cls, paper: Paper, tables: Tables) -> Review:
        claims = pd.DataFrame(claim.row() for claim in resolve_name(paper.claims)(tables))
        by_role = {role: rows[CLAIM_COLUMNS] for role, rows in claims.groupby("role")}
        lesser = [
            replace(Excerpt.of(CLAIMS, by_role[role]), title=title)
            for role, title in LESSER_CLAIMS.items()
            if role in by_role
        ]
        return cls(paper, resolve_name(paper.verdict)(tables), by_role[MAIN].to_dict("records"), lesser)


@dataclass(frozen=True)
class Section:
    """`figures` begins with the main one. Only the papers' run has a `review`."""

    name: str
    title: str
    question: str
    review: Review | None
    brief: str
    findings: list[str]
    figures: list[Picture]
    tables: list[Excerpt]
    remarks: list[str]
    about: list[Excerpt]
    failures: Excerpt

    @classmethod
    def of(
        cls,
        study: Study,
        settings: StudySettings,
        tables: Tables,
        drawn: list[str],
        folder: Path,
        with_paper: bool,
    ) -> Section:
        def excerpt(table: Table) -> Excerpt:
            rows = named(tables, table.name) if "place" in table.keys else tables[table.name]
            return Excerpt.of(table, rows, f"{study.name}/")

        figures = [figure for figure in study.figures if figure.name in drawn]
        question = study.question(settings) if study.question else study.title
        review = None
        if with_paper and study.paper:
            review = Review.of(study.paper, tables)
            question = study.paper.question
            main_figure = study.paper.figure
            figures.sort(key=lambda figure: figure.name != main_figure)
        glossary = review.paper.glossary if review else {}
        findings = [sentence for function in study.findings for sentence in resolve_name(function)(tables, settings)]
        return cls(
            name=study.name,
            title=study.title,
            question=question,
            review=review,
            brief=resolve_name(study.brief.render)(tables, settings) if study.brief else "",
            findings=[glossed(sentence, glossary) for sentence in findings],
            figures=[Picture.of(figure, settings, tables, folder) for figure in figures],
            tables=[excerpt(table) for table in study.tables if table.on_page and len(tables[table.name])],
            remarks=[glossed(remark, glossary) for remark in tables["remarks"]["remark"] if remark not in findings],
            about=[excerpt(COVERAGE), excerpt(CLEANING)],
            failures=excerpt(FAILURES),
        )
