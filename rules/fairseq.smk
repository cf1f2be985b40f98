include: "fairseq_helpers.smk"


rule train_fairseq:
    input:
        source_subwords=subword_model("{source}"),
        source=training_texts("{source}"),
        target_subwords=subword_model("{target}"),
        target=training_texts("{target}"),
    output:
        [f"{MODELS}/{{source}}-{{target}}/{name}" for name in RUN_FILES],
    log:
        f"{LOGS}/train_fairseq/{{system}}/seed{{seed}}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(FAIRSEQ_SYSTEMS),
    conda:
        fairseq_environment
    threads: model_threads
    resources:
        gpu=GPUS,
        mem_mb=model_memory,
        runtime=growing(120),
    params:
        version=1,
        engine="fairseq",  # so that a system whose engine changes is trained again
        recipe=fairseq_recipe,
        folder=output_folder,
    shell:
        "{STEP} train-fairseq --source {input.source_subwords:q} {input.source:q}"
        " --target {input.target_subwords:q} {input.target:q} --language {wildcards.target:q}"
        " --recipe {params.recipe:q} --seed {wildcards.seed:q} --version {params.version:q}"
        " --resume {params.folder:q}/.resume --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule translate_fairseq:
    input:
        models_into,
        subwords_into,
        test_sets_into,
    output:
        directory(f"{OUT}/translations/{{system}}/seed{{seed}}/beam{{beam}}/{{target}}"),
    log:
        f"{LOGS}/translate_fairseq/{{system}}/seed{{seed}}/beam{{beam}}/{{target}}.log",
    wildcard_constraints:
        system=one_of(FAIRSEQ_SYSTEMS),
    conda:
        fairseq_environment
    threads: model_threads
    resources:
        gpu=GPUS,
        mem_mb=model_memory,
        runtime=growing(30),
    params:
        version=1,
        sources=sources_into,
        folders=model_folders,
    shell:
        "{STEP} translate-fairseq {params.sources:q} --target {wildcards.target:q} --folders {params.folders:q}"
        " --beam {wildcards.beam:q} --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"
