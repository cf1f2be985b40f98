include: "finetuning_helpers.smk"


FINETUNED_RUNS = for_each_comparison(DIRECTION_RUN, OWNERS, seed=STUDY.seeds)
MODEL_FILES += [f"{run}/model.safetensors" for run in FINETUNED_RUNS]
MODEL_FILES += [
    f"{PAIR.format(system=name, language=other)}/dev_set.txt"
    for name, system in FINETUNED.items()
    for other in system.other_languages(STUDY)
]
MORE_RUNS += FINETUNED_RUNS
PAIR_CORPORA = [f"{PAIR.format(system=name, language=other)}/corpus" for name, other in PAIR_SOURCES]
DIRECTION_SCORES = f"{OUT}/scores/{DECODED}/{{source}}-{{target}}"
WITH_BERTSCORE = bool(FINETUNED) and "bertscore" in STUDY.scoring.metrics
SCORE_PARTS += for_each_comparison(
    f"{DIRECTION_SCORES}/{{part}}",
    OWNERS,
    seed=STUDY.seeds,
    beam=STUDY.decoding.beams,
    part=["surface", "bertscore"] if WITH_BERTSCORE else ["surface"],
)
FINETUNING_TABLES = expand(
    f"{TABLES}/finetuning_{{name}}.csv", name=[*COMPARISON_TABLES, "similarity", "cka"]
)
REPORT_TABLES += FINETUNING_TABLES if FINETUNED else []


# The study keeps a copy of a hub model. Once made it has no rule, so a later download retrains nothing.
rule keep_pretrained:
    input:
        f"{LINKS}/models/{{name}}",
    output:
        directory(f"{KEPT}/{{name}}"),
    log:
        f"{LOGS}/keep_pretrained/{{name}}.log",
    wildcard_constraints:
        name=one_of(NOT_YET_KEPT),
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    shell:
        "{STEP} copy-folder {input:q} --output {output:q} > {log:q} 2>&1"


rule split_pair_corpus:
    input:
        pair_source_files,
    output:
        directory(f"{PAIR}/corpus"),
    log:
        f"{LOGS}/split_pair_corpus/{{system}}/{{language}}.log",
    wildcard_constraints:
        system=one_of(FINETUNED),
    priority: 1
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(6000),
        runtime=growing(20),
    params:
        version=1,
        source=pair_source,
        content=lambda wildcards: source_content(pair_source(wildcards)),
        languages=pair_languages,
        corpus=lambda wildcards: FINETUNED[wildcards.system].corpora[wildcards.language].model_dump_json(),
        seed=f"--seed={STUDY.preparation.seed}",
    shell:
        "{STEP} split-corpus --corpus {params.corpus:q} {params.seed:q} --output {output:q}"
        " -- {params.source:q} {params.languages:q} > {log:q} 2>&1"


# Its priority puts it before training. As an input of that, another subset size would retrain.
rule check_dev_set:
    input:
        pair_splits("valid"),
    output:
        f"{PAIR}/dev_set.txt",
    log:
        f"{LOGS}/check_dev_set/{{system}}/{{language}}.log",
    wildcard_constraints:
        system=one_of(FINETUNED),
    priority: 2
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
    params:
        version=1,
        valid=lambda wildcards: f"{pair_corpus(wildcards)}/valid.{wildcards.language}",
        subset=lambda wildcards: f"--subset={FINETUNED[wildcards.system].subset}",
        sentences=lambda wildcards: FINETUNED[wildcards.system].cka_sentences,
    shell:
        "{STEP} check-dev-set {params.valid:q} --system {wildcards.system:q} {params.subset:q}"
        " --cka-sentences {params.sentences:q} --output {output:q} > {log:q} 2>&1"


