rule gather_warnings:
    input:
        plan.warnings,
    output:
        paths.table("warnings"),
    log:
        paths.log("gather_warnings"),
    localrule: True
    resources:
        mem_mb=growing(500),
    params:
        version=1,
    shell:
        "{STEP} gather-warnings {input:q} --output {output:q} 2> {log:q}"


rule write_report:
    input:
        tables=plan.reported_tables,
        corpus=after_split(*plan.corpus.files),
        examples=plan.scoring.examples,
    output:
        page=paths.report,
        findings=paths.findings,
        figures=directory(paths.figures),
        tables=directory(paths.report_tables),
    log:
        paths.log("write_report"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=3,
        study=study.model_copy(update={"cache": None}),
        run=["--run", plan.scoring.quoted_run.name] if plan.scoring.quoted_run else [],
    shell:
        "{STEP} write-report {input:q} --study {params.study:q} {params.run:q} --page {output.page:q}"
        " --findings {output.findings:q} --figures {output.figures:q} --tables {output.tables:q} 2> {log:q}"
