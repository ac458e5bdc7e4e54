"""Estimates of a slow series from faster ones, before it is published."""
