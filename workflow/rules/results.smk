# From each study's jobs to the files that it declares.
#
# Consumes the jobs' tables. Produces the tables, figures and exports in results/<run>/<study>/.

for study in STUDIES.values():

    rule:
        name:
            f"{study.name}_tables"
        input:
            jobs=jobs_of(study),
            plan=study.plan_file,
            clean=study.clean,
            prepared=PREPARED.get(study.name, []),
        output:
            tables=study.table_files(),
            provenance=study.provenance_file(),
            bundle=study.bundle,
        log:
            f"{LOGS}/{study.name}/tables.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(1200),
            runtime=10,
        params:
            study=study.name,
            with_paper=RUN.config.claims,
            made_with=provenance_of(study),
            figures=[figure.name for figure in study.figures],
            exports=[export.name for export in study.exports],
        script:
            "../scripts/tables.py"

    rule:
        name:
            f"{study.name}_figures"
        input:
            bundle=study.bundle,
            plan=study.plan_file,
        output:
            figures=[figure_output(study, figure) for figure in study.figures],
            drawn=f"{study.work}/figures.json",
        log:
            f"{LOGS}/{study.name}/figures.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(800),
            runtime=5,
        params:
            study=study.name,
            simulated=SIMULATED,
            glossary=glossary_of(study),
            code=code("epimob.report.drawing", *(figure.draw for figure in study.figures)),
        script:
            "../scripts/figures.py"

    for export in study.exports:

        rule:
            name:
                f"{study.name}_{export.name}"
            input:
                bundle=study.bundle,
                plan=study.plan_file,
            output:
                file=f"{study.results}/{{file}}",
            log:
                f"{LOGS}/{study.name}/{{file}}.log",
            wildcard_constraints:
                file=export.pattern,
            conda:
                ENVIRONMENT
            threads: 1
            resources:
                mem_mb=memory(600),
                runtime=5,
            params:
                study=study.name,
                export=export.name,
                code=code(export.write),
            script:
                "../scripts/export.py"

    for extra in study.extras:

        rule:
            name:
                f"{study.name}_{extra.name}_tables"
            input:
                jobs=jobs_of(study, extra),
            output:
                tables=study.table_files(extra),
                provenance=study.provenance_file(extra),
            log:
                f"{LOGS}/{study.name}/{extra.name}.log",
            conda:
                ENVIRONMENT
            threads: 1
            resources:
                mem_mb=memory(500),
                runtime=5,
            params:
                study=study.name,
                extra=extra.name,
                settings=constant(study.settings.model_dump_json()),
                made_with=provenance_of(study, extra),
            script:
                "../scripts/extra_tables.py"
