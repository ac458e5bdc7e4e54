"""The least-squares regression on the lags that the paper's methods, or the search, chose."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from epimob.methods.selection.candidates import Candidates, on_calendar
from epimob.methods.selection.selection import Selection

NOT_ZERO = 1e-300  # keeps a divisor above zero


@dataclass(frozen=True)
class Regression:
    """`inverse` is that of the terms' centred cross-products, and `spread` the errors' standard deviation."""

    terms: list[tuple[str, int]]
    mean: float
    centre: np.ndarray
    slopes: np.ndarray
    inverse: np.ndarray
    n: int
    spread: float

    def predict(self, data: pd.DataFrame, level: float) -> pd.DataFrame:
        """With the t intervals of least squares."""
        calendar, x = on_calendar(data, self.terms)
        centred = x - self.centre
        mean = self.mean + centred @ self.slopes
        leverage = 1 / self.n + (centred @ self.inverse * centred).sum(axis=1)
        margin = stdtrit(self.n - len(self.terms) - 1, 0.5 + level / 2) * self.spread * np.sqrt(1 + leverage)
        return pd.DataFrame({"predicted": mean, "lower": mean - margin, "upper": mean + margin}, calendar).dropna()


def least_squares(candidates: Candidates, columns: np.ndarray, alpha: float, vif_limit: float) -> Selection:
    """Regress the target on `columns`, and judge the result by the constraints."""
    x = candidates.x[:, columns]
    y = candidates.y
    centre = x.mean(axis=0)
    size = np.linalg.norm(x - centre, axis=0)
    z = (x - centre) / size
    inverse = np.linalg.inv(z.T @ z)  # of the correlation matrix, so its diagonal holds the VIFs
    vif = np.diag(inverse)
    slopes = inverse @ z.T @ (y - y.mean())
    squares = np.sum((y - y.mean() - z @ slopes) ** 2)
    freedom = len(y) - len(columns) - 1
    std_errors = np.sqrt(vif * squares / freedom + NOT_ZERO)
    p_values = 2 * stdtr(freedom, -np.abs(slopes) / std_errors)
    coefficients = slopes / size
    table = {
        "variable": np.array(candidates.variables)[columns // candidates.max_lag],
        "lag": columns % candidates.max_lag + 1,
        "coefficient": coefficients,
        "p_value": p_values,
        "vif": vif,
        "per_range": coefficients * np.ptp(x, axis=0),
    }
    return Selection(
        coefficients=pd.DataFrame(table),
        intercept=float(y.mean() - centre @ coefficients),
        rmse=float(np.sqrt(squares / len(y))),
        n=len(y),
        feasible=bool(len(columns) and p_values.max() <= alpha and vif.max() <= vif_limit),
        detectable=None,
        _predictor=Regression(
            terms=candidates.terms(columns),
            mean=y.mean(),
            centre=centre,
            slopes=coefficients,
            inverse=inverse / np.outer(size, size),
            n=len(y),
            spread=np.sqrt(squares / freedom),
        ),
    )
