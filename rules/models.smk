rule subwords:
    input:
        after_split(paths.split("train", "{language}")),
    output:
        paths.subwords("{language}"),
    log:
        paths.log("subwords/{language}"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        settings=study.subwords,
    shell:
        "{STEP} subwords {input:q} --settings {params.settings:q} --output {output:q} > {log:q} 2>&1"


rule train:
    input:
        source_subwords=paths.subwords("{source}"),
        source=after_split(paths.split("train", "{source}"), paths.split("valid", "{source}")),
        target_subwords=paths.subwords("{target}"),
        target=after_split(paths.split("train", "{target}"), paths.split("valid", "{target}")),
    output:
        model_files(paths.model("{system}", "{seed}", "{source}", "{target}")),
    log:
        paths.log("train/{system}/seed{seed}/{source}-{target}"),
    wildcard_constraints:
        system=one_of(plan.scratch.with_engine("builtin")),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.model_memory(w.system, attempt),
        runtime=growing(120),
    params:
        version=TRAINING_VERSION,
        recipe=lambda w: study.recipe(w.system),
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} train --source {input.source_subwords:q} {input.source:q}"
        " --target {input.target_subwords:q} {input.target:q} --language {wildcards.target:q}"
        " --recipe {params.recipe:q} --seed {wildcards.seed:q} --version {params.version:q}"
        " --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule train_language_model:
    input:
        paths.subwords("{target}"),
        after_split(paths.split("train", "{target}"), paths.split("valid", "{target}")),
    output:
        model_files(paths.language_model("{system}", "{seed}", "{target}")),
    log:
        paths.log("train_language_model/{system}/seed{seed}/{target}"),
    wildcard_constraints:
        system=one_of(plan.scratch.systems),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.model_memory(w.system, attempt),
        runtime=growing(60),
    params:
        version=TRAINING_VERSION,
        recipe=lambda w: study.recipe(w.system).for_language_model(),
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} train --target {input:q} --language {wildcards.target:q} --recipe {params.recipe:q}"
        " --seed {wildcards.seed:q} --version {params.version:q} --output {params.folder:q}"
        " {HARDWARE} {threads} > {log:q} 2>&1"


rule translate:
    input:
        weights=lambda w: plan.scratch.weights_into(w.system, w.seed, w.target),
        subwords=lambda w: plan.scratch.subwords_into(w.target),
        test_sets=after_split(lambda w: plan.scratch.test_sets_into(w.target)),
    output:
        directory(paths.translations("{system}", "{seed}", "{beam}") / "{target}"),
    log:
        paths.log("translate/{system}/seed{seed}/beam{beam}/{target}"),
    wildcard_constraints:
        system=one_of(plan.scratch.with_engine("builtin")),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.model_memory(w.system, attempt),
        runtime=growing(30),
    params:
        version=DECODING_VERSION,
        sources=lambda w: options("--source", plan.scratch.into(w.system, w.seed, w.target)),
        target=lambda w: paths.subwords(w.target),
        precision=study.precision,
    shell:
        "{STEP} translate {params.sources:q} --target-subwords {params.target:q} --beam {wildcards.beam:q}"
        " --precision {params.precision:q} --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule training_tables:
    input:
        plan.of_each_model("summary.json", "epochs.csv"),
    output:
        epochs=paths.table("epochs"),
        training=paths.table("training"),
        warnings=paths.warnings("training_tables"),
    log:
        paths.log("training_tables"),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        models=lambda w: options("--model", plan.trained_models),
    shell:
        "{STEP} --warnings {output.warnings:q} training-tables {params.models:q} --epochs {output.epochs:q}"
        " --training {output.training:q} > {log:q} 2>&1"


rule subword_table:
    input:
        files_in(plan.scratch.subword_models),
    output:
        table=paths.table("subwords"),
        warnings=paths.warnings("subword_table"),
    log:
        paths.log("subword_table"),
    localrule: True
    resources:
        mem_mb=growing(500),
    params:
        version=1,
        models=options("--model", plan.scratch.subword_models),
        requested=study.subwords.vocabulary,
    shell:
        "{STEP} --warnings {output.warnings:q} subword-table {params.models:q} --requested {params.requested:q}"
        " --output {output.table:q} > {log:q} 2>&1"