rule prepare_pair:
    input:
        pair_splits("train", "valid", "test"),
        pretrained_files,
    output:
        directory(f"{PAIR}/prepared"),
    log:
        f"{LOGS}/prepare_pair/{{system}}/{{language}}.log",
    wildcard_constraints:
        system=one_of(FINETUNED),
    priority: 1
    threads: 1
    resources:
        mem_mb=growing(8000),
        runtime=growing(240),
    params:
        version=1,
        corpus=pair_corpus,
        pretrained=pretrained_folder,
        content=pretrained_content,
        settings=lambda wildcards: pair_settings(wildcards).model_dump_json(),
    shell:
        "{STEP} prepare-pair --corpus {params.corpus:q} --pretrained {params.pretrained:q}"
        " --settings {params.settings:q} --output {output:q} > {log:q} 2>&1"


rule finetune:
    input:
        pretrained_files,
        prepared=pair_file("prepared"),
    output:
        [f"{DIRECTION_RUN}/{name}" for name in [*RUN_FILES, "first_epoch.txt"]],
    log:
        f"{LOGS}/finetune/{{system}}/seed{{seed}}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(OWNERS),
    threads: finetuning_threads
    resources:
        gpu=GPUS,
        mem_mb=growing(12000),
        runtime=growing(720),
    params:
        version=TRAINING_VERSION,
        pretrained=pretrained_folder,
        content=pretrained_content,
        baseline=lambda wildcards: wildcards.system not in FINETUNED,
        recipe=lambda wildcards: finetuned_system(wildcards).recipe(STUDY.precision).model_dump_json(),
        folder=output_folder,
    shell:
        "{STEP} finetune --direction {wildcards.source:q} {wildcards.target:q} --prepared {input.prepared:q}"
        " --pretrained {params.pretrained:q} --baseline {params.baseline:q} --recipe {params.recipe:q}"
        " --seed {wildcards.seed:q} --version {params.version:q} --resume {params.folder:q}/.resume"
        " --output {params.folder:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule translate_finetuned:
    input:
        weights=f"{DIRECTION_RUN}/model.safetensors",
        prepared=pair_file("prepared"),
    output:
        valid=[decoded_file("valid_translations", ending) for ending in ("txt", "csv")],
        test=[decoded_file("translations", ending) for ending in ("txt", "csv")],
    log:
        f"{LOGS}/translate_finetuned/{DECODED}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(OWNERS),
    threads: finetuning_threads
    resources:
        gpu=GPUS,
        mem_mb=growing(8000),
        runtime=growing(30),
    params:
        version=DECODING_VERSION,
        folders=lambda wildcards, output: [
            str(Path(files[0]).parent) for files in (output.valid, output.test)
        ],
        precision=STUDY.precision,
    shell:
        "{STEP} translate-finetuned {input.weights:q} --direction {wildcards.source:q} {wildcards.target:q}"
        " --prepared {input.prepared:q} --beam {wildcards.beam:q} --precision {params.precision:q}"
        " --output {params.folders:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule score_finetuned:
    input:
        pair_splits("test"),
        [decoded_file("translations", ending) for ending in ("txt", "csv")],
    output:
        directory(f"{DIRECTION_SCORES}/surface"),
    log:
        f"{LOGS}/score_finetuned/{DECODED}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(OWNERS),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
    params:
        version=3,
        translations=lambda wildcards: translation_folder(DECODED.format(**wildcards), wildcards.target),
        corpus=pair_corpus,
        resamples=STUDY.scoring.resamples,
    shell:
        "{STEP} score-surface {wildcards.source:q} --target {wildcards.target:q}"
        " --translations {params.translations:q} --corpus {params.corpus:q} --resamples {params.resamples:q}"
        " --output {output:q} > {log:q} 2>&1"


