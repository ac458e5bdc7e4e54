"""The mobility index study's findings in plain sentences. Every number in them is read from a result table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtri

from epimob.data.tables import EVERYWHERE, Tables

MOST_REGIONS_NAMED = 4
INDICES = {"index": "index", "open_index": "open-data index"}


def findings(tables: Tables) -> Iterator[str]:
    rows = tables["cumulative"].query("value == 1 and exposure in @INDICES").sort_values("region")
    for (exposure, variant), part in rows.groupby(["exposure", "variant"]):
        if (exposure, variant) == ("open_index", "published"):
            continue
        ratios = "; ".join(map(_rate_ratio, part.head(MOST_REGIONS_NAMED).itertuples()))
        yield (
            f"In the {variant} model, holding the {INDICES[exposure]} one standard deviation up"
            f" multiplies the rate by {ratios}. The 95% interval lies above 1 in {(part['lower'] > 0).sum()} of"
            f" {len(part)} regions."
        )
    if len(placebo := tables["placebo"]):
        naive = (placebo["log_rr"].abs() > ndtri(0.975) * placebo["model_std_error"]).sum()
        robust = ((placebo["lower"] > 0) | (placebo["upper"] < 0)).sum()
        yield (
            f"Of {len(placebo)} placebo exposures, {naive} look significant by the model's own errors, and {robust} by"
            " the corrected ones."
        )


def _rate_ratio(row: Any) -> str:
    where = "all places" if row.region == EVERYWHERE else row.region
    return f"{np.exp(row.log_rr):.2f} ({np.exp(row.lower):.2f} to {np.exp(row.upper):.2f}) in {where}"
