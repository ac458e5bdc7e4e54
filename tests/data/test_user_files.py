import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epimob.data.codes import key, slug
from epimob.data.user import sheet
from epimob.data.user.places import read_places
from epimob.data.user.series import read_series
from epimob.errors import InputError
from epimob.settings.inputs import PlacesFile, SeriesFile

TABLE = pd.DataFrame(
    {
        "place": ["01001"] * 3 + ["35013"] * 3 + ["Doña Ana"] * 3,
        "date": list(pd.date_range("2020-03-12", periods=3)) * 3,
        "cases": [1234, 12, 0, 7, 1234567, 3, 2, 1, 9],
        "visits": [-1.5, 2.25, 1000.5, 0, 1, 2, 3, 4, -5],
    }
)
KINDS = {"cases": "new", "visits": "change"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def reading(content, suffix=".csv", **settings):
        path = tmp_path_factory.mktemp("file") / f"table{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_series(SeriesFile(file=str(path), **settings))

    return reading


def assert_is_the_table(clean):
    found = clean.series.sort_values(["place", "date"])[list(TABLE)].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, TABLE, check_dtype=False)


@given(
    separator=st.sampled_from([",", ";", "\t", "|"]),
    marks=st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " "), (",", "\u00a0"), (".", "'")]),
    dates=st.sampled_from(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT00:00:00+02:00"]
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from([str, str.upper, lambda name: f" {name.title()} "]),
    title=st.sampled_from(["", "Cases by place, and date\n\n", "sep=;\n"]),
    code=st.sampled_from(["01001", "1001", "1001.0"]),
)
def test_any_ordinary_saving_gives_the_same_table(read, separator, marks, dates, encoding, ending, header, title, code):
    spelled = TABLE[["cases", "visits"]].map(
        lambda v: f"{v:,}".translate(str.maketrans({".": marks[0], ",": marks[1]}))
    )
    table = TABLE.assign(**spelled, date=TABLE["date"].dt.strftime(dates), place=TABLE["place"].replace("01001", code))
    text = title + table.rename(columns=header).to_csv(sep=separator, index=False) + f"{separator * 3}\n\n"
    assert_is_the_table(read(text.replace("\n", ending).encode(encoding), variables=KINDS))


