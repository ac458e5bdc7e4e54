"""What a study does not declare is an error, and what it declares decides its files."""

from dataclasses import replace
from pkgutil import resolve_name

import pandas as pd
import pytest

from epimob.errors import InputError
from epimob.paths import PACKAGE
from epimob.pipeline import steps
from epimob.pipeline.config import validated
from epimob.pipeline.csv_files import read_csv, write_table
from epimob.pipeline.fingerprint import _LAZY_REFERENCE
from epimob.pipeline.registry import datasets, studies
from epimob.pipeline.study import Figure, Job
from epimob.pipeline.table import EXACT, SMOOTH, Key, Table, Undeclared, Value
from epimob.settings.base import Section
from epimob.studies.forecast.request import predict

TABLE = Table(
    "fits",
    "Fits",
    (
        Key("place", ""),
        Key("dose", ""),
        Value("actual_rmse", "", "", SMOOTH),
        Value("actual", "", "", EXACT, observed=True),
        Value("rare", "", "", EXACT, optional=True),
    ),
)
ROWS = pd.DataFrame(
    {"actual_rmse": [1 / 3, 2.0, 3.0], "dose": [0.5, 2.5, 1.5], "place": ["=x", "01", "01"], "actual": 7}
)


class Returning(Section):
    table: str
    columns: list[str]


def returning(job, data, seed):
    return {job.table: pd.DataFrame(columns=job.columns)}


def test_a_table_is_written_in_declared_order_sorted_by_its_keys_and_without_observed_values(tmp_path):
    write_table(tmp_path / "t.csv", TABLE, steps.conformed(TABLE, ROWS))
    assert (tmp_path / "t.csv").read_text() == "place,dose,actual_rmse\n01,1.5,3\n01,2.5,2\n'=x,0.5,0.333333\n"
    assert set(read_csv(tmp_path / "t.csv")["place"]) == {"=x", "01"}


def test_a_table_without_rows_keeps_its_header(tmp_path):
    write_table(tmp_path / "t.csv", TABLE, steps.conformed(TABLE, pd.DataFrame(columns=TABLE.keys)))
    assert (tmp_path / "t.csv").read_text() == "place,dose,actual_rmse\n"


def test_keys_must_tell_the_rows_apart():
    with pytest.raises(ValueError, match="do not tell the rows"):
        steps.conformed(TABLE, ROWS.assign(dose=1))


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        ("scroes", ["place"], "declares no table 'scroes'"),
        ("rolling_origin", ["place", "target", "method", "rsme"], "declares no column 'rsme'"),
        ("rolling_origin", ["place", "rmse"], "lack the key 'target', 'method'"),
    ],
)
def test_a_job_cannot_return_what_its_study_does_not_declare(table, columns, message):
    study = replace(studies()["drivers"], jobs=(Job("odd", Returning, "table", f"{__name__}:returning"),))
    with pytest.raises(Undeclared, match=message):
        steps.fit(study, "odd", {"table": table, "columns": columns}, None, 0)


def test_a_figure_cannot_show_an_undeclared_table_nor_a_plan_list_an_undeclared_job():
    with pytest.raises(Undeclared, match="no table 'scroes'"):
        replace(studies()["drivers"], figures=(Figure("f", "", "", shows=("scroes",)),))
    with pytest.raises(Undeclared, match="no job that takes Returning"):
        studies()["drivers"].job_for(Returning(table="t", columns=[]))


def test_an_unknown_forecast_model_is_an_error_in_the_config_and_in_a_job():
    with pytest.raises(InputError, match=r"forecast\.models\.0"):
        validated({"name": "x", "series": "a.csv", "forecast": {"target": "y", "models": ["prophet"]}})
    with pytest.raises(Undeclared, match="no forecast model 'prophet'"):
        predict("prophet", None)


def test_all_code_that_is_named_for_later_loading_exists():
    names = [name for path in PACKAGE.rglob("*.py") for name in _LAZY_REFERENCE.finditer(path.read_text("utf-8"))]
    assert len(names) > len(datasets())
    assert all(callable(resolve_name(name[0].strip('"'))) for name in names)
