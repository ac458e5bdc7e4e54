"""The top of the page: the latest forecast of the total, or of any place that the reader chooses."""

from typing import Any

import numpy as np
import pandas as pd

from epimob.data.tables import Tables
from epimob.methods.common.calendar import DAYS_A_WEEK, step_days
from epimob.report.chart import short_numbers
from epimob.report.page import environment
from epimob.studies.forecast.charts import unit
from epimob.studies.forecast.latest import chance, latest_outlook, rounded, weekly
from epimob.studies.forecast.outlook_schema import LIMITS, WEEKS_IN_A_YEAR, WEEKS_SHOWN
from epimob.studies.forecast.settings import Forecast

WEEKS_SHOWN_OF_DAYS = 8


def html(tables: Tables, settings: Forecast) -> str:
    """Nothing, if the run only tests past windows."""
    outlook = latest_outlook(tables)
    if outlook.empty:
        return ""
    origin = outlook["origin"].iloc[0]
    past = tables["outlook_past"]
    past = past[past["origin"] == origin].pivot(index="date", columns="place", values="value")
    is_daily = step_days(past.index) == 1
    ahead = pd.DatetimeIndex(outlook["date"].unique())
    behind = past.index[past.index > origin - pd.Timedelta(weeks=WEEKS_SHOWN_OF_DAYS if is_daily else WEEKS_SHOWN)]
    dates = behind.append(ahead)
    a_year_before = past.reindex(dates - pd.Timedelta(weeks=WEEKS_IN_A_YEAR))
    suspect = tables["set_aside"][tables["set_aside"]["origin"] == origin]

    places = [
        _forecast(rows)
        | _last_week(past[place], DAYS_A_WEEK if is_daily else 1)
        | {"reported": short_numbers(past.loc[behind, place]), "last_season": short_numbers(a_year_before[place])}
        | {"suspect": _suspect(suspect[suspect["place"] == place])}
        for place, rows in outlook.groupby("place", sort=False)
    ]
    template = environment("epimob.studies.forecast").get_template("brief.html")
    return template.render(
        unit=_unit(tables, settings),
        origin=_day(origin),
        is_daily=is_daily,
        places=places,
        dates=[_day(date) for date in dates],
        ahead=[_day(date) for date in ahead],
        overview=np.flatnonzero(ahead.isin(weekly(outlook)["date"])).tolist(),
    )


def _forecast(rows: pd.DataFrame) -> dict[str, Any]:
    """One place's numbers for the chart, and the same in words for the tables."""
    words = [
        {
            "median": rounded(row["median"]),
            "half": f"{rounded(row['lower_50'])} to {rounded(row['upper_50'])}",
            "most": f"{rounded(row['lower_95'])} to {rounded(row['upper_95'])}",
            "rise": chance(row["chance_of_rise"]),
        }
        for row in rows.to_dict("records")
    ]
    return {"name": rows["name"].iloc[0], "words": words, **{name: short_numbers(rows[name]) for name in LIMITS}}


def _last_week(past: pd.Series, week: int) -> dict[str, str]:
    """The last value that was believed, or for days the mean of the last seven."""
    believed = past.dropna()
    return {"last": rounded(believed.tail(week).mean()), "last_date": _day(believed.index[-1])}


def _suspect(rows: pd.DataFrame) -> str:
    return ", ".join(f"{rounded(row.reported)} on {_day(row.date)}" for row in rows.itertuples())


def _unit(tables: Tables, settings: Forecast) -> str:
    """A hub's own name for its target says more than the variable's."""
    of_the_hub = tables["hub_quantiles"]["target"].unique()
    return unit(settings, of_the_hub[0] if len(of_the_hub) == 1 else None)


def _day(date: Any) -> str:
    return f"{date.day} {date:%b %Y}"
