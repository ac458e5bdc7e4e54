"""Hubverse hubs: their files, tasks, target data and model output."""
