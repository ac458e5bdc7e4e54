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
    """What a name in a study's `sources` stands for.

    `reader` is ``module:function``, and takes the local files of each of `downloads`, in that order.
    `brings` names the further tables that it has beside its series and places.
    """

    reader: str
    downloads: tuple[str, ...]
    content: str
    brings: tuple[str, ...] = ()


# What only one paper needs is declared by that paper's study.
DATASETS = {
    "county_cases": Dataset("epimob.data.public.nyt:counties", ("nyt_counties",), "counties: cases, deaths"),
    "metro_cases": Dataset(
        "epimob.data.public.nyt:metros",
        ("nyt_counties", "metro_counties", "population"),
        "metro areas by CBSA code: cases, deaths, population",
    ),
    "city_cases": Dataset(
        "epimob.data.public.nyt:cities",
        ("nyt_counties", "google_cities", "population"),
        "52 cities by id: cases, deaths, death_rate",
    ),
    "state_cases": Dataset(
        "epimob.data.public.nyt:states",
        ("nyt_states", "population"),
        "states by postal code: cases, deaths, population",
    ),
    "us_cases": Dataset(
        "epimob.data.public.nyt:nation", ("nyt_states",), "all places: us_cases, us_deaths, us_death_rate"
    ),
    "counties": Dataset(
        "epimob.data.public.census:counties",
        ("population", "svi"),
        "counties: name, region, population, density, poverty",
    ),
    "county_covariates": Dataset(
        "epimob.data.public.census:covariates",
        ("population", "health_rankings", "election"),
        "counties: health, demography and votes",
    ),
    "county_shapes": Dataset(
        "epimob.data.public.census:shapes", ("county_shapes",), "counties: outlines for maps", brings=("shapes",)
    ),
    "google_cities": Dataset(
        "epimob.data.public.google:cities", ("google_cities",), "52 cities by id: Google's six categories"
    ),
    "google_countries": Dataset(
        "epimob.data.public.google:countries",
        ("google_world_early", "google_world_weekly_mean"),
        "countries: six categories, to 2020-05-21",
    ),
    "google_country_means": Dataset(
        "epimob.data.public.google:country_means",
        ("google_world_weekly_mean",),
        "countries: retail_mean and so on, to 2021-05-29",
    ),
    "google_workplaces": Dataset(
        "epimob.data.public.google:workplaces", ("google_county_workplaces",), "counties: workplaces"
    ),
    "google_us_2020": Dataset(
        "epimob.data.public.google:us_counties", ("google_us_2020",), "counties: six categories (opt-in, large)"
    ),
    "apple_metros": Dataset(
        "epimob.data.public.apple:metros", ("apple", "metro_counties"), "metro areas: driving, walking, transit"
    ),
    "apple_counties": Dataset("epimob.data.public.apple:counties", ("apple", "population"), "counties: driving"),
    "descartes": Dataset("epimob.data.public.county_mobility:descartes", ("descartes",), "counties: m50, m50_index"),
    "descartes_late": Dataset(
        "epimob.data.public.county_mobility:descartes", ("descartes_late",), "counties: m50 after 2020-11-02 (opt-in)"
    ),
    "placeiq": Dataset("epimob.data.public.county_mobility:placeiq", ("placeiq",), "counties: dex, dex_a"),
    "facebook": Dataset(
        "epimob.data.public.county_mobility:facebook", ("facebook",), "counties: single_tile, tiles_visited"
    ),
    "search_trends": Dataset(
        "epimob.data.public.trends:national",
        ("trends_mask_sanitizer", "trends_disinfectant"),
        "all places: mask, sanitizer, disinfectant",
    ),
    "production": Dataset(
        "epimob.data.public.countries:production",
        ("industrial_production", "google_world_weekly_mean"),
        "countries: production, monthly",
    ),
    "weather": Dataset(
        "epimob.data.public.countries:weather",
        ("waqi", "openaq", "dayton_temperature", "chile_temperature"),
        "four countries: pm25, temperature",
    ),
    "ilinet": Dataset(
        "epimob.data.public.ilinet:states", ("ilinet",), "analogues for a forecast: ili, weekly, 2010 to 2023"
    ),
    "flu_metrocast": Dataset(
        "epimob.data.public.hubs:flu_metrocast",
        ("flu_metrocast",),
        "a hubverse hub: observation, weekly",
        brings=("tasks",),
    ),
}


@cache
def sources() -> dict[str, list[Source]]:
    """The files of each download."""
    grouped: dict[str, list[Source]] = {}
    with (PROJECT / "config" / "sources.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            grouped.setdefault(row["dataset"], []).append(Source(**row))
    return grouped
