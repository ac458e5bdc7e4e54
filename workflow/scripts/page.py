from epimob.pipeline.job import as_job

with as_job(globals()) as snakemake:
    from pathlib import Path

    from epimob.data.tables import read_bundle
    from epimob.files import read_json, write_text
    from epimob.pipeline.csv_files import read_csv
    from epimob.pipeline.provenance import provenance_name, stale
    from epimob.pipeline.registry import run_tables, studies
    from epimob.pipeline.steps import require_a_fit
    from epimob.pipeline.tables_of_a_run import CLAIMS
    from epimob.pipeline.tidying import drop_run_pages, tidy_run
    from epimob.report.page import Page
    from epimob.report.section import Section

    folder = Path(snakemake.params.results)
    names = snakemake.params.studies
    current = snakemake.params.current
    if not tidy_run(folder, current, snakemake.params.run_tables):
        drop_run_pages(folder)
    results = [(studies()[name], read_bundle(path)) for name, path in zip(names, snakemake.input.bundles, strict=True)]
    require_a_fit(results)

    of_the_run = [(run_tables()[Path(path).stem], read_csv(path)) for path in snakemake.input.run_tables]
    with_paper = any(table is CLAIMS for table, _ in of_the_run)
    sections = []
    for (study, tables), plan, drawn in zip(results, snakemake.input.plans, snakemake.input.drawn, strict=True):
        settings = study.settings.model_validate(read_json(plan)["settings"])
        sections.append(Section.of(study, settings, tables, read_json(drawn), folder / study.name, with_paper))
    records = {folder / name / provenance_name(extra): made for name in names for extra, made in current[name].items()}
    reasons = [reason for path, made in records.items() for reason in stale(path, made)]
    page = Page(folder.name, sections, of_the_run, snakemake.params.simulated, reasons)
    write_text(snakemake.output.page, page.render("page.html"))
    if summary := snakemake.output.get("summary"):
        write_text(summary, page.render("summary.md"))
