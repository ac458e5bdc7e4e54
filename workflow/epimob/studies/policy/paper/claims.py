"""Nugent and Balzer."""

from functools import partial

import pandas as pd
from scipy.special import ndtri

from epimob.data.tables import Tables
from epimob.report.verdicts import (
    DATA_CHECK,
    MAIN,
    SHARES,
    SUPPORTING,
    Claim,
    Claims,
    beyond,
    in_all,
    in_share,
    near,
    over_choices,
    untestable,
)

DATA = "Eight of the ten indices, some for part of the weeks; poverty of persons, not households; NYT counts alone"
FACEBOOK_ENDS = "The public copy of Facebook's data ends on 24 July 2020."
LARGEST_RATIO = 10

claim = partial(
    Claim, possible_cause="because the indices' vintages, one confounder and the learners differ", data=DATA
)


def verdict(tables: Tables) -> str:
    rows = tables["estimates"]
    clear = (rows["upper"] < 0)[rows["variant"] == "published"].groupby(rows["adjusted"])
    banded = (rows["band_upper"] < 0).groupby(rows["adjusted"]).sum()
    return (
        f"Adjustment cuts the clear benefits from {clear.sum()[False]} to {clear.sum()[True]} of {clear.size()[True]}"
        f" weekly estimates, or from {banded[False]} to {banded[True]} allowing for states and for the many weeks."
    )


def claims(tables: Tables) -> Claims:
    rows = tables["estimates"].query("variant == 'published'")
    yield from _main_findings(rows)
    yield from _all_weeks(rows[rows["adjusted"]])
    yield from _the_first_week(rows)
    yield from _the_data(tables)


def _main_findings(rows: pd.DataFrame) -> Claims:
    text = "Unadjusted, less movement is clearly followed by fewer cases in most weeks"
    yield claim(MAIN, text, in_share("most", rows.loc[~rows["adjusted"], "upper"] < 0, "estimates"))

    sizes = rows.pivot(index=["exposure", "week"], columns="adjusted", values="estimate").abs()
    yield claim(
        MAIN,
        "Adjustment shrinks almost every estimate",
        in_share("almost all", sizes[True] < sizes[False], "estimates"),
    )

    adjusted = rows[rows["adjusted"]]
    clear_weeks = (adjusted["upper"] < 0).groupby(adjusted["exposure"]).mean()
    yield claim(
        MAIN,
        "After adjustment, no index shows a consistent association",
        over_choices({words: in_all(clear_weeks <= share, "indices") for words, share in SHARES.items()}, "readings"),
        f"Consistent may mean in most weeks, or in almost all. The steadiest is clear in {clear_weeks.max():.0%}.",
    )


def _all_weeks(adjusted: pd.DataFrame) -> Claims:
    spans_zero = (adjusted["lower"] * adjusted["upper"] < 0).groupby(adjusted["exposure"]).mean()
    text = "For most indices, most adjusted intervals include zero"
    yield claim(SUPPORTING, text, in_share("most", spans_zero > 0.5))

    by_week = {name: in_share("almost all", adjusted[name] < LARGEST_RATIO) for name in ("ratio_99", "max_ratio")}
    reason = "The paper does not say whether it means each week's 99th percentile, or its single largest ratio."
    yield claim(SUPPORTING, "Density ratios are consistently under 10", over_choices(by_week, "readings"), reason)

    late = adjusted["week"] >= "2020-10-01"
    widths = adjusted["std_error"].groupby([adjusted["exposure"], late]).median().unstack().dropna()
    text = "Intervals widen in October and November, as a ratio"
    yield claim(SUPPORTING, text, beyond(1, (widths[True] / widths[False]).median(), "over"))
    text = "Google's residential index has consistent associations in September and October"
    yield Claim(SUPPORTING, text, untestable("negative"), "It needs Google's full US file, an opt-in source.")


def _the_first_week(rows: pd.DataFrame) -> Claims:
    first = rows.query("exposure == 'single_tile' and week == week.min()").set_index("adjusted")["estimate"]
    for adjusted, paper, lower, upper, in_autumn in [(False, -3.2, -4.4, -1.9, -16.0), (True, -0.7, -2.2, 0.7, -4.5)]:
        kind = "adjusted" if adjusted else "unadjusted"
        std_error = (upper - lower) / (2 * ndtri(0.975))
        score = near(paper, first[adjusted], 2 * std_error)
        yield claim(SUPPORTING, f"Facebook single tile, first week, {kind}", score)
        text = f"Facebook single tile, week of 28 September, {kind}"
        yield Claim(SUPPORTING, text, untestable(in_autumn), FACEBOOK_ENDS)


def _the_data(tables: Tables) -> Claims:
    places = tables["places"].set_index("covariate")["included"]
    yield Claim(DATA_CHECK, "1,182 counties have over 40,000 residents", near(1182, places["places"], 0))
    yield Claim(DATA_CHECK, "Table B.2: their mean population", near(250886, places["population"], 250))
    yield Claim(DATA_CHECK, "Table B.2: their mean share of Clinton votes", near(0.386, places["clinton"], 0.005))

    theirs = tables["comparisons"].query("analysis == 'authors_rows' and variant == 'published'")
    close = (theirs["estimate"] - theirs["authors"]).abs() <= theirs["authors_std_error"]
    text = "Figure 3: the unadjusted transit estimates, refitted to within a standard error"
    yield Claim(DATA_CHECK, text, in_share("almost all", close), data="The authors' own county rows")
