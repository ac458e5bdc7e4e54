"""Choosing which lagged variables enter a regression."""
