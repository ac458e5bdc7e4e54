"""Made-up rows in each publisher's layout."""

import zipfile

import pandas as pd
import pytest

from epimob.data.public import google, nyt
from epimob.data.user.series import read_series
from epimob.errors import InputError
from epimob.settings.inputs import SeriesFile

CATEGORIES = ",".join(google.COLUMNS)
FINAL = (
    f"country_region_code,country_region,sub_region_1,sub_region_2,metro_area,iso_3166_2_code,census_fips_code,date,{CATEGORIES}\n"
    + "".join(
        f"{row},2020-02-{day},{value},0,0,,0,1\n"
        for value, row in enumerate(
            [
                "NA,Namibia,,,,,",
                "NA,Namibia,,,Some Metro,,",
                "US,United States,Utopia,,,US-UT,",
                "US,United States,Utopia,Ash County,,,1001",
            ]
        )
        for day in (15, 17)
    )
)
NYT = "date,county,state,fips,cases,deaths\n" + "".join(
    f"2020-03-0{day},{place},{cases},0\n"
    for day, place, cases in [
        (1, "New York City,New York,", 10), (2, "New York City,New York,", 30), (3, "New York City,New York,", 70),
        (2, "Ash,New York,36119", 5), (3, "Ash,New York,36119", 4), (3, "Unknown,New York,", 9),
    ]
)  # fmt: skip


@pytest.fixture
def read(tmp_path):
    def reading(text, layout, **settings):
        (tmp_path / "file.csv").write_text(text)
        return read_series(SeriesFile(file=str(tmp_path / "file.csv"), layout=layout, **settings))

    return reading


@pytest.mark.parametrize(
    ("level", "place", "value"),
    [("country", "NA", 0), ("metro", "Some Metro", 1), ("region", "US-UT", 2), ("subregion", "01001", 3)],
)
def test_google_gives_one_level_on_a_full_calendar(read, level, place, value):
    clean = read(FINAL, "google", level=level)
    assert list(clean.series["place"]) == [place] * 3 and clean.series["retail"].dropna().tolist() == [value] * 2
    assert clean.notes["an absent row: read as missing"] == 1 and clean.variables["residential"].stay_home


def test_googles_level_must_be_chosen_and_its_early_layout_is_read(read):
    with pytest.raises(InputError, match="`level`"):
        read(FINAL, "google")
    early = (
        f"country_region_code,country_region,sub_region_1,sub_region_2,date,{CATEGORIES}\nUS,United States,Utopia,Ash"
        " County,2/15/2020,-4,0,0,0,0,0\n"
    )
    row = read(early, "google", level="subregion").series.iloc[0]
    assert (row["place"], row["date"], row["retail"]) == ("Ash County, Utopia", pd.Timestamp("2020-02-15"), -4)


def test_apples_wide_file(read):
    text = "geo_type,region,transportation_type,alternative_name,sub-region,country,2020-01-13,2020-01-14\n"
    text += "city,Ash,driving,,North,X,100,90.5\ncity,Ash,driving,,South,X,100,80\n"
    text += "city,Elm,walking,,,X,100,\ncountry/region,X,driving,,,,100,70\n"
    series = read(text, "apple", level="metro").series.set_index(["place", "date"])
    assert series["driving"].dropna().xs("2020-01-14", level="date").to_dict() == {"Ash, North": 90.5, "Ash, South": 80}


def test_a_trends_export_keeps_under_one_apart_from_zero_and_missing(read):
    clean = read(
        "Category: All categories\n\nDay,face mask:"
        " (Utopia)\n2020-03-01,<1\n2020-03-02,0\n2020-03-03,\n2020-03-04,100\n",
        "trends",
    )
    assert clean.series["face_mask"].fillna(-1).tolist() == [0.5, 0, -1, 100] and set(clean.series["place"]) == {"all"}


def test_nyts_file_keeps_new_york_city_whole_and_starts_a_county_at_its_first_case(read):
    cases = read(NYT, "nyt").series.groupby("place")["cases"].apply(lambda values: values.dropna().tolist())
    assert cases.map(sum).to_dict() == {"36119": 4, "New York City": 60}
    assert cases["New York City"] == [20, 40]


def test_cities_without_a_code_count_in_their_metro_and_in_no_county(tmp_path):
    (tmp_path / "36.csv").write_text(NYT)
    totals = nyt.totals([tmp_path / "36.csv"])
    assert nyt.new_counts(totals, {"New York City": "35620", "36119": "35620"}).series["cases"].tolist() == [10, 25, 39]
    assert set(nyt.by_county(totals).series["place"]) == {"36119"}


def test_a_hubverse_target_file_uses_its_latest_version(read):
    text = "as_of,target_end_date,location,target,observation\n" + "".join(
        f"{as_of},2025-01-{day},01,flu,{value}\n"
        for as_of, day, value in [("2025-01-08", "04", 1), ("2025-01-15", "04", 2), ("2025-01-15", "11", 3)]
    )
    clean = read(text, "hubverse")
    assert clean.series["observation"].tolist() == [2, 3] and clean.variables["observation"].step == "week"


def test_facebooks_zip_is_read_for_one_country(tmp_path):
    header = "ds\tcountry\tpolygon_source\tpolygon_id\t"
    header += "all_day_bing_tiles_visited_relative_change\tall_day_ratio_single_tile_users\n"
    with zipfile.ZipFile(tmp_path / "range.zip", "w") as archive:
        archive.writestr("README.txt", "Made up")
        archive.writestr(
            "range.txt", header + "2020-08-01\tUSA\tFIPS\t1001\t-0.125\t0.2\n2020-08-01\tXXX\tGADM\tXXX.1_1\t0\t0.3\n"
        )
    clean = read_series(SeriesFile(file=str(tmp_path / "range.zip"), layout="facebook", where={"country": ["USA"]}))
    assert clean.series[["place", "tiles_visited", "single_tile"]].to_numpy().tolist() == [["01001", -0.125, 0.2]]
