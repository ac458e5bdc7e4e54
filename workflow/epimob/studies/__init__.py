"""The studies, one folder each: settings and clean tables in, result tables out.

A folder's ``__init__`` declares its study. `settings`, `jobs` and `schema` hold its config section, its jobs'
arguments and its tables. `plan` lists the jobs, `gather` turns their tables into results, and `figures` and
`findings` show those. ``paper/`` holds what only the reproduction needs.
"""
