"""One run, as the rules see it: its folders, its clean datasets, its planned jobs and its outputs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from epimob.data.codes import slug
from epimob.data.sources import sources
from epimob.pipeline.common_tables import CLAIMS, TRUTH
from epimob.pipeline.config import Config
from epimob.pipeline.fingerprint import code, digest
from epimob.pipeline.registry import datasets, studies
from epimob.pipeline.study import Export, Extra, Figure, Study
from epimob.pipeline.table import Table
from epimob.settings.base import StudySettings
from epimob.settings.inputs import SeriesFile

SIMULATED_TABLES = ("cities", "counties", "districts", "places", "countries_daily", "countries_monthly", "true_factor")
STEPS = ("epimob.pipeline.steps", "epimob.pipeline.csv_files")


@dataclass(frozen=True)
class Run:
    config: Config

    @property
    def results(self) -> str:
        return f"results/{self.config.name}"

    @property
    def work(self) -> str:
        return f"work/{self.config.name}"

    @property
    def simulated(self) -> str:
        return f"resources/simulated/{self.config.name}"

    @cached_property
    def studies(self) -> dict[str, "StudyRun"]:
        return {name: StudyRun(self, studies()[name], settings) for name, settings in self.config.studies.items()}

    @cached_property
    def series(self) -> dict[str, SeriesFile]:
        """The user's series files by a safe name, which stays the same when other files are added."""
        named: dict[str, SeriesFile] = {}
        for spec in self.config.series:
            name = slug(Path(spec.file).name)
            if name in named:
                name = f"{name}-{len(named)}"
            named[name] = spec
        return named

    @property
    def input_files(self) -> list[str]:
        files = [spec.file for spec in self.config.series]
        if self.config.places:
            files.append(self.config.places.file)
        if self.config.hub:
            files += self.config.hub.files
        return files

    @property
    def claim_tables(self) -> list[Table]:
        if not self.config.claims:
            return []
        papers = [study.declared.paper for study in self.studies.values() if study.declared.paper]
        return [*(table for paper in papers for table, _ in paper.summaries), CLAIMS]

    @property
    def tables(self) -> list[Table]:
        """Those that stand beside the studies' folders."""
        return [TRUTH, *self.claim_tables] if self.config.simulate else self.claim_tables

    def table_files(self, tables: Iterable[Table]) -> list[str]:
        return [f"{self.results}/{table.name}.csv" for table in tables]

    def downloads(self, *names: str) -> list[str]:
        """The receipts of all that some datasets are made from."""
        downloads = dict.fromkeys(download for name in names for download in datasets()[name].downloads)
        return [f"resources/{download}/CHECKSUMS" for download in downloads]

    def checksums(self, download: str) -> str:
        return digest(*(source.checksum for source in sources()[download]))


@dataclass(frozen=True)
class StudyRun:
    """One study's part of a run."""

    run: Run
    declared: Study
    settings: StudySettings

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def results(self) -> str:
        return f"{self.run.results}/{self.name}"

    @property
    def work(self) -> str:
        return f"{self.run.work}/{self.name}"

    @property
    def plan_file(self) -> str:
        return f"{self.work}/plan.json"

    @property
    def bundle(self) -> str:
        """All the study's tables, with their types and the columns that are not written."""
        return f"{self.work}/tables.zip"

    @property
    def series(self) -> dict[str, SeriesFile]:
        """The files that may hold a variable of the study."""
        wanted = self.settings.variables()
        return {
            name: spec
            for name, spec in self.run.series.items()
            if wanted is None or not spec.variables or wanted & set(spec.variables)
        }

    @property
    def has_hub(self) -> bool:
        return self.declared.reads_hub and self.run.config.hub is not None

    @property
    def clean(self) -> list[str]:
        """The study's clean datasets. The user's come last, so they win."""
        folders = [f"sources/{name}" for name in dict.fromkeys(self.settings.sources)]
        if self.has_hub:
            folders.append("hub")
        folders += [f"series/{name}" for name in self.series]
        if self.run.config.places:
            folders.append("places")
        return [f"{self.run.work}/clean/{folder}" for folder in folders]

    def brings(self, further_table: str | None) -> bool:
        """Whether the study's data has such a table."""
        brought = {name for source in self.settings.sources for name in datasets()[source].brings}
        if self.has_hub:
            brought.add("tasks")
        return further_table is None or further_table in brought

    def has(self, table: Table) -> bool:
        return bool(table.when(self.settings)) and self.brings(table.needs)

    @property
    def figures(self) -> list[Figure]:
        return [
            figure
            for figure in self.declared.figures
            if figure.when(self.settings) and all(self.has(self.declared.table(name)) for name in figure.shows)
        ]

    @property
    def exports(self) -> list[Export]:
        return [export for export in self.declared.exports if self.brings(export.needs)]

    @property
    def extras(self) -> list[Extra]:
        return [extra for extra in self.declared.extras if extra.when(self.settings)]

    def table_files(self, extra: Extra | None = None) -> list[str]:
        """The CSV files of the study's own target, or of an extra one."""
        tables = extra.tables if extra else self.declared.main_tables
        return [f"{self.results}/{table.name}.csv" for table in tables if table.written and self.has(table)]

    def figure_file(self, figure: Figure) -> str:
        return f"{self.results}/figures/{figure.name}.png"

    def planned(self) -> dict[str, Any]:
        """The study's plan. Its checkpoint must have finished."""
        path = Path(self.plan_file)
        return _read_json(path, path.stat().st_mtime_ns)

    def job_files(self, extra: Extra | None = None) -> list[str]:
        """The outputs of the planned jobs of the study's own target, or of an extra one."""
        kinds = [extra.name] if extra else [job.kind for job in self.declared.jobs]
        jobs = self.planned()["jobs"]
        return [f"{self.work}/{kind}/{unit}.zip" for kind in kinds for unit in jobs.get(kind, ())]

    def export_files(self) -> list[str]:
        settings = self.declared.settings.model_validate(self.planned()["settings"])
        return [f"{self.results}/{file}" for export in self.exports for file in export.files(settings)]

    def shared_settings(self) -> str:
        """The part of the config that the study uses, outside its own section, as JSON."""
        config = self.run.config.but(series=list(self.series.values()))
        return config.model_dump_json(exclude=set(studies()), exclude_none=True)

    def provenance(self) -> dict[str, str]:
        """Hashes of all the code and settings behind the study's tables."""
        config = self.run.config
        sections = [self.settings, *self.series.values()]
        if config.places:
            sections.append(config.places)
        layouts = [table.layout for table in self.declared.main_tables]
        return {
            "code": digest(code(*self._code_behind_tables()), *layouts),
            "settings": digest(str(config.seed), *(section.model_dump_json() for section in sections)),
        }

    def _code_behind_tables(self) -> list[str]:
        study = self.declared
        names = [*STEPS, study.plan, *study.prepare, *(job.fit for job in study.jobs)]
        names += [datasets()[source].reader for source in self.settings.sources]
        if study.gather:
            names.append(study.gather)
        if self.run.config.claims and study.paper and study.paper.gather:
            names.append(study.paper.gather)
        if self.series:
            names += ["epimob.data.user.series", "epimob.data.user.places"]
        return names


@cache
def _read_json(path: Path, modified: int) -> dict[str, Any]:
    return json.loads(path.read_bytes())
