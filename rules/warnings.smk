rule gather_warnings:
    input:
        WARNING_PARTS,
    output:
        f"{TABLES}/warnings.csv",
    log:
        f"{LOGS}/gather_warnings.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
    params:
        version=1,
    shell:
        "{STEP} gather-warnings --output {output:q} -- {input:q} 2> {log:q}"
