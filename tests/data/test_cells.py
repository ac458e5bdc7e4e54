"""One table gives one result, whatever its format and spelling."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
from pydantic import ValidationError

from epimob.data.user.places import read_places
from epimob.data.user.series import read_series
from epimob.errors import InputError
from epimob.pipeline.config import validated
from epimob.settings.inputs import PlacesFile, SeriesFile

DAYS = pd.date_range("2024-01-12", periods=4)
NO_REPORT = -999


@pytest.fixture
def series(tmp_path):
    def reading(text, **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return read_series(SeriesFile(file=str(tmp_path / "t.csv"), **options)).series

    return reading


@pytest.fixture
def places(tmp_path):
    def reading(text, **options):
        (tmp_path / "p.csv").write_text(text, encoding="utf-8")
        return read_places(PlacesFile(file=str(tmp_path / "p.csv"), **options))

    return reading


def save_csv(table, path, style):
    visits = table["visits"].map("{:.1f}%".format)
    cases = table["cases"].map(("{:.1f}" if style else "{}").format)
    table = table.assign(visits=visits, cases=cases)
    if style:
        table = table.assign(visits=visits.str.replace(".", ","), cases=cases.str.replace(".", ","))
    table.to_csv(path, index=False, sep=";" if style else ",", date_format="%d.%m.%Y" if style else None)


def save_xlsx(table, path, style):
    book = openpyxl.Workbook()
    book.epoch = MAC_EPOCH if style else WINDOWS_EPOCH
    book.active.append(list(table))
    for number, row in enumerate(table.itertuples(index=False)):
        day = row.date.to_pydatetime()
        book.active.append([row.place, to_excel(day, book.epoch) if number % 2 else day, row.cases, row.visits / 100])
        book.active.cell(number + 2, 4).number_format = "0.0%"
    book.save(path)


def save_parquet(table, path, style):
    if style:
        table = table.astype({"place": "category", "cases": "Int64", "visits": "float32"})
        table["date"] = table["date"].dt.tz_localize("Asia/Tokyo")
    table.to_parquet(path, index=False)


@settings(max_examples=20)
@given(
    cases=st.lists(st.integers(0, 10**6), min_size=8, max_size=8),
    tenths=st.lists(st.integers(-990, 990), min_size=8, max_size=8),
    order=st.permutations(range(8)),
    style=st.booleans(),
)
def test_every_format_and_row_order_gives_the_same_values(tmp_path_factory, cases, tenths, order, style):
    table = pd.DataFrame({"place": ["NA"] * 4 + ["Süd"] * 4, "date": [*DAYS, *DAYS], "cases": cases})
    table["visits"] = np.array(tenths) / 10
    table.loc[2, "cases"] = NO_REPORT
    expected = table.assign(cases=table["cases"].replace(NO_REPORT, np.nan))
    for suffix, save in {"csv": save_csv, "xlsx": save_xlsx, "parquet": save_parquet}.items():
        path = tmp_path_factory.mktemp("table") / f"t.{suffix}"
        save(table.iloc[order], path, style)
        spec = SeriesFile(file=str(path), missing=[NO_REPORT], variables={"cases": "level", "visits": "change"})
        found = read_series(spec).series.sort_values(["place", "date"], ignore_index=True)
        pd.testing.assert_frame_equal(found[list(table)], expected, check_dtype=False, check_exact=True)


def test_a_workbooks_literal_per_cent_sign_scales_nothing_and_its_dates_need_no_format(tmp_path):
    book = openpyxl.Workbook()
    for row in [("date", "x"), (datetime.date(2024, 1, 2), -40), ("03/01/2024", 7)]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = '0"%"'
    book.save(tmp_path / "t.xlsx")
    found = read_series(SeriesFile(file=str(tmp_path / "t.xlsx"), date_format="%d/%m/%Y")).series
    assert found["x"].tolist() == [-40, 7]
    assert found["date"].dt.day.tolist() == [2, 3]


@pytest.mark.parametrize("last_note", ["", 'about 5"', '"late'])
def test_a_quote_left_open_is_refused_at_its_row(series, last_note):
    with pytest.raises(InputError, match="row 3: a quote opens"):
        series(f'date,x,note\n2024-01-01,5,\n2024-01-02,3,"provisional\n2024-01-03,4,\n2024-01-04,1,{last_note}\n')


def test_a_cell_may_hold_a_line_break(series):
    assert series('date,x,note\n2024-01-01,5,"late,\nand revised"\n2024-01-02,3,\n')["x"].tolist() == [5, 3]


@pytest.mark.parametrize("kinds", [{"cases": "new", "visits": "change"}, {}])
@pytest.mark.parametrize("mark", ".,")
def test_thousands_beside_another_columns_decimals_are_refused(series, kinds, mark):
    text = f"date;cases;visits\n2024-01-01;980;-1{mark}5\n2024-01-02;1{mark}204;2\n"
    with pytest.raises(InputError, match=r"row 3, column 'cases'.*`decimal`"):
        series(text, variables=kinds)


@pytest.mark.parametrize(
    "note", ["Source: health office,", "Source: office, 2024", "* provisional", "Counts are late, revised, and rounded"]
)
def test_a_footnote_is_dropped(series, places, note):
    assert series(f"date,x\n2024-01-01,5\n2024-01-02,3\n{note}\n")["x"].tolist() == [5, 3]
    assert places(f"place,population\nA,412000\nB,35500\n{note}\n").places["place"].tolist() == ["A", "B"]


def test_a_last_place_without_a_population_is_no_footnote(places):
    with pytest.raises(InputError, match=r"row 3.*population"):
        places("place,population\nA,412000\nIsle of Wight,\n")


def test_a_covariate_that_cannot_be_read_is_set_aside_unless_it_is_listed(places):
    text = "place,population,postcode\nA,412000,1234\nB,35500,2345\nC,100,12A\n"
    clean = places(text)
    assert clean.places.to_dict("list") == {"place": ["A", "B", "C"], "population": [412000, 35500, 100]}
    assert "row 4" in clean.extras["unread_columns"].set_index("column").loc["postcode", "reason"]
    with pytest.raises(InputError, match="row 4"):
        places(text, columns={"postcode": "postcode"})


def test_na_is_a_missing_category_but_a_place_and_a_region(places):
    table = places("place,region,rule\nNA,NA,NA\nB,EU,None\nC,n/a,-9\nD,EU,Masks\nE,EU,Masks\n", missing=-9).places
    assert table.fillna("?").to_numpy()[:3].tolist() == [["NA", "NA", "?"], ["B", "EU", "None"], ["C", "?", "?"]]


def test_where_matches_any_spacing_case_and_spelling_of_a_number(series):
    rows = ["Flu  A,2024", "flu\u00a0a,2024.0", "Flu A,2024", "Flu B,2024"]
    text = "date,x,Disease,Year\n" + "".join(f"2024-01-0{n},{n},{row}\n" for n, row in enumerate(rows, 1))
    assert series(text, where={"Disease": "Flu A", "Year": [2024]}, variables={"x": "level"})["x"].tolist() == [1, 2, 3]


def test_a_trends_place_keeps_its_spelling(series):
    text = "Day,Maske: (Baden-Württemberg),Maske: (北京)\n2020-03-01,1,2\n2020-03-02,3,4\n"
    found = series(text, layout="trends").groupby("place")["maske"].sum()
    assert found.to_dict() == {"Baden-Württemberg": 4, "北京": 6}


def test_one_item_is_a_list_of_one():
    forecast = {"target": "cases", "mobility": "visits", "places": "01001", "horizons": 7, "windows": "2024-01-06"}
    read = validated({"name": "a", "series": "t.csv", "forecast": forecast}).forecast
    assert (read.mobility, read.places, read.horizons) == (["visits"], ["01001"], [7])
    assert read.windows == [datetime.date(2024, 1, 6)]


@pytest.mark.parametrize("codes", [513, [513]])
def test_place_codes_must_still_be_quoted(codes):
    with pytest.raises(InputError, match="in quotes"):
        validated({"name": "a", "series": "t.csv", "forecast": {"target": "cases", "places": codes}})
    with pytest.raises(ValidationError, match="in quotes"):
        SeriesFile(file="t.csv", place="County", where={"county": codes})
