"""Compiled fitting of a regression with seasonal ARMA errors.

Both objectives are sums of squares, so one Levenberg–Marquardt loop minimises either: the
conditional residuals, or the exact innovations vₜ/√Fₜ scaled by (Π Fₜ)^(1/2n).

A parameter vector holds the AR, MA, seasonal AR and seasonal MA factors, each as the inverse
tanh of its partial autocorrelations so that every vector is stationary and invertible, and then
the regression coefficients. `orders` is (p, q, P, Q, period).
"""

import numpy as np

from epimob.methods.common.compiling import compiled

LARGEST_PARTIAL = 0.99999  # tanh rounds to 1 for large arguments, which would be a unit root
LARGEST_PRODUCT = 1e100  # Π Fₜ is moved into its logarithm before it can overflow
NO_UNDERFLOW = 1e-100  # added to a vanishing term, since subnormal numbers are slow

# The columns of the filter's vectors. The state's covariance changes by a multiple of CHANGE's outer product.
PHI, STATE, GAIN, CHANGE = range(4)

# Levenberg–Marquardt. The damping is relative to the loss.
MOST_ITERATIONS = 200
NUDGE = 1e-6  # the step of the forward differences
FIRST_DAMPING = 1e-2
LEAST_DAMPING = 1e-9
MOST_DAMPING = 1e6
DAMPING_FALL = 5  # after a step that gains
DAMPING_RISE = 6  # after one that does not


