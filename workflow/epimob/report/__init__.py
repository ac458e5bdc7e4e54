"""The pages, their templates, the one figure style, and the generated references."""
