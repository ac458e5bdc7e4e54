from pathlib import Path

from epimob.data.tables import read_bundle
from epimob.files import write_text
from epimob.pipeline.job import logged
from epimob.pipeline.results import read_csv, stale
from epimob.report.page import content, render

with logged(globals()) as snakemake:
    results, current = Path(snakemake.params.results), snakemake.params.current
    studies = dict(zip(current, map(read_bundle, snakemake.input.bundles), strict=True))
    checks = {Path(path).stem: read_csv(path) for path in snakemake.input.checks}
    reasons = [reason for study in studies for reason in stale(results / study, current[study])]
    page = content(results, studies, checks) | {"simulated": snakemake.params.simulated, "stale": reasons}
    for path in snakemake.output:
        write_text(path, render("page.html" if path.endswith(".html") else "summary.md", **page))
