# From result tables to figures and pages.
#
# Consumes each study's tables. Produces results/<run>/<study>/figures/, report.html, README.md, and
# claims.csv for the papers or truth.csv for the simulated world.


rule figures:
    input:
        bundle=bundle("{study}"),
        plan=RUN.plan_file("{study}"),
    output:
        figures=report(
            directory(f"{RESULTS}/{{study}}/figures"),
            patterns=["{name}.png"],
            caption="../captions/figure.rst",
            category="{study}",
            labels={"figure": "{name}"},
        ),
    log:
        f"{LOGS}/{{study}}/figures.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=5,
    params:
        simulated=SIMULATED,
        captions=lambda wildcards: CAPTIONS[wildcards.study],
        code=lambda wildcards: code(f"report.figures.{wildcards.study}"),
    script:
        "../scripts/figures.py"


rule animation:
    input:
        bundle=bundle("mobility_index"),
    output:
        animation=ANIMATION,
    log:
        f"{LOGS}/mobility_index/animation.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=5,
    params:
        code=code("report.figures.maps"),
    script:
        "../scripts/animation.py"


rule claims:
    input:
        **{study: bundle(study) for study in STUDIES},
    output:
        claims=report(f"{RESULTS}/claims.csv", caption="../captions/claims.rst", category="claims"),
        projections=f"{RESULTS}/projections.csv",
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
        code=code("report.claims.table"),
    script:
        "../scripts/claims.py"


rule truth:
    input:
        **{study: bundle(study) for study in STUDIES},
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
        code=code("report.truth"),
    script:
        "../scripts/truth.py"


rule page:
    input:
        **page_inputs(STUDIES, *CHECKS),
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
        results=lambda wildcards: RESULTS,
        simulated=SIMULATED,
        current=provenance(STUDIES),
        code=code("report.page", "report/templates/page.html", "report/templates/summary.md"),
    script:
        "../scripts/page.py"


# The page of one study's own target.
use rule page as study_page with:
    input:
        unpack(lambda wildcards: page_inputs([wildcards.study])),
    output:
        page=f"{RESULTS}/{{study}}/report.html",
    log:
        f"{LOGS}/{{study}}/page.log",
    params:
        results=lambda wildcards: RESULTS,
        simulated=SIMULATED,
        current=lambda wildcards: provenance([wildcards.study]),
        code=code("report.page", "report/templates/page.html"),