def test_xlsx_and_parquet_give_the_same_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="Notes", index=False)
        TABLE.astype({"place": object}).replace({"01001": 1001, "35013": 35013}).to_excel(
            book, index=False, startrow=2, startcol=1
        )
    TABLE.to_parquet(tmp_path / "t.parquet")
    for name in ("t.xlsx", "t.parquet"):
        assert_is_the_table(read_series(SeriesFile(file=str(tmp_path / name), variables=KINDS)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,03/04/2020,1\na,04/04/2020,2", r"row 2, column 'date'.*day or its month first.*`date_format`"),
        ("a,2020-03-01,1\na,2020-03-01,2", r"row 3, column 'date'.*second row"),
        ("a,2020-03-01,1\na,2020-03-02,twelve", r"row 3, column 'x': 'twelve' is not a number"),
        ("a,2020-03-01,1\na,2020-02-30,2", r"row 3, column 'date'.*not a date"),
        ("a,2020-03-01,1\n,2020-03-02,2", r"row 3, column 'place'.*names no place"),
        ("a,2020-03-01,<5", r"row 2.*`suppressed`"),
        ("a,2020-03-01,inf", r"row 2.*not a number"),
        ('a,2020-03-01,"1,234"', r"row 2.*decimals or thousands.*`decimal`"),
        ("a,2020-03-01,1,234", r"row 2.*more cells than headers"),
        ("", "no rows"),
    ],
)
def test_bad_or_ambiguous_input_names_the_row_the_column_and_the_remedy(read, rows, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(f"place,date,x\n{rows}\n", variables={"x": "level"})


def test_rows_of_units_totals_and_footnotes_are_dropped_and_counted(read):
    clean = read("place,date,x\n,,per 100k\na,2020-03-01,1\nTotal,,1\nSource: made up,,\n")
    assert len(clean.series) == 1 and clean.notes["dropped: a row of totals, units or notes"] == 3


def test_settings_resolve_what_is_ambiguous(read):
    clean = read('place,date,x\na,03/04/2020,"1,234"\na,04/04/2020,2\n', date_format="%d/%m/%Y", decimal=",")
    assert clean.series[["date", "x"]].iloc[0].tolist() == [pd.Timestamp("2020-04-03"), 1.234]


def test_an_unknown_column_lists_the_real_ones(read):
    with pytest.raises(InputError, match=r"no column 'Day'.*'place', 'date', 'x'"):
        read("place,date,x\na,2020-03-01,1\n", date="Day")


def daily(values, step="D", start="2020-03-02"):
    return pd.DataFrame({"place": "NA", "date": pd.date_range(start, periods=len(values), freq=step), "x": values})


def test_cumulative_counts_sum_to_the_rise_in_their_total(read):
    clean = read(daily([10, 12, None, 20, 19]).to_csv(index=False), variables={"x": "cumulative"})
    np.testing.assert_array_equal(clean.series["x"][:2], [np.nan, 2])
    assert clean.series["x"].sum() == 19 - 10
    assert set(clean.series["place"]) == {"NA"}


def test_a_mistyped_year_is_refused(read):
    with pytest.raises(InputError, match=r"row 5, column 'date': '2029-03-05'.*Check its year"):
        read(daily([3, 1] * 10).to_csv(index=False).replace("2020-03-05", "2029-03-05"))


def test_an_undeclared_count_that_almost_never_falls_is_an_error(read):
    with pytest.raises(InputError, match="`x: cumulative`"):
        read(daily(np.arange(30) ** 2).to_csv(index=False))


@pytest.mark.parametrize(("rule", "value"), [("midpoint", 2.5), ("zero", 0), ("missing", np.nan)])
def test_suppressed_cells_absent_rows_and_incomplete_days_follow_their_settings(read, rule, value):
    text = daily([8, "<5", 6, 9, 1]).drop(index=2).to_csv(index=False)
    clean = read(text, variables={"x": "new"}, suppressed=rule, absent="zero", incomplete=1)
    np.testing.assert_array_equal(clean.series["x"], [8, value, 0, 9])


@pytest.mark.parametrize(
    ("start", "settings", "days_after"),
    [
        ("2020-03-02", {}, 6),
        ("2020-03-07", {}, 0),
        ("2020-03-01", {}, None),
        ("2020-03-02", {"weeks_dated_by": "end"}, 0),
        ("2020-03-01", {"date": "Week ending"}, 0),
    ],
)
def test_a_weeks_dating_is_declared_or_evident_or_left_unknown(read, start, settings, days_after):
    table = daily([3, 1, 2], "7D", start).rename(columns={"date": settings.get("date", "date")})
    variable = read(table.to_csv(index=False), **settings).variables["x"]
    assert (variable.step, variable.days_after) == ("week", days_after)


@pytest.mark.parametrize("spelling", ["%Y-%m", "%b %Y", "%YM%m", "%m/%Y", "%Y-%m-15"])
def test_months_are_read_however_they_are_written(read, spelling):
    table = daily([3.5, 1, 2], "MS", "2020-03-01")
    clean = read(table.assign(date=table["date"].dt.strftime(spelling)).to_csv(index=False))
    assert clean.variables["x"].step == "month" and list(clean.series["date"]) == list(table["date"])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate((sheet.MEGABYTES["text"] + 1) * 10**6)
    with pytest.raises(InputError, match="over the limit of 200 MB"):
        read_series(SeriesFile(file=str(tmp_path / "big.csv")))


def test_places_take_the_users_headers_and_refuse_a_zero_population(tmp_path):
    path = tmp_path / "places.csv"
    spec = PlacesFile(file=str(path), place="District", columns={"population": "Residents"})
    path.write_text("District;Residents;Kind\nNord;12.500;urban\nSud;900;rural\nTotal;13.400;\n")
    assert read_places(spec).places.to_dict("list") == {
        "place": ["Nord", "Sud"],
        "kind": ["urban", "rural"],
        "population": [12500, 900],
    }
    path.write_text("District;Residents\nNord;0\n")
    with pytest.raises(InputError, match=r"row 2, column 'residents'.*above zero"):
        read_places(spec)


@given(st.text(min_size=1), st.text(min_size=1))
def test_slugs_are_safe_and_distinct(first, second):
    assert slug(first).replace("_", "").replace("-", "").isalnum() and slug(first).isascii()
    assert (slug(first).lower() == slug(second).lower()) == (first == second)


def test_spellings_of_a_county_code_are_one_place():
    assert key("01001") == key("1001") == key("1001.0") != key("10010")
