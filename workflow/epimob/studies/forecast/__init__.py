"""Forecasts of counts by place (Sen and others)."""
