# Forecasts for the Flu MetroCast Hub, for the three rounds whose baseline and ensemble are pinned.
# For a live round, clone the hub and replace `sources` with `hub: PATH`; see docs/hubs.md.
name: flu_metrocast
forecast:
  sources: [flu_metrocast]
  target: observation
  rounds: [2025-12-13, 2026-01-10, 2026-02-07]
