"""The mobility index study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from epimob.data.tables import Tables

INDICES = {"index": "index", "open_index": "open-data index"}


def findings(tables: Tables) -> Iterator[str]:
    for exposure, rows in tables["contrasts"].query("exposure in @INDICES").groupby("exposure"):
        (overall,) = rows.query("fit == 'overall'").itertuples()
        yield (
            f"A lasting rise of {overall.shift:.2f} standard deviations in the {INDICES[exposure]}, which spans the"
            f" middle half of its means over the lags, multiplies the rate by {np.exp(overall.log_rr):.2f}"
            f" ({np.exp(overall.lower):.2f} to {np.exp(overall.upper):.2f}). The data could detect a ratio of"
            f" {np.exp(overall.detectable):.2f}."
        )
        if len(alone := rows.query("fit == 'alone'")):
            yield (
                f"Taken alone, {(alone['lower'] > 0).sum()} of the {len(alone)} regions show a clear rise and"
                f" {(alone['upper'] < 0).sum()} a clear fall. They could detect ratios of"
                f" {np.exp(alone['detectable'].min()):.2f} to {np.exp(alone['detectable'].max()):.2f}, so no clear"
                " change there does not mean no effect."
            )
    if len(placebo := tables["placebo"]):
        naive = (placebo["log_rr"].abs() > ndtri(0.975) * placebo["model_std_error"]).sum()
        robust = ((placebo["lower"] > 0) | (placebo["upper"] < 0)).sum()
        yield (
            f"Of {len(placebo)} placebo exposures, {naive} look significant by the model's own errors, and {robust} by"
            " the corrected ones."
        )
