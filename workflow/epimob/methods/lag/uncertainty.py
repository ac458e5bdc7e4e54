"""The uncertainty of a lag surface, as a sum of covariances that each have their own degrees of freedom."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from epimob.methods.common.confidence_level import check_level
from epimob.methods.common.constants import POWER

TINY = 1e-150  # keeps the degrees of freedom defined for a contrast of the reference with itself


@dataclass(frozen=True)
class Uncertainty:
    """Independent sources of error in the same coefficients, each a covariance and its degrees of freedom."""

    parts: list[tuple[np.ndarray, float]]

    def of(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's standard error, and its degrees of freedom by Satterthwaite's rule: (Σ vⱼ)² / Σ (vⱼ² / νⱼ)."""
        variances = np.array([np.abs((contrasts @ part * contrasts).sum(axis=1)) for part, _ in self.parts])
        freedoms = np.array([freedom for _, freedom in self.parts])
        shares = (variances + TINY) / (variances + TINY).sum(axis=0)
        return np.sqrt(variances.sum(axis=0)), 1 / (1 / freedoms @ shares**2)

    def table(self, estimates: np.ndarray, contrasts: np.ndarray, level: float) -> pd.DataFrame:
        """Log rate ratios with Student's intervals, and the smallest that such an interval would find 4 times in 5."""
        check_level(level)
        error, freedom = self.of(contrasts)
        margin = error * stdtrit(freedom, 0.5 + level / 2)
        return pd.DataFrame(
            {
                "log_rr": estimates,
                "std_error": error,
                "lower": estimates - margin,
                "upper": estimates + margin,
                "detectable": margin + error * stdtrit(freedom, POWER),
            }
        )

    def draws(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Errors in the coefficients, one row a draw: a multivariate t for each part."""
        errors = np.zeros((count, len(self.parts[0][0])))
        for part, freedom in self.parts:
            normal = rng.multivariate_normal(np.zeros(len(part)), part, count, check_valid="ignore")
            errors += normal / np.sqrt(rng.chisquare(freedom, (count, 1)) / freedom)
        return errors
