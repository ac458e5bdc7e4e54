"""The paper's lag model and ours, as settings of one implementation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """Where the corrected model departs from the paper's.

    Attributes
    ----------
    same_day_effect : bool
        Whether the effect at lag 0 is free, or held at zero.
    weekday : bool
        Whether daily data gets a weekday term.
    calendar_time : bool
        Whether time runs by the calendar, or from each place's first row.
    jackknife : bool
        Whether intervals allow for dependence over time and between places.
    adaptive_knots : bool
        Whether the knots follow the exposure's quantiles, the short lags and the series' length, or are the paper's.
    """

    same_day_effect: bool = True
    weekday: bool = True
    calendar_time: bool = True
    jackknife: bool = True
    adaptive_knots: bool = True


VARIANTS = {
    "published": Variant(
        same_day_effect=False, weekday=False, calendar_time=False, jackknife=False, adaptive_knots=False
    ),
    "corrected": Variant(),
}
