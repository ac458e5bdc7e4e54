import pandas as pd

from epimob.pipeline.results import read_csv, write_csv
from epimob.pipeline.verify import verify

TABLE = pd.DataFrame({"place": ["=x", "01"] * 10, "lag": range(20), "estimate": [v / 3 for v in range(20)]})


def test_tables_are_sorted_rounded_and_read_back_as_they_were(tmp_path):
    write_csv(tmp_path / "t.csv", TABLE[::-1])
    assert (tmp_path / "t.csv").read_text().splitlines()[:2] == ["place,lag,estimate", "01,1,0.333333"]
    assert set(read_csv(tmp_path / "t.csv")["place"]) == {"=x", "01"}


def test_verify_allows_rounding_but_not_changed_or_missing_results(tmp_path):
    def agrees(table):
        write_csv(tmp_path / "old/nowcast/t.csv", TABLE)
        write_csv(tmp_path / "new/nowcast/t.csv", table)
        return verify(tmp_path / "old", tmp_path / "new")

    assert agrees(TABLE.assign(estimate=TABLE["estimate"] * 1.001))
    assert not agrees(TABLE.assign(estimate=TABLE["estimate"] * 1.2))
    assert not agrees(TABLE[:15])
    assert not verify(tmp_path / "old", tmp_path / "nowhere")
