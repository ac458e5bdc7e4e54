from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE

from epimob import fit_lag_model
from epimob.studies.mobility_index.paper.stored_models import DATA_MENDS, panel


def test_london_agrees_with_dlnm_at_the_defaults(benchmarks):
    london = pd.read_csv(benchmarks / "london.csv")
    theirs = pd.read_csv(REFERENCE / "dlnm_london_cumulative.csv")
    summary = pd.read_csv(REFERENCE / "dlnm_london_summary.csv", index_col="measure")["value"]
    model = fit_lag_model(london, outcome="death", exposure="tmean", reference=20)
    ours = model.without_jackknife().cumulative(theirs["value"])
    assert (abs(ours["log_rr"] - theirs["log_rr"]) <= np.maximum(1.5 * theirs["std_error"], 0.03)).all()
    assert (ours["std_error"] < 1.3 * theirs["std_error"]).all()
    coldest = model.by_lag(theirs["value"][:1])["log_rr"]
    assert coldest[0] < 0 < coldest[2]
    assert model.least_risk == pytest.approx(summary["least_risk"], abs=1.5)
    expected = summary[["attributable", "attributable_below", "attributable_above"]]
    np.testing.assert_allclose(model.attributable()["fraction"], expected, atol=0.02)

    later = fit_lag_model(london.assign(tmean=london["tmean"].shift(-730)), "death", "tmean", reference=20)
    placebo = later.cumulative([summary["placebo_value"]]).iloc[0]
    assert placebo["lower"] < 0 < placebo["upper"]


@pytest.mark.mirror
@pytest.mark.slow
def test_an_effect_of_the_detectable_size_is_found_when_added_to_the_real_counts(real):
    data = real("her_models")
    states = panel(data, ["IL", "IN", "MI", "OH"], "index", 21, DATA_MENDS)
    regions = data.regions(list(states.places.index))
    before = states.fit(regions).shifted(0.15).iloc[0]
    added = before["detectable"] / 0.15 * states.exposure.rolling(22).mean()
    after = replace(states, counts=states.counts * np.exp(added)).fit(regions).shifted(0.15).iloc[0]
    assert after["log_rr"] - before["log_rr"] == pytest.approx(before["detectable"], rel=0.25)
    assert before["lower"] < 0 < after["lower"]
