include: "report_helpers.smk"


PAGE = f"{OUT}/report.html"
FINDINGS = f"{OUT}/findings.txt"
REPORT_FILES = [PAGE, FINDINGS, f"{OUT}/figures", f"{OUT}/report_tables"]


rule write_report:
    input:
        ANALYSIS_FILES,
        REPORT_TABLES,
        expand(f"{TABLES}/{{table}}.csv", table=["scores", "epochs", "training", "subwords", "similarity"]),
        expand(
            f"{TABLES}/{{table}}.csv",
            table=["coverage", "diversity", "grambank_pca", "sentence_indicators", "taggers"],
        ),
        f"{TABLES}/warnings.csv",
        report_corpus_files,
        example_translations(),
    output:
        page=PAGE,
        findings=FINDINGS,
        figures=directory(f"{OUT}/figures"),
        tables=directory(f"{OUT}/report_tables"),
    log:
        f"{LOGS}/write_report.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        version=3,
        study=lambda wildcards: STUDY.model_copy(update={"cache": None}).model_dump_json(),
    shell:
        "{STEP} write-report --study {params.study:q} --page {output.page:q} --findings {output.findings:q}"
        " --figures {output.figures:q} --tables {output.tables:q} -- {input:q} 2> {log:q}"


onsuccess:
    conclude_study()
