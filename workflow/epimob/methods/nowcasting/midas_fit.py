"""Least squares for a MIDAS specification.

Given the shape θ of its weights the model is linear, so only θ's two numbers are ever searched, term by term.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.optimize import minimize

from epimob.errors import CannotFit
from epimob.methods.common.constants import TINY
from epimob.methods.nowcasting.midas_design import Specification

# For the weights that have a shape, the values that each of its two numbers may start from.
SHAPE_STARTS: dict[str, list[float]] = {"beta": [0.9, 1, 1.05, 2, 5, 12], "exp_almon": [-40, -12, -4, 0, 4, 12]}
SEARCHES = 3  # from the best starts
PASSES = 4  # over several terms
SHAPE_STEP = 1e-6  # of the finite differences
PSEUDO_INVERSE_CUTOFF = 1e-10
TINY_FACTOR = 1e-100  # the same, where two are multiplied


@dataclass(frozen=True)
class Estimates:
    """The coefficients and the fit, and the model's linearisation about them.

    The columns of `directions` span the changes that the parameters can make to the lag
    coefficients. `inverse` is (G′G)⁻¹, for G the fixed columns and the windows times those directions.
    """

    fixed_coefficients: np.ndarray
    lag_coefficients: np.ndarray
    fitted: pd.Series
    ssr: float
    total_squares: float
    parameters: int
    directions: np.ndarray
    inverse: np.ndarray

    @property
    def freedom(self) -> int:
        return len(self.fitted) - self.parameters

    @property
    def covariance(self) -> np.ndarray:
        """Of the fixed and then the lag coefficients, by the delta method."""
        jacobian = block_diag(np.eye(len(self.fixed_coefficients)), self.directions)
        return self.ssr / self.freedom * jacobian @ self.inverse @ jacobian.T

    def prediction_error(self, fixed: np.ndarray, window: np.ndarray) -> float:
        """The standard deviation of a new period's error, s √(1 + g′ (G′G)⁻¹ g)."""
        gradient = np.r_[fixed, window @ self.directions]
        return np.sqrt(self.ssr / self.freedom * (1 + gradient @ self.inverse @ gradient))


@dataclass(frozen=True)
class _Rows:
    """The periods that have every value, with their fixed columns, windows and responses."""

    periods: pd.PeriodIndex
    fixed: np.ndarray
    windows: np.ndarray
    y: np.ndarray

    @property
    def total_squares(self) -> float:
        """Σ (y − ȳ)², or 1 if y is constant, so that it can divide."""
        return self.y.var() * len(self.y) or 1

    def design(self, curves: np.ndarray) -> np.ndarray:
        return np.column_stack([self.fixed, self.windows @ curves])

    def solve(self, curves: np.ndarray) -> tuple[np.ndarray, float]:
        """The coefficients of the fixed columns and the curves, and the sum of squared residuals."""
        design = self.design(curves)
        norms = np.linalg.norm(design, axis=0).clip(TINY)
        beta = np.linalg.lstsq(design / norms, self.y)[0] / norms
        return beta, float(np.sum((self.y - design @ beta) ** 2))


def estimate(spec: Specification) -> Estimates:
    """Fit the periods that have all their lags."""
    rows = _complete_rows(spec)
    fixed_count = rows.fixed.shape[1]
    has_shape = spec.terms[0].weights in SHAPE_STARTS
    shapes = np.ones((len(spec.terms), 2))
    parameters = fixed_count + spec.curves(shapes).shape[1]
    if has_shape:
        parameters += shapes.size
    if len(rows.y) <= parameters:
        raise CannotFit(
            f"{len(rows.y)} periods have all their lags, and the model has {parameters} parameters. Use fewer."
        )
    if has_shape:
        for term in [*range(len(shapes))] * (PASSES if len(shapes) > 1 else 1):
            shapes[term] = _best_shape(spec, rows, shapes, term)
    curves = spec.curves(shapes)
    beta, ssr = rows.solve(curves)
    fixed_coefficients = beta[:fixed_count]
    lag_coefficients = curves @ beta[fixed_count:]
    directions = curves
    if has_shape:
        differences = [spec.curves(shapes + SHAPE_STEP * axis) - curves for axis in np.eye(2)]
        directions = np.column_stack([curves, *differences])
    return Estimates(
        fixed_coefficients=fixed_coefficients,
        lag_coefficients=lag_coefficients,
        fitted=pd.Series(rows.fixed @ fixed_coefficients + rows.windows @ lag_coefficients, rows.periods),
        ssr=ssr,
        total_squares=rows.total_squares,
        parameters=parameters,
        directions=directions,
        inverse=_gram_inverse(rows.design(directions)),
    )


def aic(ssr: float, periods: int, parameters: int) -> float:
    """Akaike's criterion per period, log(SSR / n) + 2 k / n."""
    return float(np.log(max(ssr, TINY) / periods) + 2 * parameters / periods)


def _complete_rows(spec: Specification) -> _Rows:
    periods = spec.low.index
    fixed = spec.fixed_columns(periods, spec.low)
    windows = spec.windows(periods)
    complete = ~np.isnan(np.column_stack([fixed, windows, spec.low])).any(axis=1)
    return _Rows(periods[complete], fixed[complete], windows[complete], spec.low.to_numpy()[complete])


def _best_shape(spec: Specification, rows: _Rows, shapes: np.ndarray, term: int) -> np.ndarray:
    """One term's, with the others' held."""
    trial = shapes.copy()

    def ssr(shape: np.ndarray) -> float:
        trial[term] = shape
        return rows.solve(spec.curves(trial))[1]

    def unexplained_share(shape: np.ndarray) -> float:
        return ssr(shape) / rows.total_squares

    grid = [np.array(start) for start in product(SHAPE_STARTS[spec.terms[term].weights], repeat=2)]
    best_starts = sorted([*grid, shapes[term]], key=ssr)[:SEARCHES]
    searches = [minimize(unexplained_share, start, method="Nelder-Mead") for start in best_starts]
    return min(searches, key=lambda search: search.fun).x


def _gram_inverse(design: np.ndarray) -> np.ndarray:
    """(X′X)⁻¹, by way of unit columns, since the finite differences are tiny beside the rest."""
    norms = np.linalg.norm(design, axis=0).clip(TINY_FACTOR)
    gram = (design / norms).T @ (design / norms)
    return np.linalg.pinv(gram, PSEUDO_INVERSE_CUTOFF) / np.outer(norms, norms)
