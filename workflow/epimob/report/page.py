"""A run's self-contained HTML page and its Markdown summary."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from epimob.data.tables import Tables
from epimob.report.claims.rules import tally
from epimob.report.contents import CAPTIONS, CHECKS, TABLES, TITLES
from epimob.report.findings import FINDINGS

MOST_ROWS, MOST_COLUMNS = 60, 14


@dataclass(frozen=True)
class Table:
    """The start of a result table, as text."""

    title: str
    file: str
    columns: list[str]
    rows: list[list[str]]
    total: int

    @classmethod
    def of(cls, title: str, file: str, table: pd.DataFrame, most: int = MOST_ROWS) -> "Table":
        shown = table.dropna(axis=1, how="all").iloc[:most, :MOST_COLUMNS]
        return cls(
            title,
            file,
            list(shown.columns),
            [list(map(_cell, row)) for row in shown.itertuples(index=False)],
            len(table),
        )


@dataclass(frozen=True)
class Section:
    """One study's part of a page."""

    name: str
    title: str
    findings: list[str]
    figures: list[tuple[Path, str]]
    tables: list[Table]
    remarks: list[str]
    about: list[Table]
    failures: Table

    @classmethod
    def of(cls, name: str, tables: Tables, figures: Path) -> "Section":
        def table(title: str, key: str) -> Table:
            return Table.of(title, f"{name}/{key}.csv", tables.get(key, pd.DataFrame()))

        paths = {figures / f"{figure}.png": caption for figure, caption in CAPTIONS[name].items()}
        return cls(
            name=name,
            title=TITLES[name],
            findings=list(FINDINGS[name](tables)) or ["Nothing could be fitted."],
            figures=[(path, caption) for path, caption in paths.items() if path.exists()],
            tables=[table(title, key) for key, title in TABLES[name].items() if len(tables.get(key, []))],
            remarks=list(tables["_remarks"]["remark"]),
            about=[
                table("What the data covers", "coverage"),
                table("What cleaning dropped, filled or changed", "cleaning"),
            ],
            failures=table("What could not be fitted", "failures"),
        )


def content(results: Path, studies: dict[str, Tables], checks: Tables) -> dict[str, Any]:
    """What both templates show. `checks` may hold the claims, the projections and the simulated truth."""
    return {
        "name": results.name,
        "sections": [Section.of(name, tables, results / name / "figures") for name, tables in studies.items()],
        "verdicts": tally(checks["claims"]) if "claims" in checks else "",
        "checks": [
            Table.of(CHECKS[name], f"{name}.csv", table.drop(columns=["rule", "data"], errors="ignore"), most=200)
            for name, table in checks.items()
        ],
    }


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


def render(template: str, **content: Any) -> str:
    """Fill page.html or summary.md. Users' text is escaped in both."""
    environment = Environment(
        loader=PackageLoader("epimob.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"embedded": _embedded, "md": _markdown}
    return environment.get_template(template).render(**content)
