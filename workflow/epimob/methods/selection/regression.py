"""The least-squares regression on the chosen lags."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from epimob.methods.common.confidence_level import check_level
from epimob.methods.selection.candidates import Candidates

NOT_ZERO = 1e-300  # keeps a divisor above zero


@dataclass(frozen=True, repr=False)
class Selection:
    """The chosen regression. It has no terms if no model meets the constraints.

    Attributes
    ----------
    coefficients : DataFrame
        One row a term: variable, lag, coefficient (in the predictor's own units), p_value, vif,
        and per_range, the effect of the predictor's whole training range.
    intercept : float
        The prediction when every term is zero.
    rmse : float
        The root mean square of the training errors.
    n : int
        The number of training dates.
    feasible : bool
        Whether the model has terms and meets the p-value and VIF constraints.
    """

    coefficients: pd.DataFrame
    intercept: float
    rmse: float
    n: int
    feasible: bool
    _columns: np.ndarray
    _centre: np.ndarray
    _inverse: np.ndarray

    def predict(self, candidates: Candidates, level: float = 0.95) -> pd.DataFrame:
        """Predictions, with the t intervals of least squares.

        Parameters
        ----------
        candidates : Candidates
            The dates to predict, from `Candidates.build` with the fit's target, predictors and `max_lag`.
        level : float
            The prediction intervals' coverage, between 0 and 1.

        Returns
        -------
        DataFrame
            Columns predicted, lower and upper, indexed by date.
        """
        check_level(level)
        x = candidates.x[:, self._columns]
        mean = self.intercept + x @ self.coefficients["coefficient"].to_numpy()
        centred = x - self._centre
        leverage = 1 / self.n + (centred @ self._inverse * centred).sum(axis=1)
        freedom = self.n - len(self._columns) - 1
        margin = stdtrit(freedom, 0.5 + level / 2) * self.rmse * np.sqrt((1 + leverage) * self.n / freedom)
        return pd.DataFrame({"predicted": mean, "lower": mean - margin, "upper": mean + margin}, candidates.dates)

    def summary(self) -> str:
        """The training error, whether the constraints hold, and the terms.

        Returns
        -------
        str
            The text that printing the result shows.
        """
        if self.coefficients.empty:
            return f"No model meets the constraints. The mean alone has RMSE {self.rmse:.4g} on {self.n} dates."
        verdict = "meets" if self.feasible else "BREAKS"
        table = self.coefficients.to_string(index=False, float_format="{:.4g}".format)
        return f"RMSE {self.rmse:.4g} on {self.n} dates; {verdict} the p-value and VIF constraints\n{table}"

    def __repr__(self) -> str:
        return self.summary()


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
        _columns=columns,
        _centre=centre,
        _inverse=inverse / np.outer(size, size),
    )
