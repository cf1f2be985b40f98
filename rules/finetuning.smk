# The study keeps a copy of a hub model. Once made it has no rule, so a later download retrains nothing.
rule keep_pretrained:
    input:
        paths.downloaded_model("{name}"),
    output:
        directory(paths.pretrained / "{name}"),
    log:
        paths.log("keep_pretrained/{name}"),
    wildcard_constraints:
        name=one_of(plan.finetuning.not_yet_copied),
    localrule: True
    resources:
        mem_mb=500,
    shell:
        "{STEP} copy-folder {input:q} --output {output:q} > {log:q} 2>&1"


rule split_pair_corpus:
    input:
        lambda w: plan.finetuning.pair(w.system, w.language).available_source,
    output:
        directory(paths.pair("{system}", "{language}") / "corpus"),
    log:
        paths.log("split_pair_corpus/{system}/{language}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.systems),
    priority: 1
    localrule: True
    resources:
        mem_mb=growing(6000),
    params:
        version=1,
        source=lambda w: plan.finetuning.pair(w.system, w.language).sources[0].path,
        languages=lambda w: plan.finetuning.pair(w.system, w.language).languages,
        settings=lambda w: plan.finetuning.systems[w.system].corpora[w.language],
        seed=study.preparation.seed,
    shell:
        "{STEP} split-corpus {params.source:q} {params.languages:q} --settings {params.settings:q}"
        " --seed {params.seed:q} --output {output:q} > {log:q} 2>&1"


# Its priority puts it before training. As an input of that, another subset size would retrain.
rule check_dev_set:
    input:
        after_split(lambda w: plan.finetuning.pair(w.system, w.language).text("valid")),
    output:
        paths.pair("{system}", "{language}") / "dev_set.txt",
    log:
        paths.log("check_dev_set/{system}/{language}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.systems),
    priority: 2
    localrule: True
    resources:
        mem_mb=growing(500),
    params:
        version=1,
        valid=lambda w: plan.finetuning.pair(w.system, w.language).corpus / f"valid.{w.language}",
        subset=lambda w: plan.finetuning.systems[w.system].subset,
        sentences=lambda w: plan.finetuning.systems[w.system].cka_sentences,
    shell:
        "{STEP} check-dev-set {params.valid:q} --system {wildcards.system:q} --subset {params.subset:q}"
        " --cka-sentences {params.sentences:q} --output {output:q} > {log:q} 2>&1"


rule prepare_pair:
    input:
        text=after_split(lambda w: plan.finetuning.pair(w.system, w.language).text("train", "valid", "test")),
        pretrained=lambda w: plan.finetuning.pretrained(w.system),
    output:
        directory(paths.pair("{system}", "{language}") / "prepared"),
    log:
        paths.log("prepare_pair/{system}/{language}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.systems),
    priority: 1
    resources:
        mem_mb=growing(8000),
        runtime=growing(240),
    params:
        version=1,
        corpus=lambda w: plan.finetuning.pair(w.system, w.language).corpus,
        settings=lambda w: plan.finetuning.pair(w.system, w.language).preparation,
    shell:
        "{STEP} prepare-pair --corpus {params.corpus:q} --pretrained {input.pretrained:q}"
        " --settings {params.settings:q} --output {output:q} > {log:q} 2>&1"


rule finetune:
    input:
        pretrained=lambda w: plan.finetuning.pretrained(w.system),
        prepared=lambda w: plan.finetuning.pair_of(w.system, w.source, w.target).prepared,
    output:
        model_files(paths.model("{system}", "{seed}", "{source}", "{target}")),
        paths.model("{system}", "{seed}", "{source}", "{target}") / "first_epoch.txt",
    log:
        paths.log("finetune/{system}/seed{seed}/{source}-{target}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.owners),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=growing(12000),
        runtime=growing(720),
    params:
        version=TRAINING_VERSION,
        baseline=lambda w: w.system not in plan.finetuning.systems,
        recipe=lambda w: plan.finetuning.settings(w.system).recipe(study.precision),
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} finetune --folder {input.prepared:q} --source {wildcards.source:q} --target {wildcards.target:q}"
        " --language {wildcards.target:q} --pretrained {input.pretrained:q} --baseline {params.baseline:q}"
        " --recipe {params.recipe:q} --seed {wildcards.seed:q} --version {params.version:q}"
        " --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule translate_finetuned:
    input:
        weights=paths.model("{system}", "{seed}", "{source}", "{target}") / WEIGHTS,
        prepared=lambda w: plan.finetuning.pair_of(w.system, w.source, w.target).prepared,
    output:
        valid=paths.valid_translations("{system}", "{seed}", "{beam}") / "{target}/{source}.txt",
        valid_details=paths.valid_translations("{system}", "{seed}", "{beam}") / "{target}/{source}.csv",
        test=paths.translations("{system}", "{seed}", "{beam}") / "{target}/{source}.txt",
        test_details=paths.translations("{system}", "{seed}", "{beam}") / "{target}/{source}.csv",
    log:
        paths.log("translate_finetuned/{system}/seed{seed}/beam{beam}/{source}-{target}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.owners),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=growing(8000),
        runtime=growing(30),
    params:
        version=DECODING_VERSION,
        valid=subpath(output.valid, parent=True),
        test=subpath(output.test, parent=True),
        precision=study.precision,
    shell:
        "{STEP} translate-finetuned {input.weights:q} --folder {input.prepared:q} --source {wildcards.source:q}"
        " --target {wildcards.target:q} --beam {wildcards.beam:q} --precision {params.precision:q}"
        " --valid {params.valid:q} --test {params.test:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule cka:
    input:
        pretrained=lambda w: plan.finetuning.pretrained(w.system),
        checked=lambda w: plan.finetuning.pair_of(w.system, w.source, w.target).dev_set_check,
        prepared=lambda w: plan.finetuning.pair_of(w.system, w.source, w.target).prepared,
        models=lambda w: files_in(plan.finetuning.compared_weights(w.system, w.seed, w.source, w.target)),
    output:
        paths.cka("{system}", "{seed}", "{source}", "{target}"),
    log:
        paths.log("cka/{system}/seed{seed}/{source}-{target}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.systems),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=growing(6000),
        runtime=growing(20),
    params:
        version=1,
        models=lambda w: options(
            "--model", plan.finetuning.compared_weights(w.system, w.seed, w.source, w.target)
        ),
        sentences=lambda w: plan.finetuning.systems[w.system].cka_sentences,
        seed=study.analysis.seed,
        alpha=study.analysis.alpha,
    shell:
        "{STEP} cka {params.models:q} --system {wildcards.system:q} --seed {wildcards.seed:q}"
        " --folder {input.prepared:q} --source {wildcards.source:q} --target {wildcards.target:q}"
        " --pretrained {input.pretrained:q} --sentences {params.sentences:q} --sample-seed {params.seed:q}"
        " --alpha {params.alpha:q} --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule compare_with_baseline:
    input:
        checked=lambda w: plan.finetuning.pair_of(w.system, w.source, w.target).dev_set_check,
        prepared=lambda w: plan.finetuning.pair_of(w.system, w.source, w.target).prepared,
        valid=lambda w: files_in(plan.finetuning.valid_translations(w.system, w.source, w.target)),
        test=lambda w: files_in(plan.scoring.compared_scores(w.system, w.source, w.target)),
    output:
        plan.finetuning.comparison_tables("{system}", "{source}", "{target}"),
    log:
        paths.log("compare_with_baseline/{system}/{source}-{target}"),
    wildcard_constraints:
        system=one_of(plan.finetuning.systems),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        valid=lambda w: options("--valid", plan.finetuning.valid_translations(w.system, w.source, w.target)),
        test=lambda w: options("--test", plan.scoring.compared_scores(w.system, w.source, w.target)),
        subset=lambda w: plan.finetuning.systems[w.system].subset,
        resamples=study.scoring.resamples,
        settings=study.analysis,
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} compare-with-baseline --system {wildcards.system:q} --source {wildcards.source:q}"
        " --target {wildcards.target:q} --prepared {input.prepared:q} {params.valid:q} {params.test:q}"
        " --subset {params.subset:q} --resamples {params.resamples:q} --settings {params.settings:q}"
        " --output {params.folder:q} > {log:q} 2>&1"


rule finetuning_tables:
    input:
        parts=plan.finetuning.parts,
        similarity=paths.table("similarity"),
    output:
        plan.finetuning.tables,
    log:
        paths.log("finetuning_tables"),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        tables=paths.tables,
    shell:
        "{STEP} finetuning-tables {input.parts:q} --similarity {input.similarity:q} --tables {params.tables:q}"
        " > {log:q} 2>&1"
