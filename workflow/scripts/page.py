from pathlib import Path

from epimob.data.tables import read_bundle
from epimob.files import read_json, write_text
from epimob.pipeline.csv_files import read_csv
from epimob.pipeline.job import logged
from epimob.pipeline.provenance import stale
from epimob.pipeline.registry import run_tables, studies
from epimob.report.page import Page, Section

with logged(globals()) as snakemake:
    results = Path(snakemake.params.results)
    current = snakemake.params.current
    sections = [
        Section.of(studies()[name], read_bundle(bundle), read_json(drawn), results / name)
        for name, bundle, drawn in zip(current, snakemake.input.bundles, snakemake.input.drawn, strict=True)
    ]
    tables = [(run_tables()[Path(path).stem], read_csv(path)) for path in snakemake.input.run_tables]
    reasons = [reason for name in current for reason in stale(results / name, current[name])]
    page = Page(results.name, sections, tables, snakemake.params.simulated, reasons)
    write_text(snakemake.output.page, page.render("page.html"))
    if summary := snakemake.output.get("summary"):
        write_text(summary, page.render("summary.md"))
