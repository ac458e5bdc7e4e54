"""A run's self-contained HTML page and its Markdown summary."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from epimob.paths import PACKAGE
from epimob.pipeline.table import Table
from epimob.pipeline.tables_of_a_run import CLAIMS
from epimob.report.excerpt import Excerpt
from epimob.report.section import Section


@dataclass(frozen=True)
class Page:
    """What both templates show. `run_tables` may hold the papers' summaries and the simulated truth."""

    name: str
    sections: list[Section]
    run_tables: list[tuple[Table, pd.DataFrame]]
    simulated: bool
    stale: list[str]

    def render(self, template: str) -> str:
        """Fill page.html or summary.md. Users' text is escaped in both."""
        checks = [Excerpt.of(table, rows) for table, rows in self.run_tables if table is not CLAIMS]
        reviewed = [section for section in self.sections if section.review]
        return environment("epimob.report").get_template(template).render(vars(self), checks=checks, reviewed=reviewed)


def _vendored(name: str) -> str:
    return (PACKAGE / "report" / "vendor" / name).read_text(encoding="utf-8")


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
    templates.filters |= {"embedded": _embedded, "vendored": _vendored, "md": _markdown}
    return templates
