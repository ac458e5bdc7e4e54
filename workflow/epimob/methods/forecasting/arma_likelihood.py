"""Compiled fitting of a regression with seasonal ARMA errors.

Both objectives are sums of squares, so one Levenberg–Marquardt loop minimises either: the
conditional residuals, or the exact innovations vₜ/√Fₜ scaled by (Π Fₜ)^(1/2n).

A parameter vector holds the AR, MA, seasonal AR and seasonal MA factors, each as the inverse
tanh of its partial autocorrelations so that every vector is stationary and invertible, and then
the regression coefficients. `orders` is (p, q, P, Q, period).
"""

import numpy as np
from numba import njit

# No fastmath: with it, freshly compiled and cached code round differently, and runs stop being identical.
compiled = njit(cache=True, error_model="numpy")


@compiled
def factor(free: np.ndarray) -> np.ndarray:
    """The c of 1 − c₁B − … − cₖBᵏ, by the Durbin–Levinson recursion."""
    c = np.empty(len(free))
    for k in range(len(free)):
        c[k] = 0.99999 * np.tanh(free[k])
        for j in range((k + 1) // 2):
            low, high = c[j], c[k - 1 - j]
            c[j], c[k - 1 - j] = low - c[k] * high, high - c[k] * low
    return c


@compiled
def _product(short: np.ndarray, seasonal: np.ndarray, period: int) -> np.ndarray:
    """The coefficients, from B⁰, of a factor times a seasonal factor."""
    full = np.zeros(len(short) + period * len(seasonal) + 1)
    for i in range(len(short) + 1):
        for j in range(len(seasonal) + 1):
            full[i + period * j] += (-short[i - 1] if i else 1.0) * (-seasonal[j - 1] if j else 1.0)
    return full


@compiled
def polynomials(theta: np.ndarray, orders: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whole AR and MA polynomials."""
    a, b = orders[0], orders[0] + orders[1]
    c, d = b + orders[2], b + orders[2] + orders[3]
    return (
        _product(factor(theta[:a]), factor(theta[b:c]), orders[4]),
        _product(factor(theta[a:b]), factor(theta[c:d]), orders[4]),
    )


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
    psi, gamma, p = impulse_response(ar, ma, len(ma)), np.zeros(count), len(ar)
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

    The Chandrasekhar form of the Kalman filter updates two vectors, not a covariance matrix.
    """
    r = max(len(ar) - 1, len(ma))
    gamma = _autocovariances(ar, ma, r + 1)
    state, gain, change = np.zeros(r + 1), gamma[1:].copy(), np.zeros(r + 1)
    for i in range(r):
        change[i] = gain[i]
    variance, log_determinant, product, result = gamma[0], 0.0, 1.0, np.empty(len(w))
    for t in range(len(w)):
        error, alpha = w[t] - state[0], change[0]
        result[t] = error / np.sqrt(variance)
        product *= variance
        if product > 1e100:
            log_determinant, product = log_determinant + np.log(product), 1.0
        next_state, next_change = 0.0, 0.0
        for j in range(1, len(ar)):
            next_state -= ar[j] * state[r - j]
            next_change -= ar[j] * change[r - j]
        state[r], change[r] = next_state, next_change
        step, ratio = error / variance, alpha / variance
        for i in range(r):
            state[i] = state[i + 1] + gain[i] * step
            change[i] = change[i + 1] - gain[i] * ratio + 1e-100  # the constant stops underflow, which is slow
            gain[i] -= ratio * (change[i] + gain[i] * ratio)
        variance -= alpha * ratio
    return result, log_determinant + np.log(product), state[:r]


@compiled
def residuals(theta: np.ndarray, orders: np.ndarray, y: np.ndarray, x: np.ndarray, exact: bool) -> np.ndarray:
    """The terms whose sum of squares is minimised. `x` has one row a regressor."""
    w = y.copy()
    for j in range(len(x)):
        for t in range(len(w)):
            w[t] -= theta[len(theta) - len(x) + j] * x[j, t]
    ar, ma = polynomials(theta, orders)
    if exact:
        result, log_determinant, _ = innovations(w, ar, ma)
        scale = np.exp(log_determinant / (2 * len(w)))
        for t in range(len(w)):
            result[t] *= scale
        return result
    result = np.zeros(len(w) - len(ar) + 1)
    for j in range(len(ar)):
        if ar[j] != 0:
            past = w[len(ar) - 1 - j :]
            for t in range(len(result)):
                result[t] += ar[j] * past[t]
    for t in range(len(result)):
        total = result[t]
        for j in range(min(t, len(ma) - 1), 0, -1):
            total -= ma[j] * result[t - j]
        result[t] = total
    return result


@compiled
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@compiled
def minimise(
    theta: np.ndarray, orders: np.ndarray, y: np.ndarray, x: np.ndarray, exact: bool, tolerance: float
) -> tuple[np.ndarray, float]:
    """The parameters reached from `theta`, and their mean square."""
    count, damping = len(theta), 1e-2
    current = residuals(theta, orders, y, x, exact)
    loss, jacobian = _dot(current, current), np.empty((count, len(current)))
    for _ in range(200 if count else 0):
        for i in range(count):
            nudged = theta.copy()
            nudged[i] += 1e-6
            moved = residuals(nudged, orders, y, x, exact)
            for t in range(len(current)):
                jacobian[i, t] = (moved[t] - current[t]) * 1e6
        normal = np.empty((count, count + 1))
        for i in range(count):
            normal[i, count] = -_dot(jacobian[i], current)
            for j in range(i + 1):
                normal[i, j] = normal[j, i] = _dot(jacobian[i], jacobian[j])
        gained = 0.0
        while damping < 1e6:
            system = normal.copy()
            for i in range(count):
                system[i, i] += damping * loss
            proposal = _solve(system)
            for i in range(count):
                proposal[i] += theta[i]
            trial = residuals(proposal, orders, y, x, exact)
            gained = loss - _dot(trial, trial)
            if gained > 0:
                theta, current, loss, damping = proposal, trial, loss - gained, max(damping / 5, 1e-9)
                break
            damping *= 6
        if not gained > tolerance * loss:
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
            c[j], c[k - j] = (low - last * high) / (1 - last**2), (high - last * low) / (1 - last**2)
    return True
