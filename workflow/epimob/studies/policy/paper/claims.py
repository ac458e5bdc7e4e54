"""Nugent and Balzer."""

from epimob.data.tables import Tables
from epimob.report.verdicts import Claims, holds, near, untestable

DATA = "Eight of the ten indices, some for part of the weeks; poverty of persons, not households; NYT counts alone"
OPEN = "The indices' vintages, one confounder and the learners differ from the paper's."
ENDS = "The public copy of Facebook's data ends on 2020-07-24."


def claims(tables: Tables) -> Claims:
    yield from _the_counties(tables)
    yield from _the_first_week(tables)
    yield from _all_weeks(tables)
    yield from _the_authors_rows(tables)


def _the_counties(tables: Tables) -> Claims:
    places = tables["places"].set_index("covariate")["included"]
    yield near(
        "1,182 counties have over 40,000 residents", 1182, places["places"], 0, "The population estimates differ."
    )
    yield near(
        "Table B.2: their mean population", 250886, places["population"], 250, "The population estimates differ."
    )
    yield near(
        "Table B.2: their mean share of Clinton votes", 0.386, places["clinton"], 0.005, "The vote counts differ."
    )


def _the_first_week(tables: Tables) -> Claims:
    rows = tables["estimates"].query("variant == 'published'")
    first = rows.query("exposure == 'single_tile' and week == week.min()").set_index("adjusted")["estimate"]
    for adjusted, paper, lower, upper in [(False, -3.2, -4.4, -1.9), (True, -0.7, -2.2, 0.7)]:
        claim = f"Facebook single tile, first week, {'adjusted' if adjusted else 'unadjusted'}"
        yield holds(
            claim,
            paper,
            first[adjusted],
            lower <= first[adjusted] <= upper,
            f"within the paper's interval, {lower} to {upper}",
            OPEN,
            DATA,
        )
    yield untestable("Facebook single tile, week of 28 September, unadjusted", -16.0, ENDS)
    yield untestable("Facebook single tile, week of 28 September, adjusted", -4.5, ENDS)


def _all_weeks(tables: Tables) -> Claims:
    rows = tables["estimates"].query("variant == 'published'")
    wide = rows.pivot(index=["exposure", "week"], columns="adjusted", values="estimate")
    adjusted = rows[rows["adjusted"]]
    spans_zero = (adjusted["lower"] * adjusted["upper"] < 0).groupby(adjusted["exposure"]).mean()
    for claim, stated, passed, needed in [
        ("Most unadjusted estimates are negative", "most", wide[False] < 0, 0.5),
        ("Adjustment shrinks almost every estimate", "almost all", wide[True].abs() < wide[False].abs(), 0.8),
        ("For most indices, most adjusted intervals include zero", "most", spans_zero > 0.5, 0.5),
        ("Density ratios stay under 10", "consistently", adjusted["max_ratio"] < 10, 0.8),
    ]:
        yield holds(
            claim, stated, f"{passed.sum()} of {len(passed)}", passed.mean() > needed, f"over {needed:.0%}", OPEN, DATA
        )
    late = adjusted["week"] >= "2020-10-01"
    widths = adjusted["std_error"].groupby([adjusted["exposure"], late]).median().unstack().dropna()
    ratio = (widths[True] / widths[False]).median()
    yield holds(
        "Intervals widen in October and November",
        "wider",
        f"{ratio:.1f} times",
        ratio > 1,
        "median ratio over 1",
        OPEN,
        DATA,
    )


def _the_authors_rows(tables: Tables) -> Claims:
    theirs = tables["comparisons"].query("analysis == 'authors_rows' and variant == 'published'")
    close = (theirs["estimate"] - theirs["authors"]).abs() <= theirs["authors_std_error"]
    claim = "Figure 3: the unadjusted transit estimates, refitted"
    rule = "within one standard error in at least 20 weeks"
    yield holds(
        claim,
        "24 weeks",
        f"{close.sum()} of {len(close)}",
        close.sum() >= 20,
        rule,
        "The learners differ.",
        "The authors' own county rows",
    )
    yield untestable(
        "Google's residential index has consistent associations in September and October",
        "negative",
        "It needs Google's full US file, an opt-in source.",
    )