@compiled
def factor(free: np.ndarray) -> np.ndarray:
    """The c of 1 − c₁B − … − cₖBᵏ, by the Durbin–Levinson recursion."""
    c = np.empty(len(free))
    for k in range(len(free)):
        c[k] = LARGEST_PARTIAL * np.tanh(free[k])
        for j in range((k + 1) // 2):
            low, high = c[j], c[k - 1 - j]
            c[j] = low - c[k] * high
            c[k - 1 - j] = high - c[k] * low
    return c


@compiled
def _product(short: np.ndarray, seasonal: np.ndarray, period: int) -> np.ndarray:
    """The coefficients, from B⁰, of a factor times a seasonal factor."""
    full = np.zeros(len(short) + period * len(seasonal) + 1)
    for i in range(len(short) + 1):
        short_term = -short[i - 1] if i else 1.0
        for j in range(len(seasonal) + 1):
            seasonal_term = -seasonal[j - 1] if j else 1.0
            full[i + period * j] += short_term * seasonal_term
    return full


@compiled
def polynomials(theta: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole AR and MA polynomials."""
    ar_end = orders[0]
    ma_end = ar_end + orders[1]
    seasonal_ar_end = ma_end + orders[2]
    seasonal_ma_end = seasonal_ar_end + orders[3]
    period = orders[4]
    ar = _product(factor(theta[:ar_end]), factor(theta[ma_end:seasonal_ar_end]), period)
    ma = _product(factor(theta[ar_end:ma_end]), factor(theta[seasonal_ar_end:seasonal_ma_end]), period)
    return ar, ma


@compiled
def _solve(system: np.ndarray) -> np.ndarray:
    """Solve a small augmented system in place. LAPACK would triple the time to compile and load."""
    size = len(system)
    for k in range(size):
        pivot = k
        for i in range(k + 1, size):
            if abs(system[i, k]) > abs(system[pivot, k]):
                pivot = i
        for j in range(k, size + 1):
            system[k, j], system[pivot, j] = system[pivot, j], system[k, j]
        for i in range(k + 1, size):
            ratio = system[i, k] / system[k, k]
            for j in range(k, size + 1):
                system[i, j] -= ratio * system[k, j]
    x = np.zeros(size)
    for k in range(size - 1, -1, -1):
        total = system[k, size]
        for j in range(k + 1, size):
            total -= system[k, j] * x[j]
        x[k] = total / system[k, k]
    return x


@compiled
def impulse_response(ar: np.ndarray, ma: np.ndarray, count: int) -> np.ndarray:
    """The first weights of ma(B) / ar(B)."""
    psi = np.zeros(count)
    for k in range(count):
        psi[k] = ma[k] if k < len(ma) else 0.0
        for j in range(1, min(k + 1, len(ar))):
            psi[k] -= ar[j] * psi[k - j]
    return psi


@compiled
def _autocovariances(ar: np.ndarray, ma: np.ndarray, count: int) -> np.ndarray:
    """The first γₖ for unit innovations, from Σⱼ arⱼ γₖ₋ⱼ = Σⱼ maⱼ ψⱼ₋ₖ."""
    p = len(ar)
    psi = impulse_response(ar, ma, len(ma))
    gamma = np.zeros(count)  # holds the right-hand sides at first
    for k in range(len(ma)):
        for j in range(k, len(ma)):
            gamma[k] += ma[j] * psi[j - k]
    system = np.zeros((p, p + 1))
    for k in range(p):
        system[k, p] = gamma[k]
        for j in range(p):
            system[k, abs(k - j)] += ar[j]
    first = _solve(system)
    for k in range(count):
        if k < p:
            gamma[k] = first[k]
        else:
            for j in range(1, p):
                gamma[k] -= ar[j] * gamma[k - j]
    return gamma


@compiled
def innovations(w: np.ndarray, ar: np.ndarray, ma: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """Standardised innovations, Σ log Fₜ, and the predictions of the next values of `w`.

    The Chandrasekhar form of the Kalman filter updates two vectors, not a covariance matrix. The state is Harvey's:
    ar(B) times the predictions, which one step moves up a place, plus φ times its first element.
    """
    r = max(len(ar) - 1, len(ma))
    gamma = _autocovariances(ar, ma, r + 1)
    vectors = np.zeros((r + 1, 4))
    for j in range(len(ar)):
        if j > 0:
            vectors[j - 1, PHI] = -ar[j]
        for i in range(j, r):
            vectors[i, GAIN] += ar[j] * gamma[1 + i - j]
    for i in range(r):
        vectors[i, CHANGE] = vectors[i, GAIN]
    variance = gamma[0]
    log_determinant = 0.0
    product = 1.0
    result = np.empty(len(w))
    for t in range(len(w)):
        state, change = vectors[0, STATE], vectors[0, CHANGE]
        error = w[t] - state
        precision = 1 / variance
        result[t] = error * np.sqrt(precision)
        product *= variance
        if product > LARGEST_PRODUCT:
            log_determinant += np.log(product)
            product = 1.0
        step = error * precision
        ratio = change * precision
        variance -= change * ratio
        for i in range(r):
            phi, gain = vectors[i, PHI], vectors[i, GAIN]
            moved = vectors[i + 1, CHANGE] + phi * change + NO_UNDERFLOW
            vectors[i, STATE] = vectors[i + 1, STATE] + phi * state + gain * step
            vectors[i, CHANGE] = moved - gain * ratio
            vectors[i, GAIN] = gain - moved * ratio
    return result, log_determinant + np.log(product), impulse_response(ar, vectors[:r, STATE].copy(), r)


@compiled
def residuals(theta: np.ndarray, orders: np.ndarray, y: np.ndarray, x: np.ndarray, exact: bool) -> np.ndarray:
    """The terms whose sum of squares is minimised. `x` has one row a regressor."""
    w = y.copy()
    first_slope = len(theta) - len(x)
    for j in range(len(x)):
        for t in range(len(w)):
            w[t] -= theta[first_slope + j] * x[j, t]
    ar, ma = polynomials(theta, orders)
    if not exact:
        return _conditional_residuals(w, ar, ma)
    result, log_determinant, _ = innovations(w, ar, ma)
    scale = np.exp(log_determinant / (2 * len(w)))
    for t in range(len(w)):
        result[t] *= scale
    return result


@compiled
def _conditional_residuals(w: np.ndarray, ar: np.ndarray, ma: np.ndarray) -> np.ndarray:
    """ar(B) w / ma(B), given the first values of `w` and with earlier residuals at zero."""
    result = np.zeros(len(w) - len(ar) + 1)
    for j in range(len(ar)):
        if ar[j] != 0:
            past = w[len(ar) - 1 - j :]
            for t in range(len(result)):
                result[t] += ar[j] * past[t]
    lags = [np.uint64(j) for j in range(len(ma) - 1, 0, -1) if ma[j] != 0]  # a seasonal polynomial is mostly zeros
    for time in range(np.uint64(len(result)) if lags else np.uint64(0)):
        total = result[time]
        for lag in lags:
            if lag <= time:
                total -= ma[lag] * result[time - lag]
        result[time] = total
    return result


@compiled
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """In four sums, which need not wait for each other."""
    first = second = third = fourth = 0.0
    for quarter in range(len(a) // 4):
        first += a[4 * quarter] * b[4 * quarter]
        second += a[4 * quarter + 1] * b[4 * quarter + 1]
        third += a[4 * quarter + 2] * b[4 * quarter + 2]
        fourth += a[4 * quarter + 3] * b[4 * quarter + 3]
    for t in range(len(a) - len(a) % 4, len(a)):
        first += a[t] * b[t]
    return first + second + third + fourth


@compiled
def _normal_equations(
    theta: np.ndarray, orders: np.ndarray, y: np.ndarray, x: np.ndarray, exact: bool, current: np.ndarray
) -> np.ndarray:
    """The augmented system [J′J, −J′e], where e is `current`, the residuals at `theta`, and J their Jacobian."""
    count = len(theta)
    jacobian = np.empty((count, len(current)))
    for i in range(count):
        nudged = theta.copy()
        nudged[i] += NUDGE
        moved = residuals(nudged, orders, y, x, exact)
        for t in range(len(current)):
            jacobian[i, t] = (moved[t] - current[t]) * (1 / NUDGE)
    normal = np.empty((count, count + 1))
    for i in range(count):
        normal[i, count] = -_dot(jacobian[i], current)
        for j in range(i + 1):
            normal[i, j] = normal[j, i] = _dot(jacobian[i], jacobian[j])
    return normal


@compiled
def minimise(
    theta: np.ndarray, orders: np.ndarray, y: np.ndarray, x: np.ndarray, exact: bool, tolerance: float
) -> tuple[np.ndarray, float]:
    """The parameters reached from `theta`, and their mean square."""
    count = len(theta)
    current = residuals(theta, orders, y, x, exact)
    loss = _dot(current, current)
    if count == 0:
        return theta, loss / len(current)
    damping = FIRST_DAMPING
    for _ in range(MOST_ITERATIONS):
        normal = _normal_equations(theta, orders, y, x, exact, current)
        gained = 0.0
        while damping < MOST_DAMPING:
            system = normal.copy()
            for i in range(count):
                system[i, i] += damping * loss
            proposal = _solve(system)
            for i in range(count):
                proposal[i] += theta[i]
            trial = residuals(proposal, orders, y, x, exact)
            gained = loss - _dot(trial, trial)
            if gained > 0:
                theta = proposal
                current = trial
                loss -= gained
                damping = max(damping / DAMPING_FALL, LEAST_DAMPING)
                break
            damping *= DAMPING_RISE
        if not gained > tolerance * loss:  # also stops on NaN
            break
    return theta, loss / len(current)


@compiled
def roots_beyond(polynomial: np.ndarray, radius: float) -> bool:
    """Whether every root lies outside the circle, by the Schur–Cohn recursion."""
    c = polynomial.copy()
    for j in range(len(c)):
        c[j] *= radius**j
    for k in range(len(c) - 1, 0, -1):
        last = c[k]
        if not abs(last) < 1:
            return False
        for j in range(1, k // 2 + 1):
            low, high = c[j], c[k - j]
            c[j] = (low - last * high) / (1 - last**2)
            c[k - j] = (high - last * low) / (1 - last**2)
    return True
