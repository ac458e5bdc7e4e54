"""One run, as the rules see it: its folders, its clean datasets and its planned jobs."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from epimob.data.codes import slug
from epimob.data.sources import DATASETS, sources
from epimob.paths import PACKAGE
from epimob.pipeline.fingerprint import code, digest
from epimob.settings.base import Study
from epimob.settings.inputs import SeriesFile
from epimob.settings.run import STUDIES, Config

SIMULATED_TABLES = ("cities", "counties", "districts", "places", "countries_daily", "countries_monthly", "true_factor")
EXTRA_KINDS = ("sensitivity", "simulation")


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

    def study(self, name: str) -> Study:
        return self.config.studies[name]

    @cached_property
    def series(self) -> dict[str, SeriesFile]:
        """The user's series files by a safe name, which stays the same when other files are added."""
        named: dict[str, SeriesFile] = {}
        for spec in self.config.series:
            name = slug(Path(spec.file).name)
            named[name if name not in named else f"{name}-{len(named)}"] = spec
        return named

    def series_of(self, study: str) -> dict[str, SeriesFile]:
        """The files that may hold a variable of the study."""
        wanted = self.study(study).variables()
        return {n: s for n, s in self.series.items() if wanted is None or not s.variables or wanted & set(s.variables)}

    def clean(self, study: str) -> list[str]:
        """The study's clean datasets. The user's come last, so they win."""
        folders = [f"sources/{name}" for name in self.study(study).sources]
        folders += ["hub"] * bool(self.config.hub and study == "forecast")
        folders += [f"series/{name}" for name in self.series_of(study)] + ["places"] * bool(self.config.places)
        return [f"{self.work}/clean/{folder}" for folder in folders]

    def downloads(self, *datasets: str) -> list[str]:
        names = dict.fromkeys(name for dataset in datasets for name in DATASETS[dataset].downloads)
        return [f"resources/{name}/CHECKSUMS" for name in names]

    def checksums(self, download: str) -> str:
        return digest(*(source.checksum for source in sources()[download]))

    def reader_code(self, dataset: str) -> str:
        return code(f"data.public.{DATASETS[dataset].reader.split('.')[0]}")

    def plan_file(self, study: str) -> str:
        return f"{self.work}/{study}/plan.json"

    def planned(self, study: str) -> dict[str, Any]:
        """The study's plan. Its checkpoint must have finished."""
        path = Path(self.plan_file(study))
        return _read_json(path, path.stat().st_mtime_ns)

    def job_files(self, study: str, kinds: tuple[str, ...] = ()) -> list[str]:
        """The outputs of the planned jobs of some kinds; by default, of all that the study's own target runs."""
        jobs = self.planned(study)["jobs"]
        chosen = [kind for kind in jobs if (kind in kinds if kinds else kind not in EXTRA_KINDS)]
        return [f"{self.work}/{study}/{kind}/{unit}.zip" for kind in chosen for unit in jobs[kind]]

    def shared_settings(self, study: str) -> str:
        """The part of the config that a study uses, outside its own section, as JSON."""
        config = self.config.but(series=list(self.series_of(study).values()))
        return config.model_dump_json(exclude=set(STUDIES), exclude_none=True)

    def provenance(self, study: str) -> dict[str, str]:
        """Hashes of all the code and settings behind a study's tables."""
        files = sorted((PACKAGE / "studies" / study).glob("[a-z]*.py"))
        modules = [f"studies.{study}.{file.stem}" for file in files if file.stem not in EXTRA_KINDS]
        readers = [self.reader_code(name) for name in self.study(study).sources]
        readers += [code("data.user.series", "data.user.places")] * bool(self.series_of(study))
        settings = [self.study(study), *self.series_of(study).values(), *filter(None, [self.config.places])]
        return {
            "code": digest(code(*modules), *readers),
            "settings": digest(str(self.config.seed), *(section.model_dump_json() for section in settings)),
        }


@cache
def _read_json(path: Path, modified: int) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))