rule bertscore_finetuned:
    input:
        pair_splits("test"),
        decoded_file("translations", "txt"),
        lambda wildcards: source_files(BERTSCORE_MODEL),
    output:
        directory(f"{DIRECTION_SCORES}/bertscore"),
    log:
        f"{LOGS}/bertscore_finetuned/{DECODED}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(OWNERS),
    threads: 8
    resources:
        gpu=GPUS,
        mem_mb=growing(6000),
        runtime=growing(30),
    params:
        version=3,
        translations=lambda wildcards: f"{OUT}/translations/{DECODED.format(**wildcards)}",
        corpus=pair_corpus,
        model=lambda wildcards: BERTSCORE_MODEL,
        content=lambda wildcards: source_content(BERTSCORE_MODEL),
        settings=lambda wildcards: STUDY.scoring.bertscore.model_dump_json(),
        resamples=STUDY.scoring.resamples,
        precision=STUDY.precision,
    shell:
        "{STEP} bertscore --directions {wildcards.source:q}:{wildcards.target:q}"
        " --translations {params.translations:q} --corpus {params.corpus:q} --model {params.model:q}"
        " --settings {params.settings:q} --resamples {params.resamples:q} --precision {params.precision:q}"
        " --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule cka:
    input:
        pretrained_files,
        pair_file("dev_set.txt"),
        models=both_models(f"{DIRECTION_RUN}/model.safetensors"),
        prepared=pair_file("prepared"),
    output:
        f"{COMPARISON}/seed{{seed}}/cka.csv",
    log:
        f"{LOGS}/cka/{{system}}/seed{{seed}}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(FINETUNED),
    threads: finetuning_threads
    resources:
        gpu=GPUS,
        mem_mb=growing(6000),
        runtime=growing(20),
    params:
        version=1,
        pretrained=pretrained_folder,
        content=pretrained_content,
        sentences=lambda wildcards: FINETUNED[wildcards.system].cka_sentences,
        seed=f"--sample-seed={STUDY.analysis.seed}",
        alpha=STUDY.analysis.alpha,
    shell:
        "{STEP} cka {input.models:q} --system {wildcards.system:q} --seed {wildcards.seed:q}"
        " --direction {wildcards.source:q} {wildcards.target:q} --prepared {input.prepared:q}"
        " --pretrained {params.pretrained:q} --sentences {params.sentences:q} {params.seed:q}"
        " --alpha {params.alpha:q} --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule compare_with_baseline:
    input:
        pair_file("dev_set.txt"),
        both_models(f"{DIRECTION_RUN}/first_epoch.txt", seed=STUDY.seeds),
        both_models(
            [decoded_file(folder, "txt") for folder in ("valid_translations", "translations")],
            seed=STUDY.seeds,
            beam=STUDY.decoding.beams,
        ),
        prepared=pair_file("prepared"),
    output:
        [f"{COMPARISON}/{name}.csv" for name in COMPARISON_TABLES],
    log:
        f"{LOGS}/compare_with_baseline/{{system}}/{{source}}-{{target}}.log",
    wildcard_constraints:
        system=one_of(FINETUNED),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        version=1,
        results=lambda wildcards: OUT,
        seeds=["--seeds", " ".join(map(str, STUDY.seeds))],
        beams=" ".join(map(str, STUDY.decoding.beams)),
        subset=lambda wildcards: f"--subset={FINETUNED[wildcards.system].subset}",
        resamples=STUDY.scoring.resamples,
        settings=lambda wildcards: STUDY.analysis.model_dump_json(),
        folder=output_folder,
    shell:
        "{STEP} compare-with-baseline {params.results:q} --system {wildcards.system:q}"
        " --direction {wildcards.source:q} {wildcards.target:q} --prepared {input.prepared:q}"
        " {params.seeds:q} --beams {params.beams:q} {params.subset:q}"
        " --resamples {params.resamples:q} --settings {params.settings:q} --output {params.folder:q} > {log:q} 2>&1"


rule finetuning_tables:
    input:
        comparisons=for_each_comparison(f"{COMPARISON}/{{name}}.csv", FINETUNED, name=COMPARISON_TABLES),
        cka=for_each_comparison(f"{COMPARISON}/seed{{seed}}/cka.csv", FINETUNED, seed=STUDY.seeds),
        similarity=f"{TABLES}/similarity.csv",
    output:
        FINETUNING_TABLES,
    log:
        f"{LOGS}/finetuning_tables.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        tables=output_folder,
    shell:
        "{STEP} finetuning-tables {input.comparisons:q} {input.cka:q} --similarity {input.similarity:q}"
        " --tables {params.tables:q} > {log:q} 2>&1"
