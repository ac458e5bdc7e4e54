"""Forecasts of daily or weekly series, and their scores."""
