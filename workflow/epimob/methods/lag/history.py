"""The exposures that a lag model saw, with the counts that followed them."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epimob.methods.lag.lag_sample import Grids, Sample


@dataclass(frozen=True)
class History:
    """`exposures` are those that a fitted row has among its lags, and `burdens` the counts that each can affect.

    A row's count is spread evenly over its lags, so the burdens sum to all the counts fitted. `sustained` has each
    fitted row's mean exposure over its lags.
    """

    exposures: np.ndarray
    burdens: np.ndarray
    sustained: np.ndarray

    @classmethod
    def of(cls, grids: Grids, sample: Sample, max_lag: int) -> History:
        exposure = grids.exposure[sample.places]
        counts = np.zeros(exposure.shape)
        counts[:, sample.days] = sample.take(grids.counts, fill=0)
        used = np.zeros(exposure.shape, dtype=bool)
        used[:, sample.days] = sample.used

        def ahead(grid: np.ndarray) -> np.ndarray:
            return sliding_window_view(np.pad(grid, [(0, 0), (0, max_lag)]), max_lag + 1, axis=1)

        reached = ahead(used).any(axis=2)
        lag_means = sliding_window_view(exposure, max_lag + 1, axis=1).mean(axis=2)
        return cls(exposure[reached], ahead(counts).mean(axis=2)[reached], lag_means[used[:, max_lag:]])

    @classmethod
    def joined(cls, histories: list[History]) -> History:
        return cls(
            exposures=np.concatenate([history.exposures for history in histories]),
            burdens=np.concatenate([history.burdens for history in histories]),
            sustained=np.concatenate([history.sustained for history in histories]),
        )

    def outside(self, values: np.ndarray) -> np.ndarray:
        return (values < self.exposures.min()) | (values > self.exposures.max())
