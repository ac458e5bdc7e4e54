"""The pinned public files of ``config/sources.tsv``, and the clean datasets made from them."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from epimob.paths import PROJECT


@dataclass(frozen=True)
class Source:
    """One file. `checksum` is ``sha256:`` or ``git-blob:`` and the digest."""

    dataset: str
    address: str
    checksum: str
    publisher: str
    terms: str

    @property
    def path(self) -> Path:
        return Path("resources", self.dataset, unquote(self.address.rsplit("/", 1)[1]))


@dataclass(frozen=True)
class Dataset:
    """A name for a study's `sources`: its reader, as ``module.function``, and the downloads it reads."""

    reader: str
    downloads: tuple[str, ...]
    content: str


def _dataset(reader: str, downloads: str, content: str) -> Dataset:
    return Dataset(reader, tuple(downloads.split()), content)


DATASETS = {
    "county_cases": _dataset("nyt.counties", "nyt_counties", "counties: cases, deaths"),
    "metro_cases": _dataset(
        "nyt.metros", "nyt_counties metro_counties population", "metro areas by CBSA code: cases, deaths, population"
    ),
    "city_cases": _dataset(
        "nyt.cities", "nyt_counties google_cities population", "52 cities by id: cases, deaths, death_rate"
    ),
    "state_cases": _dataset("nyt.states", "nyt_states population", "states by postal code: cases, deaths, population"),
    "us_cases": _dataset("nyt.nation", "nyt_states", "all places: us_cases, us_deaths, us_death_rate"),
    "counties": _dataset("census.counties", "population svi", "counties: name, region, population, density, poverty"),
    "county_covariates": _dataset(
        "census.covariates", "population health_rankings election", "counties: health, demography and votes"
    ),
    "county_shapes": _dataset("census.shapes", "county_shapes", "counties: outlines for maps"),
    "google_cities": _dataset("google.cities", "google_cities", "52 cities by id: Google's six categories"),
    "google_countries": _dataset(
        "google.countries", "google_world_early google_world_weekly_mean", "countries: six categories, to 2020-05-21"
    ),
    "google_country_means": _dataset(
        "google.country_means", "google_world_weekly_mean", "countries: retail_mean and so on, to 2021-05-29"
    ),
    "google_workplaces": _dataset("google.workplaces", "google_county_workplaces", "counties: workplaces"),
    "google_us_2020": _dataset("google.us_counties", "google_us_2020", "counties: six categories (opt-in, large)"),
    "apple_metros": _dataset("apple.metros", "apple metro_counties", "metro areas: driving, walking, transit"),
    "apple_counties": _dataset("apple.counties", "apple population", "counties: driving"),
    "descartes": _dataset("county_mobility.descartes", "descartes", "counties: m50, m50_index"),
    "descartes_late": _dataset(
        "county_mobility.descartes", "descartes_late", "counties: m50 after 2020-11-02 (opt-in)"
    ),
    "placeiq": _dataset("county_mobility.placeiq", "placeiq", "counties: dex, dex_a"),
    "facebook": _dataset("county_mobility.facebook", "facebook", "counties: single_tile, tiles_visited"),
    "search_trends": _dataset(
        "trends.national", "trends_mask_sanitizer trends_disinfectant", "all places: mask, sanitizer, disinfectant"
    ),
    "production": _dataset(
        "countries.production", "industrial_production google_world_weekly_mean", "countries: production, monthly"
    ),
    "weather": _dataset(
        "countries.weather", "waqi openaq dayton_temperature chile_temperature", "four countries: pm25, temperature"
    ),
    "her_models": _dataset("authors.her_models", "her_study", "the index study's stored model tables"),
    "her_metrics": _dataset("authors.her_metrics", "her_study", "the index study's six SafeGraph changes"),
    "nugent_transit": _dataset("authors.nugent_transit", "nugent_transit", "counties: transit, weekly"),
    "covid_hub": _dataset(
        "hubs.covid_hub", "covid_hub metro_counties", "the COVID-19 Forecast Hub's totals, by metro area"
    ),
    "flu_metrocast": _dataset("hubs.flu_metrocast", "flu_metrocast", "a hubverse hub: observation, weekly"),
}


@cache
def sources() -> dict[str, list[Source]]:
    """The files of each download."""
    grouped: dict[str, list[Source]] = {}
    with (PROJECT / "config" / "sources.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            grouped.setdefault(row["dataset"], []).append(Source(**row))
    return grouped
