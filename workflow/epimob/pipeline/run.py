"""One run, as the rules see it: its folders, its clean datasets, its planned jobs and its outputs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from epimob.data.codes import slug
from epimob.data.hubs.clone import files_by_round, find_files
from epimob.data.sources import sources
from epimob.files import sha256
from epimob.pipeline.config import Config
from epimob.pipeline.fingerprint import code, digest
from epimob.pipeline.provenance import provenance_name
from epimob.pipeline.registry import datasets, studies
from epimob.pipeline.study import Export, Extra, Figure, Study
from epimob.pipeline.table import Table
from epimob.pipeline.tables_of_a_run import CLAIMS, TRUTH
from epimob.settings.base import Section, StudySettings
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
    def studies(self) -> dict[str, StudyRun]:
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
        return [*files, *self.hub_files]

    @cached_property
    def hub_files(self) -> list[str]:
        return find_files(self.config.hub).read_when_cleaning if self.config.hub else []

    def is_simulated(self, file: str | Path) -> bool:
        return self.config.simulate is not None and Path(file).resolve().parent == Path(self.simulated).resolve()

    def contents(self, files: Iterable[str]) -> dict[str, str]:
        """A hash of each file's bytes, whatever its date. A simulated file stands for what generates it."""
        return {file: self._simulation() if self.is_simulated(file) else _content(file) for file in files}

    def _simulation(self) -> str:
        assert self.config.simulate is not None
        return digest(code("epimob.data.simulated"), self.config.simulate.model_dump_json())

    def provenance(self) -> dict[str, dict[str | None, dict[str, Any]]]:
        """By study: that of its own target, under None, and those of its extra targets."""
        return {
            name: {None: study.provenance()} | {extra.name: study.provenance(extra) for extra in study.extras}
            for name, study in self.studies.items()
        }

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
        return self.declared.hub_rounds is not None and self.run.config.hub is not None

    @cached_property
    def rival_files(self) -> list[str]:
        """The model output that the hub's clone has for the rounds that are scored."""
        hub = self.run.config.hub
        folder = find_files(hub).model_output if hub else None
        if not (folder and self.declared.hub_rounds):
            return []
        files = files_by_round(folder)
        return [file.as_posix() for day in self.declared.hub_rounds(self.settings, list(files)) for file in files[day]]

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

    def provenance_file(self, extra: Extra | None = None) -> str:
        return f"{self.results}/{provenance_name(extra.name if extra else None)}"

    def shared_settings(self) -> str:
        """The part of the config that the study uses, outside its own section, as JSON."""
        config = self.run.config.but(series=list(self.series.values()))
        return config.model_dump_json(exclude=set(studies()), exclude_none=True)

    def provenance(self, extra: Extra | None = None) -> dict[str, Any]:
        """Hashes of all the code, settings and inputs behind the tables of its own target, or of an extra one."""
        config = self.run.config
        sections: list[Section] = [self.settings, *self.series.values()]
        files = [spec.file for spec in self.series.values()]
        if config.places:
            sections.append(config.places)
            files.append(config.places.file)
        if config.hub and self.has_hub:
            sections.append(config.hub)
            files += [*self.run.hub_files, *self.rival_files]
        downloads = [name for source in self.settings.sources for name in datasets()[source].downloads]
        tables = extra.tables if extra else self.declared.main_tables
        return {
            "code": digest(code(*self._readers(), *self._own_code(extra)), *(table.layout for table in tables)),
            "settings": digest(str(config.seed), *(section.model_dump_json() for section in sections)),
            "inputs": {name: self.run.checksums(name) for name in downloads} | self.run.contents(files),
        }

    def _readers(self) -> list[str]:
        names = [datasets()[source].reader for source in self.settings.sources]
        if self.series:
            names.append("epimob.data.user.series")
        if self.run.config.places:
            names.append("epimob.data.user.places")
        if self.has_hub:
            names.append("epimob.data.hubs.reader")
        return names

    def _own_code(self, extra: Extra | None) -> list[str]:
        study = self.declared
        names = [*STEPS, study.plan, *study.prepare]
        if extra:
            return [*names, extra.job.fit, extra.gather]
        names += [job.fit for job in study.jobs]
        if study.gather:
            names.append(study.gather)
        if self.run.config.claims and study.paper and study.paper.gather:
            names.append(study.paper.gather)
        return names


def _content(file: str) -> str:
    status = Path(file).stat()
    return _hashed(Path(file).resolve(), status.st_ino, status.st_ctime_ns)


@cache
def _hashed(path: Path, inode: int, changed: int) -> str:
    return sha256(path)


@cache
def _read_json(path: Path, modified: int) -> dict[str, Any]:
    return json.loads(path.read_bytes())
