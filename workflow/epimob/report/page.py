"""A run's self-contained HTML page and its Markdown summary."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from epimob.data.tables import Tables
from epimob.pipeline.common_tables import CLAIMS, CLEANING, COVERAGE, FAILURES
from epimob.pipeline.study import Study
from epimob.pipeline.table import Table
from epimob.report.verdicts import tally
from epimob.settings.base import StudySettings

MOST_ROWS = 60
MOST_ROWS_OF_A_RUN_TABLE = 200
MOST_COLUMNS = 14
TOO_LONG_FOR_A_PAGE = ["rule", "data"]  # of the claims


@dataclass(frozen=True)
class Excerpt:
    """The start of a result table, as text."""

    title: str
    file: str
    columns: list[str]
    rows: list[list[str]]
    total: int

    @classmethod
    def of(cls, table: Table, rows: pd.DataFrame, folder: str = "", most: int = MOST_ROWS) -> "Excerpt":
        shown = rows.drop(columns=table.observed, errors="ignore").dropna(axis=1, how="all")
        shown = shown.iloc[:most, :MOST_COLUMNS]
        cells = [list(map(_cell, row)) for row in shown.itertuples(index=False)]
        return cls(table.title, f"{folder}{table.name}.csv", list(shown.columns), cells, len(rows))


@dataclass(frozen=True)
class Section:
    """One study's part of a page."""

    name: str
    title: str
    brief: str
    findings: list[str]
    figures: list[tuple[Path, str]]
    tables: list[Excerpt]
    remarks: list[str]
    about: list[Excerpt]
    failures: Excerpt

    @classmethod
    def of(cls, study: Study, settings: StudySettings, tables: Tables, drawn: list[str], folder: Path) -> "Section":
        def excerpt(table: Table) -> Excerpt:
            return Excerpt.of(table, tables[table.name], f"{study.name}/")

        figures = [figure for figure in study.figures if figure.name in drawn]
        return cls(
            name=study.name,
            title=study.title,
            brief=resolve_name(study.brief.render)(tables, settings) if study.brief else "",
            findings=[sentence for function in study.findings for sentence in resolve_name(function)(tables)],
            figures=[(folder / "figures" / f"{figure.name}.png", figure.caption) for figure in figures],
            tables=[excerpt(table) for table in study.tables if table.on_page and len(tables[table.name])],
            remarks=list(tables["remarks"]["remark"]),
            about=[excerpt(COVERAGE), excerpt(CLEANING)],
            failures=excerpt(FAILURES),
        )


@dataclass(frozen=True)
class Page:
    """What both templates show. `run_tables` may hold the claims and the simulated truth."""

    name: str
    sections: list[Section]
    run_tables: list[tuple[Table, pd.DataFrame]]
    simulated: bool
    stale: list[str]

    def render(self, template: str) -> str:
        """Fill page.html or summary.md. Users' text is escaped in both."""
        verdicts = ""
        checks = []
        for table, rows in self.run_tables:
            if table is CLAIMS:
                verdicts = tally(rows)
                rows = rows.drop(columns=TOO_LONG_FOR_A_PAGE)
            checks.append(Excerpt.of(table, rows, most=MOST_ROWS_OF_A_RUN_TABLE))
        return environment("epimob.report").get_template(template).render(vars(self), verdicts=verdicts, checks=checks)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else str(value)


def _embedded(path: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def environment(package: str) -> Environment:
    """The templates of a package's `templates` folder. Those in HTML escape what they are given."""
    templates = Environment(
        loader=PackageLoader(package),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"embedded": _embedded, "md": _markdown}
    return templates
