include: "estimate_helpers.smk"


# A job like those it stands for, so that on a cluster it measures the partition that they will get.
rule measure_costs:
    input:
        measured_files,
    output:
        temp(f"{OUT}/costs/{{system}}.json"),
    log:
        f"{LOGS}/measure_costs/{{system}}.log",
    wildcard_constraints:
        system=one_of(COSTLY_SYSTEMS),
    threads: measuring_threads
    resources:
        gpu=GPUS,
        mem_mb=measuring_memory,
        runtime=growing(20),
    params:
        study=lambda wildcards: STUDY.model_dump_json(),
        corpus=corpus_folder,
        models=measured_models,
    shell:
        "{STEP} measure-costs --system {wildcards.system:q} --study {params.study:q} --corpus {params.corpus:q}"
        " {params.models:q} --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule estimate:
    input:
        costs=expand(f"{OUT}/costs/{{system}}.json", system=COSTLY_SYSTEMS),
        corpus=CORPUS_FILES,
    log:
        f"{LOGS}/estimate.log",
    localrule: True
    threads: 1
    params:
        corpus=lambda wildcards, input: repeated("--corpus", input.corpus),
    shell:
        "{STEP} print-costs {input.costs:q} {params.corpus:q} 2> {log:q}"
