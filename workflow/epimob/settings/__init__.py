"""The config's models, one module a section. They validate it and generate its reference."""
