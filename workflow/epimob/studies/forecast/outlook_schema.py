"""The tables behind the outlook."""

from epimob.pipeline.common_tables import DATE, PLACE
from epimob.pipeline.table import EXACT, SEARCHED, SHARE, Key, Table, Value
from epimob.studies.forecast.schema import ORIGIN, UNITS

SUMMED = "(total)"  # the code of the sum of the places, where none of them is their total
LIMITS = {"lower_95": 0.025, "lower_50": 0.25, "median": 0.5, "upper_50": 0.75, "upper_95": 0.975}
WEEKS_SHOWN = 16  # before the origin
WEEKS_IN_A_YEAR = 52

OUTLOOK_TABLES = (
    Table(
        "outlook",
        "The default's forecast from the last date, or for a hub's round, with the chance of a rise",
        (
            ORIGIN,
            Key("place", f"The place's code, or `{SUMMED}` for the sum of counts that have no total of their own."),
            Key("date", "The date that is forecast."),
            *(Value(name, f"The {level:g} quantile.", UNITS, SEARCHED) for name, level in LIMITS.items()),
            Value("chance_of_rise", "That the week up to the date tops the last reported week.", "share", SHARE),
            Value("is_total", "Whether the place is the sum of the others.", "", EXACT),
        ),
        when=lambda settings: settings.future or settings.rounds,
    ),
    Table(
        "outlook_past",
        "What that forecast had seen",
        (ORIGIN, PLACE, DATE, Value("value", "The mended value.", UNITS, EXACT)),
        written=False,
    ),
)
