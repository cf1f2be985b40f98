rule train_fairseq:
    input:
        source_subwords=paths.subwords("{source}"),
        source=after_split(paths.split("train", "{source}"), paths.split("valid", "{source}")),
        target_subwords=paths.subwords("{target}"),
        target=after_split(paths.split("train", "{target}"), paths.split("valid", "{target}")),
    output:
        model_files(paths.model("{system}", "{seed}", "{source}", "{target}")),
    log:
        paths.log("train_fairseq/{system}/seed{seed}/{source}-{target}"),
    wildcard_constraints:
        system=one_of(plan.scratch.with_engine("fairseq")),
    conda:
        lambda w: machine.fairseq_environment()
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.model_memory(w.system, attempt),
        runtime=growing(120),
    params:
        version=1,
        engine="fairseq",  # so that a system whose engine changes is trained again
        # fairseq always computes in fp32, so the `precision` setting retrains nothing.
        recipe=lambda w: study.recipe(w.system).model_copy(update={"precision": "fp32"}),
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} train-fairseq --source {input.source_subwords:q} {input.source:q}"
        " --target {input.target_subwords:q} {input.target:q} --language {wildcards.target:q}"
        " --recipe {params.recipe:q} --seed {wildcards.seed:q} --version {params.version:q}"
        " --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule translate_fairseq:
    input:
        weights=lambda w: plan.scratch.weights_into(w.system, w.seed, w.target),
        subwords=lambda w: plan.scratch.subwords_into(w.target),
        test_sets=after_split(lambda w: plan.scratch.test_sets_into(w.target)),
    output:
        directory(paths.translations("{system}", "{seed}", "{beam}") / "{target}"),
    log:
        paths.log("translate_fairseq/{system}/seed{seed}/beam{beam}/{target}"),
    wildcard_constraints:
        system=one_of(plan.scratch.with_engine("fairseq")),
    conda:
        lambda w: machine.fairseq_environment()
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.model_memory(w.system, attempt),
        runtime=growing(30),
    params:
        version=1,
        sources=lambda w: options("--source", plan.scratch.into(w.system, w.seed, w.target)),
        target=lambda w: paths.subwords(w.target),
    shell:
        "{STEP} translate-fairseq {params.sources:q} --target-subwords {params.target:q}"
        " --beam {wildcards.beam:q} --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"
