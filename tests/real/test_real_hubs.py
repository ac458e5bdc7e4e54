"""EPIMOB_HUBS names a folder with clones called flusight, covid, rsv and respicast."""

import datetime
import io
import os
from pathlib import Path

import pandas as pd
import pytest
from helpers import run_study

from epimob.data.hubs.reader import read_hub
from epimob.data.store import Data
from epimob.settings.inputs import Hub
from epimob.studies.forecast.submission import model_output

HUBS = os.environ.get("EPIMOB_HUBS", "")
pytestmark = [pytest.mark.mirror, pytest.mark.skipif(not HUBS, reason="needs clones of the hubs, through EPIMOB_HUBS")]


@pytest.mark.parametrize(
    ("hub", "day", "output_types", "last_reported"),
    [
        ("flusight", "2025-01-11", {"quantile", "sample", "pmf"}, "2025-01-04"),
        ("covid", "2025-01-11", {"quantile", "sample"}, "2025-01-04"),
        ("rsv", "2025-09-20", {"quantile", "sample"}, "2025-09-13"),
        ("respicast", "2025-02-05", {"quantile", "median"}, "2025-01-26"),
    ],
)
def test_a_clone_gives_a_round_that_passes_its_config(tmp_path, hub, day, output_types, last_reported):
    read_hub(Hub(path=str(Path(HUBS, hub)))).write(tmp_path)
    tables = run_study("forecast", {"target": "observation", "rounds": [day]}, Data([tmp_path]))
    rows = pd.read_csv(io.StringIO(model_output(tables, datetime.date.fromisoformat(day))), dtype=str)
    assert set(rows["output_type"]) == output_types
    assert rows["target_end_date"].min() == last_reported
    assert set(tables["forecasts"]["origin"]) == {pd.Timestamp(last_reported)}
