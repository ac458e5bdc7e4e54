"""What a lag selection returns."""

from dataclasses import dataclass
from typing import Protocol

import pandas as pd

from epimob.methods.common.confidence_level import check_level


class Predictor(Protocol):
    def predict(self, data: pd.DataFrame, level: float) -> pd.DataFrame: ...


@dataclass(frozen=True, repr=False)
class Selection:
    """The lags that were chosen, if any.

    Attributes
    ----------
    coefficients : DataFrame
        One row a term: variable, lag, coefficient (the change in the target for one unit of the predictor),
        p_value, vif, and per_range, the effect of the predictor's whole training range. With the `corrected`
        method, the p-value allows for the search, as do lower and upper, the ends of a 1 − alpha interval.
        Its gain is the share by which the term cuts the RMSE on the later half of the dates, predicted from
        those before.
    intercept : float
        The regression's constant.
    rmse : float
        The root mean square of the training errors.
    n : int
        The number of training dates.
    feasible : bool
        Whether the model has terms that meet its method's limits.
    detectable : Series or None
        With the `corrected` method, each predictor's smallest coefficient that would be found 4 times in 5.
        It is infinite if the predictor varies on too few dates for any effect to pass.
    """

    coefficients: pd.DataFrame
    intercept: float
    rmse: float
    n: int
    feasible: bool
    detectable: pd.Series | None
    _predictor: Predictor

    def predict(self, data: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
        """Predict each date one step ahead, from the values before it.

        Parameters
        ----------
        data : DataFrame
            The dates to predict and the history before them, with the columns of the fit. To predict the next
            date, add a row for it with missing values.
        level : float
            The prediction intervals' coverage, between 0 and 1.

        Returns
        -------
        DataFrame
            Columns predicted, lower and upper, for each date that has the chosen lags.
        """
        check_level(level)
        return self._predictor.predict(data, level)

    def summary(self) -> str:
        """The training error and the terms, or why there are none.

        Returns
        -------
        str
            The text that printing the result shows.
        """
        fit = f"RMSE {self.rmse:.4g} on {self.n} dates"
        table = self.coefficients.to_string(index=False, float_format="{:.4g}".format)
        if self.detectable is None and self.coefficients.empty:
            return f"No model meets the constraints. The mean alone has {fit}."
        if self.detectable is None:
            return f"{fit}; {'meets' if self.feasible else 'BREAKS'} the p-value and VIF constraints\n{table}"
        found = f"These add to the target's own past; {fit}\n{table}"
        lines = [found if self.feasible else f"No driver was found. The target's own past has {fit}."]
        others = self.detectable.drop(self.coefficients["variable"])
        if len(others):
            limits = ", ".join(f"{name} {effect:.3g}" for name, effect in others.items())
            lines.append(f"Not found, with the smallest coefficient that could have been: {limits}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()
