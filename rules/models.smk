include: "models_helpers.smk"


MODEL_FILES = [
    *model_files("model.safetensors"),
    *expand(f"{TABLES}/{{table}}.csv", table=["epochs", "training", "subwords"]),
]
WARNING_PARTS += [f"{WARNINGS}/training_tables.csv", f"{WARNINGS}/subword_table.csv"]


rule subwords:
    input:
        split_file("train", "{language}"),
    output:
        subword_model("{language}"),
    log:
        f"{LOGS}/subwords/{{language}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        settings=lambda wildcards: STUDY.subwords.model_dump_json(),
    shell:
        "{STEP} subwords {input:q} --settings {params.settings:q} --output {output:q} > {log:q} 2>&1"


rule train:
    input:
        source_subwords=subword_model("{source}"),
        source=training_texts("{source}"),
        target_subwords=subword_model("{target}"),
        target=training_texts("{target}"),
    output:
        [f"{MODELS}/{{source}}-{{target}}/{name}" for name in RUN_FILES],
    log:
        f"{LOGS}/train/{{system}}/seed{{seed}}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(BUILTIN_SYSTEMS),
    threads: model_threads
    resources:
        gpu=GPUS,
        mem_mb=model_memory,
        runtime=growing(120),
    params:
        version=TRAINING_VERSION,
        recipe=recipe,
        folder=output_folder,
    shell:
        "{STEP} train --source {input.source_subwords:q} {input.source:q}"
        " --target {input.target_subwords:q} {input.target:q} --language {wildcards.target:q}"
        " --recipe {params.recipe:q} --seed {wildcards.seed:q} --version {params.version:q}"
        " --resume {params.folder:q}/.resume --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule train_language_model:
    input:
        subword_model("{target}"),
        training_texts("{target}"),
    output:
        [f"{MODELS}/language-model/{{target}}/{name}" for name in RUN_FILES],
    log:
        f"{LOGS}/train_language_model/{{system}}/seed{{seed}}/{{target}}.log",
    wildcard_constraints:
        system=one_of(TRAINED_SYSTEMS),
    threads: model_threads
    resources:
        gpu=GPUS,
        mem_mb=model_memory,
        runtime=growing(60),
    params:
        version=TRAINING_VERSION,
        recipe=language_model_recipe,
        folder=output_folder,
    shell:
        "{STEP} train --target {input:q} --language {wildcards.target:q}"
        " --recipe {params.recipe:q} --seed {wildcards.seed:q} --version {params.version:q}"
        " --resume {params.folder:q}/.resume --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule translate:
    input:
        models_into,
        subwords_into,
        test_sets_into,
    output:
        directory(f"{OUT}/translations/{{system}}/seed{{seed}}/beam{{beam}}/{{target}}"),
    log:
        f"{LOGS}/translate/{{system}}/seed{{seed}}/beam{{beam}}/{{target}}.log",
    wildcard_constraints:
        system=one_of(BUILTIN_SYSTEMS),
    threads: model_threads
    resources:
        gpu=GPUS,
        mem_mb=model_memory,
        runtime=growing(30),
    params:
        version=DECODING_VERSION,
        sources=sources_into,
        folders=model_folders,
        precision=STUDY.precision,
    shell:
        "{STEP} translate {params.sources:q} --target {wildcards.target:q} --folders {params.folders:q}"
        " --beam {wildcards.beam:q} --precision {params.precision:q} --output {output:q}"
        " {HARDWARE} {threads} > {log:q} 2>&1"


rule training_tables:
    input:
        summaries=lambda wildcards: run_files("summary.json"),
        epochs=lambda wildcards: run_files("epochs.csv"),
    output:
        epochs=f"{TABLES}/epochs.csv",
        training=f"{TABLES}/training.csv",
        warnings=f"{WARNINGS}/training_tables.csv",
    log:
        f"{LOGS}/training_tables.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        languages=" ".join(sorted(STUDY.languages)),
    shell:
        "{STEP} --warnings {output.warnings:q} training-tables {input.summaries:q}"
        " --languages {params.languages:q} --epochs {output.epochs:q} --training {output.training:q} > {log:q} 2>&1"


rule subword_table:
    input:
        [subword_model(language) for language in STUDY.languages if TRAINED_SYSTEMS],
    output:
        table=f"{TABLES}/subwords.csv",
        warnings=f"{WARNINGS}/subword_table.csv",
    log:
        f"{LOGS}/subword_table.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
    params:
        version=1,
        requested=STUDY.subwords.vocabulary,
    shell:
        "{STEP} --warnings {output.warnings:q} subword-table {input:q} --requested {params.requested:q}"
        " --output {output.table:q} > {log:q} 2>&1"
