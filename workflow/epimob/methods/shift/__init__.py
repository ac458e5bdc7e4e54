"""The effect of shifting an exposure, by targeted learning."""
