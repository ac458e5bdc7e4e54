"""From result tables to figures and pages.

Consumes each study's tables. Produces results/<run>/<study>/figures/, report.html, README.md, and
claims.csv for the papers or truth.csv for the simulated world.
"""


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
    params:
        simulated=SIMULATED,
        captions=lambda wildcards: CAPTIONS[wildcards.study],
        code=lambda wildcards: code(f"report.figures.{wildcards.study}"),
    log:
        f"{LOGS}/{{study}}/figures.log",
    threads: 1
    resources:
        mem_mb=memory(800),
        runtime=5,
    conda:
        ENVIRONMENT
    script:
        "../scripts/figures.py"


rule animation:
    input:
        bundle=bundle("mobility_index"),
    output:
        animation=ANIMATION,
    params:
        code=code("report.figures.maps"),
    log:
        f"{LOGS}/mobility_index/animation.log",
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=5,
    conda:
        ENVIRONMENT
    script:
        "../scripts/animation.py"


rule claims:
    localrule: True
    input:
        **{study: bundle(study) for study in STUDIES},
    output:
        claims=report(f"{RESULTS}/claims.csv", caption="../captions/claims.rst", category="claims"),
        projections=f"{RESULTS}/projections.csv",
    params:
        code=code("report.claims.table"),
    log:
        f"{LOGS}/claims.log",
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=2,
    conda:
        ENVIRONMENT
    script:
        "../scripts/claims.py"


rule truth:
    localrule: True
    input:
        **{study: bundle(study) for study in STUDIES},
        factor=f"{RUN.simulated}/true_factor.csv",
    output:
        truth=f"{RESULTS}/truth.csv",
    params:
        code=code("report.truth"),
    log:
        f"{LOGS}/truth.log",
    threads: 1
    resources:
        mem_mb=memory(400),
        runtime=2,
    conda:
        ENVIRONMENT
    script:
        "../scripts/truth.py"


rule page:
    localrule: True
    input:
        **page_inputs(STUDIES, *CHECKS),
    output:
        page=f"{RESULTS}/report.html",
        summary=f"{RESULTS}/README.md",
    params:
        results=lambda wildcards: RESULTS,
        simulated=SIMULATED,
        current=provenance(STUDIES),
        code=code("report.page", "report/templates/page.html", "report/templates/summary.md"),
    log:
        f"{LOGS}/page.log",
    threads: 1
    resources:
        mem_mb=memory(600),
        runtime=2,
    conda:
        ENVIRONMENT
    script:
        "../scripts/page.py"


# The page of one study's own target.
use rule page as study_page with:
    input:
        unpack(lambda wildcards: page_inputs([wildcards.study])),
    output:
        page=f"{RESULTS}/{{study}}/report.html",
    params:
        results=lambda wildcards: RESULTS,
        simulated=SIMULATED,
        current=lambda wildcards: provenance([wildcards.study]),
        code=code("report.page", "report/templates/page.html"),
    log:
        f"{LOGS}/{{study}}/page.log",
