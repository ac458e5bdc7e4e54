# From the studies' results to pages.
#
# Consumes each study's tables and figures. Produces results/<run>/report.html and README.md, and
# claims.csv for the papers or truth.csv for the simulated world.


if RUN.config.claims:

    rule claims:
        input:
            **{name: study.bundle for name, study in STUDIES.items()},
        output:
            tables=report(RUN.table_files(RUN.claim_tables), caption="../captions/claims.rst", category="claims"),
        log:
            f"{LOGS}/claims.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(600),
            runtime=2,
        params:
            code=claims_code(),
        script:
            "../scripts/claims.py"


if RUN.config.simulate:

    rule truth:
        input:
            **{name: study.bundle for name, study in STUDIES.items()},
            factor=f"{RUN.simulated}/true_factor.csv",
        output:
            truth=f"{RESULTS}/truth.csv",
        log:
            f"{LOGS}/truth.log",
        localrule: True
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=memory(400),
            runtime=2,
        params:
            code=truth_code(),
        script:
            "../scripts/truth.py"


rule page:
    input:
        **page_inputs(STUDIES.values(), RUN.tables),
    output:
        page=f"{RESULTS}/report.html",
        summary=f"{RESULTS}/README.md",
    log:
        f"{LOGS}/page.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=2,
    params:
        results=constant(RESULTS),
        simulated=SIMULATED,
        studies=list(STUDIES),
        run_tables=[table.name for table in RUN.tables],
        current=lambda wildcards: RUN.provenance(),
        code=page_code(STUDIES.values()),
    script:
        "../scripts/page.py"


# The page of one study's own target.
use rule page as study_page with:
    input:
        unpack(lambda wildcards: page_inputs([STUDIES[wildcards.study]])),
    output:
        page=f"{RESULTS}/{{study}}/report.html",
    log:
        f"{LOGS}/{{study}}/page.log",
    params:
        results=constant(RESULTS),
        simulated=SIMULATED,
        studies=lambda wildcards: [wildcards.study],
        run_tables=[table.name for table in RUN.tables],
        current=lambda wildcards: RUN.provenance(),
        code=lambda wildcards: page_code([STUDIES[wildcards.study]]),
