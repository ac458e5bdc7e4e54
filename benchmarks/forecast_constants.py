"""Search the default forecast's tuned constants, one at a time, from their present values.

    python benchmarks/forecast_constants.py HUBS_FOLDER [CLEAN_METRO_CASES]

The loss is the geometric mean of interval scores, on counts and on logs, over the leaderboard's flu and COVID-19
seasons and the design metro areas. Each alternative is screened on every fourth origin. One that gains over 1% there
must do so on the other origins too, since the best of many tries is partly luck. The script ends when none moves.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from leaderboard import DAY, LEVELS, NATION, SEASONS, admissions, team_scores
from rolling_origins import DESIGN, HORIZON, METRO_CASES, ORIGINS, metro_areas

from epimob.data.public import ilinet
from epimob.methods.forecasting import default_model
from epimob.methods.forecasting.default_model import TUNED, predictive
from epimob.methods.forecasting.forecast import history_of
from epimob.methods.forecasting.given import Given

SMALLEST_GAIN = 0.01
ALTERNATIVES = {
    "own_share": (0.3, 0.6, 0.9),
    "weeks_for_half_share": (2, 8, 32),
    "half_life_weeks": (3, 6, 24),
    "lasting_weight": (0, 0.05, 0.5),
    "most_passes": (5, 20, 80),
    "own_updates": (40, 120, 240),
    "own_rate": (0.001, 0.004, 0.012),
    "widening": (1, 1.15, 1.3),
    "emphasis_on_peaks": (0, 0.15, 0.5),
    "analogue_share": (0.5, 0.85, 1),
}


def cases(series, origins, steps, analogues=None):
    """Each origin's history, and its outcomes as steps × places."""
    given = Given.read(series, (), analogues)
    final = given.reported()
    histories = [history_of(given.on(origin))[0] for origin in origins]
    return [(h, final.reindex(h.future(steps), columns=h.observed.columns).to_numpy()) for h in histories]


def design_sets(hubs, metro_cases):
    analogues = ilinet.states([hubs / "ilinet_state.csv"]).series.rename(columns={"ili": "value"})
    for season in SEASONS.values():
        if season.team:
            series = admissions(hubs / season.hub, season.target)
            rounds = pd.DatetimeIndex(team_scores(hubs / season.hub, season)["origin"].unique()).sort_values()
            yield cases(series[series["place"] != NATION], rounds - DAY, 4, analogues)
    yield cases(metro_areas(metro_cases, DESIGN), ORIGINS, HORIZON)


def interval_score(errors):
    levels = np.array(LEVELS)
    return np.nanmean(np.maximum(levels * errors, (levels - 1) * errors))


def loss(sets, constants):
    means = []
    for design in sets:
        scores = []
        for history, outcomes in design:
            quantiles = predictive(history, len(outcomes), constants).quantiles(LEVELS)[1:]
            actual = outcomes[..., None].clip(0)
            scores.append([interval_score(actual - quantiles), interval_score(np.log1p(actual) - np.log1p(quantiles))])
        means.append(np.mean(scores, axis=0))
    return np.log(means).mean()


if __name__ == "__main__":
    default_model.NETWORKS = 1  # a third of the time
    sets = list(design_sets(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else METRO_CASES))
    screening = [design[1::4] for design in sets]
    confirming = [[case for number, case in enumerate(design) if number % 4 != 1] for design in sets]
    best, settled = TUNED, None
    while best != settled:
        settled = best
        least = loss(screening, best)
        for name, values in ALTERNATIVES.items():
            for value in sorted(set(values) - {getattr(best, name)}):
                other = replace(best, **{name: value})
                change = loss(screening, other) - least
                print(f"{name} = {value}: {change:+.1%}", flush=True)
                if change < -SMALLEST_GAIN:
                    confirmed = loss(confirming, other) - loss(confirming, best)
                    print(f"  on the other origins: {confirmed:+.1%}", flush=True)
                    if confirmed < -SMALLEST_GAIN:
                        best = other
                        least += change
    print(best)
