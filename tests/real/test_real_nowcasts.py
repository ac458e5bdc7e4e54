import sys

import pytest
from helpers import ROOT


@pytest.mark.slow
def test_hopps_benchmark_is_ahead_of_the_standard_factor_model(benchmarks, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "benchmarks"), *sys.path])
    from nowcasts import replay, scores

    table = scores(replay("2005Q1", "2010Q1"))
    assert table["mean"]["nowcast"] < 0.54 and table.loc["width"].iloc[4] < table.loc["width"].iloc[0]
