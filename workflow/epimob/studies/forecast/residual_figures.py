"""Diagnostics of SARIMA's residuals, a panel a place."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri
from statsmodels.tsa.stattools import acf

from epimob.data.tables import Tables
from epimob.report import style
from epimob.report.style import GREY, facets
from epimob.report.words import named
from epimob.studies.forecast.settings import Forecast

LAGS = 21
HEIGHT = 1.4
LAYOUT: dict[str, Any] = {"height": HEIGHT, "sharex": True, "sharey": True}


def over_time(tables: Tables, settings: Forecast) -> Figure:
    figure, panels = facets(named(tables, "residuals"), ["place"], "Date", "SARIMA residual (log scale)", height=HEIGHT)
    for axis, part in panels:
        axis.plot(part["date"], part["residual"], linewidth=0.6)
    style.shared_dates(figure, 2)
    return figure


def autocorrelations(tables: Tables, settings: Forecast) -> Figure:
    label = "Autocorrelation of the residuals, with 95% limits"
    figure, panels = facets(named(tables, "residuals"), ["place"], "Lag", label, **LAYOUT)
    for axis, part in panels:
        if part["residual"].std() > 0:
            correlations = acf(part["residual"], nlags=LAGS)[1:]
            axis.vlines(np.arange(len(correlations)) + 1, 0, correlations)
        limit = ndtri(0.975) / np.sqrt(len(part))
        axis.axhspan(-limit, limit, color=GREY, alpha=0.2, linewidth=0)
    return figure


def normal_quantiles(tables: Tables, settings: Forecast) -> Figure:
    rows = named(tables, "residuals")
    figure, panels = facets(rows, ["place"], "Normal quantile", "Standardised residual", **LAYOUT)
    for axis, part in panels:
        residuals = np.sort(part["residual"])
        standardised = (residuals - residuals.mean()) / (residuals.std() or 1)
        expected = ndtri((np.arange(len(part)) + 0.5) / len(part))
        axis.plot(expected, standardised, ".", markersize=2)
        axis.plot([-3, 3], [-3, 3], color=GREY, linewidth=0.6)
    return figure
