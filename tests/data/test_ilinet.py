import hashlib
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from helpers import data_from

from epimob.data.download import fetch
from epimob.data.joins import unlisted_places
from epimob.data.sources import DATASETS, sources
from epimob.data.store import Data

SUNDAYS = pd.date_range("2015-10-04", periods=3, freq="7D")


@pytest.fixture
def ilinet(tmp_path, monkeypatch):
    """The clean folder of a made-up file, fetched from a mirror at the pinned address."""
    (source,) = sources()["ilinet"]
    rows = pd.DataFrame({"region": "Ohio", "week_start": SUNDAYS, "unweighted_ili": [1.5, 0, 2.5]})
    copy = tmp_path / "mirror" / source.address.removeprefix("https://raw.githubusercontent.com/")
    copy.parent.mkdir(parents=True)
    rows.assign(total_patients=[900, 0, 800]).to_csv(copy, index=False)
    monkeypatch.setenv("EPIMOB_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.chdir(tmp_path)
    path = fetch(replace(source, checksum=f"sha256:{hashlib.sha256(copy.read_bytes()).hexdigest()}"))
    resolve_name(DATASETS["ilinet"].reader)([path]).write(tmp_path / "ilinet")
    return tmp_path / "ilinet"


def test_weeks_end_on_saturdays_and_one_without_visits_is_missing(ilinet):
    values = Data([ilinet]).analogues("ili")["ILINet Ohio"]
    assert values.to_dict() == {pd.Timestamp("2015-10-10"): 1.5, pd.Timestamp("2015-10-24"): 2.5}


def test_its_places_stay_apart_from_a_studys_own_even_under_the_same_names(ilinet, tmp_path):
    mondays = pd.date_range("2024-01-01", periods=4, freq="7D")
    own = pd.DataFrame({"place": "Ohio", "date": mondays, "ili": [0.1, 0.2, 0.3, 0.4]})
    folders = data_from(tmp_path, (own, {}), places=pd.DataFrame({"place": ["Ohio"], "population": [9]})).folders
    data = Data([ilinet, *folders])
    assert data.places_with("ili", totals=True) == ["Ohio"]
    np.testing.assert_array_equal(data.wide("ili", ["Ohio"])["Ohio"], own["ili"])
    assert list(data.analogues("ili")) == ["ILINet Ohio"]
    assert not list(unlisted_places(data))
