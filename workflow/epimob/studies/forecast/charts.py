"""The forecast of a place that the page's reader chooses."""

import pandas as pd

from epimob.data.tables import Tables
from epimob.report.chart import Chart
from epimob.report.words import named
from epimob.studies.forecast.settings import Forecast

FAN_WEEKS = 12
SHOWN = {0.5: "estimate", 0.025: "lower", 0.975: "upper"}


def fans(tables: Tables, settings: Forecast) -> Chart:
    rows, observed = last_fan(tables)
    fan = rows.pivot(index=["place", "date"], columns="quantile", values="value")[list(SHOWN)].rename(columns=SHOWN)
    both = fan.reset_index().merge(observed, how="outer")
    return Chart({unit(settings): both}, "Forecast", "95%")


def last_fan(tables: Tables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The last forecast that runs the whole horizon, which is the future's if there is one, and the values near it."""
    rows = tables["forecasts"]
    model = "default" if (rows["model"] == "default").any() else rows["model"].iloc[-1]
    rows = rows[rows["model"] == model]
    reach = rows["date"] - rows["origin"]
    origin = rows["origin"][reach == reach.max()].max()
    rows = rows[rows["origin"] == origin]
    observed = tables["observed"]
    observed = observed[observed["place"].isin(rows["place"].unique())]  # so that both name their places alike
    observed = observed[observed["date"].between(origin - pd.Timedelta(weeks=FAN_WEEKS), origin + reach.max())]
    shown = tables | {"forecasts": rows, "observed": observed}
    return named(shown, "forecasts"), named(shown, "observed")


def unit(settings: Forecast, name: str | None = None) -> str:
    name = name or settings.target
    return f"{name} per {settings.per:,.0f}" if settings.per else name
