"""Draw the data behind simulated.json. Run as a script, with Rscript on the PATH, to recompute it."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def draw():
    rng = np.random.RandomState(7)  # this generator's stream is frozen across NumPy's versions
    x = rng.normal(size=(12, 160))
    time = np.linspace(-1, 1, 160)
    effect = lfilter(0.03 * np.sin(np.linspace(0, np.pi, 22)), [1], x + 0.1 * x**2)
    trend = (
        np.sin(3 * time)
        + rng.normal(0, 0.4, (12, 1))
        + rng.normal(0, 0.2, (12, 1)) * np.cos(4 * time)
        + rng.normal(0, 0.2, (12, 1)) * time
    )
    counts = rng.poisson(rng.gamma(20 * np.exp(effect + trend), 2))
    days = np.tile(pd.date_range("2020-04-01", periods=160), 12)
    lag = pd.DataFrame(
        {"place": np.repeat(range(12), 160), "date": days, "x": x.ravel(), "y": counts.ravel(), "population": 1e5}
    )

    noise = lfilter([1, 0.4], np.convolve([1, -0.5], [1, 0, 0, 0, 0, 0, 0, -0.4]), rng.normal(size=210))
    arima = pd.DataFrame({"x": rng.normal(size=210)})
    arima["y"] = noise.cumsum() + 0.7 * arima["x"]

    mixed = pd.DataFrame({"group": np.repeat(range(10), 60), "x": rng.normal(size=600), "z": rng.normal(size=600)})
    b = rng.normal(0, 0.5, (2, 10))[:, mixed["group"]]
    mixed["y"] = 1 + b[0] + (2 + b[1]) * mixed["x"] - mixed["z"] + rng.normal(0, 0.5 + mixed["group"] / 10)
    return {"lag": lag, "arima": arima, "mixed": mixed}


if __name__ == "__main__":
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        for name, table in draw().items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        subprocess.run(["Rscript", here / "simulated.R", folder, here / "simulated.json"], check=True)
