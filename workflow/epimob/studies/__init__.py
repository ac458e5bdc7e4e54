"""The five studies: settings and clean tables in, result tables out."""
