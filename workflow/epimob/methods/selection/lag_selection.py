"""Which lags of other series drive a target."""

from collections.abc import Sequence
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd

from epimob.errors import InputError
from epimob.methods.common.arguments import as_list, check_choice, number, whole_number
from epimob.methods.selection.candidates import Candidates
from epimob.methods.selection.combination import Combination
from epimob.methods.selection.constrained import Selector
from epimob.methods.selection.drivers import find_drivers
from epimob.methods.selection.dynamic_model import Model
from epimob.methods.selection.evidence import detectable, driver_table
from epimob.methods.selection.selection import Selection

Method = Literal["corrected", "sfps", "sfps_bve", "search"]
METHODS = ("corrected", "sfps", "sfps_bve", "search")


def select_lags(
    data: pd.DataFrame,
    target: str,
    predictors: Sequence[str],
    max_lag: int = 7,
    method: Method = "corrected",
    *,
    alpha: float = 0.05,
    vif_limit: float = 4.0,
) -> Selection:
    """Find the lags of other series that add to what a target's own past predicts.

        yₜ = Σₗ φₗ yₜ₋ₗ + weekday + season + trend + Σⱼ βⱼ xⱼ[t − lagⱼ] + εₜ

    Parameters
    ----------
    data : DataFrame
        Indexed by date, or with a `date` column; daily or weekly. Lags follow the dates, and a date is used
        if the target and every lag are present.
    target : str
        The column to explain.
    predictors : sequence of str
        The columns whose lags may enter.
    max_lag : int
        Lags run from 1 to this many days, or weeks.
    method : {"corrected", "search", "sfps", "sfps_bve"}
        `corrected` names a lag only if it is stronger than the best of them all would be by chance.
        The others regress the target on one lag a predictor, with no own past unless the target is listed too.
        Their p-values ignore the search, so they name drivers in pure noise. `sfps` adds terms while all stay
        significant. `sfps_bve` then drops the largest VIFs. `search` seeks the least training error under both limits.
    alpha : float
        With `corrected`, the chance of naming any driver when there is none. Otherwise, the largest p-value
        that a term may have.
    vif_limit : float
        The largest variance inflation factor that a term of `sfps_bve` or `search` may have.

    Returns
    -------
    Selection
        The terms in `.coefficients`, with `.detectable`, `.predict(data)` and `.summary()`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame(rng.normal(size=(90, 2)), pd.date_range("2020-03-01", periods=90), ["cases", "rain"])
    >>> data["visits"] = -3 * data.cases.shift(4) + rng.normal(size=90)
    >>> selection = select_lags(data, target="visits", predictors=["cases", "rain"])
    >>> selection.coefficients[["variable", "lag"]]
      variable  lag
    0    cases    4
    """
    check_choice(method, "method", METHODS)
    if not 0 < number(alpha, "alpha") < 1:
        raise InputError(f"alpha must be between 0 and 1, such as 0.05, not {alpha}.")
    if not (isinstance(vif_limit, Real) and vif_limit >= 1):
        raise InputError(f"vif_limit must be at least 1, not {vif_limit!r}.")
    max_lag = whole_number(max_lag, "max_lag", least=1)
    variables = list(dict.fromkeys(as_list(predictors)))
    if not variables:
        raise InputError("Give at least one predictor.")
    if method != "corrected":
        return Selector(method, alpha, vif_limit).fit(Candidates.build(data, target, variables, max_lag))
    others = [name for name in variables if name != target]
    return corrected(Candidates.build(data, target, others, max_lag), alpha)


def corrected(candidates: Candidates, alpha: float) -> Selection:
    candidates.require_rows()
    model, chance = find_drivers(Model.without_drivers(candidates), alpha)
    combination = Combination.fit(model)
    return Selection(
        coefficients=driver_table(model, chance, alpha),
        intercept=float(model.slopes[0]),
        rmse=float(np.sqrt(np.mean(combination.errors**2))),
        n=len(model.y),
        feasible=bool(model.columns),
        detectable=detectable(model, chance, alpha),
        _predictor=combination,
    )
