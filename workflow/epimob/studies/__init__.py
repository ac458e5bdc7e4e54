"""The five studies: settings and clean tables in, result tables out.

Each study is a package of three kinds of module. `plan` checks the settings against the data,
fills in defaults, and lists the jobs. Each kind of job has a module whose `fit` does one unit's
work. `tables` turns the jobs' joined tables into the results. A table whose name starts with an
underscore feeds the figures, and is not published.
"""
