"""Whether the data can speak to a shift: the positivity diagnostics."""

from dataclasses import dataclass

import numpy as np

MOST_OUTSIDE_SHARE = 0.05
UNITS_PER_EFFECTIVE_UNIT = 10  # at most
LOWEST_MEAN_RATIO = 0.7


@dataclass(frozen=True)
class Support:
    """How well the observed exposures cover the shifted ones.

    A unit's ratio is the product of its ratios at each time, over its chance of staying. It is 0 if it dropped out.

    Attributes
    ----------
    median_ratio, ratio_95, ratio_99, max_ratio : float
        The median, 95th and 99th percentiles and maximum of the classifier's density ratios, before capping.
    mean_ratio : float
        Their mean after capping. It is 1 when every shifted unit has observed look-alikes.
    effective_n : float
        The effective sample, (Σ r)² / Σ r², of the final ratios, after any balancing.
    trimmed_share : float
        The share of ratios that were capped.
    outside_share : float
        The share of shifted exposures outside the observed range, at the time when it is largest.
    supported : bool
        False if `outside_share` is over 5%, `effective_n` is under a tenth of the units, or
        `mean_ratio` is under 0.7.
    """

    median_ratio: float
    ratio_95: float
    ratio_99: float
    max_ratio: float
    mean_ratio: float
    effective_n: float
    trimmed_share: float
    outside_share: float
    supported: bool


def assess_support(odds: np.ndarray, capped: np.ndarray, ratio: np.ndarray, outside_share: float) -> Support:
    """From the products over time of the classifier's `odds`, of those `capped`, and of the final `ratio`."""
    median, q95, q99, largest = np.quantile(odds, [0.5, 0.95, 0.99, 1]).tolist()
    mean_ratio = float(capped.mean())
    effective_n = float(ratio.sum() ** 2 / (ratio @ ratio)) if ratio.any() else 0.0
    return Support(
        median_ratio=median,
        ratio_95=q95,
        ratio_99=q99,
        max_ratio=largest,
        mean_ratio=mean_ratio,
        effective_n=effective_n,
        trimmed_share=float(np.mean(odds > capped)),
        outside_share=outside_share,
        supported=(
            outside_share <= MOST_OUTSIDE_SHARE
            and effective_n >= len(ratio) / UNITS_PER_EFFECTIVE_UNIT
            and mean_ratio >= LOWEST_MEAN_RATIO
        ),
    )
