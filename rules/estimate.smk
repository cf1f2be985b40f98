# A job like those it stands for, so that on a cluster it measures the partition that they will get.
rule measure_costs:
    input:
        lambda w: plan.estimate.inputs(w.system),
    output:
        temp(paths.costs("{system}")),
    log:
        paths.log("measure_costs/{system}"),
    wildcard_constraints:
        system=one_of(plan.estimate.systems),
    threads: lambda w: machine.measuring_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.measuring_memory(w.system, attempt),
        runtime=growing(20),
    params:
        study=study,
        corpus=paths.corpus,
        hub=lambda w: options("--hub", plan.estimate.hub_model(w.system)),
        pretrained=lambda w: options("--pretrained", plan.estimate.pretrained(w.system)),
        pairs=lambda w: options("--pair", plan.estimate.pairs(w.system)),
    shell:
        "{STEP} measure-costs --system {wildcards.system:q} --study {params.study:q} --corpus {params.corpus:q}"
        " {params.hub:q} {params.pretrained:q} {params.pairs:q} --output {output:q} {HARDWARE} {threads}"
        " > {log:q} 2>&1"


rule estimate:
    input:
        costs=[paths.costs(system) for system in plan.estimate.systems],
        corpus=plan.corpus.files,
    log:
        paths.log("estimate"),
    localrule: True
    params:
        corpus=options("--split", plan.corpus.files),
    shell:
        "{STEP} print-costs {input.costs:q} {params.corpus:q} 2> {log:q}"
