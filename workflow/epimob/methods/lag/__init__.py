"""The mobility index, and distributed-lag models of counts."""
