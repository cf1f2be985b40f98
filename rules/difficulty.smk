include: "difficulty_helpers.smk"


SCORE_FILES = [f"{TABLES}/scores.csv", f"{SCORES}/sentences.csv.gz", f"{SCORES}/resamples.csv.gz"]

WARNING_PARTS += [
    *expand(f"{WARNINGS}/import_translations/{{system}}.csv", system=GIVEN_RUNS),
    *expand(f"{WARNINGS}/import_scores/{{system}}.csv", system=of_kind("scores")),
    f"{WARNINGS}/score_tables.csv",
]


wildcard_constraints:
    run=one_of(RUNS),


rule import_translations:
    input:
        imported_translations,
        all_test_sets,
        rows_left_out,
    output:
        [directory(translation_folder("{system}", target)) for target in STUDY.target_languages],
        warnings=f"{WARNINGS}/import_translations/{{system}}.csv",
    log:
        f"{LOGS}/import_translations/{{system}}.log",
    wildcard_constraints:
        system=one_of(GIVEN_RUNS),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
    params:
        version=2,
        directions=DIRECTIONS,
        corpus=corpus_folder,
        given=imported_folder_option,
        content=imported_content,
        folder=output_folder,
    shell:
        "{STEP} --warnings {output.warnings:q} import-translations {params.given:q}"
        " --directions {params.directions:q} --corpus {params.corpus:q} --output {params.folder:q} > {log:q} 2>&1"


rule import_scores:
    input:
        lambda wildcards: source_files(imported_source(wildcards)),
    output:
        scores=f"{SCORES}/{{system}}/imported.csv",
        warnings=f"{WARNINGS}/import_scores/{{system}}.csv",
    log:
        f"{LOGS}/import_scores/{{system}}.log",
    wildcard_constraints:
        system=one_of(of_kind("scores")),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
    params:
        version=2,
        directions=DIRECTIONS,
        content=imported_content,
    shell:
        "{STEP} --warnings {output.warnings:q} import-scores --system {wildcards.system:q}"
        " --directions {params.directions:q} --output {output.scores:q} -- {input:q} > {log:q} 2>&1"


rule score_surface:
    input:
        test_sets_into,
        translations=translation_folder("{run}", "{target}"),
    output:
        directory(f"{SCORES}/{{run}}/surface/{{target}}"),
    log:
        f"{LOGS}/score_surface/{{run}}/{{target}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
    params:
        version=4,
        sources=sources_into,
        corpus=corpus_folder,
        resamples=STUDY.scoring.resamples,
    shell:
        "{STEP} score-surface {params.sources:q} --target {wildcards.target:q} --translations {input.translations:q}"
        " --corpus {params.corpus:q} --resamples {params.resamples:q} --output {output:q} > {log:q} 2>&1"


rule score_whole_run:
    input:
        all_test_sets,
        run_translations,
    output:
        directory(f"{SCORES}/{{run}}/all_surface"),
    log:
        f"{LOGS}/score_whole_run/{{run}}.log",
    threads: 8 if len(STUDY.directions) > 56 else 1
    resources:
        mem_mb=growing(4000),
        runtime=run_minutes(15),
    params:
        version=3,
        directions=run_directions,
        translations=run_folder,
        corpus=corpus_folder,
        resamples=STUDY.scoring.resamples,
    shell:
        "{STEP} score-whole-run --directions {params.directions:q} --translations {params.translations:q}"
        " --corpus {params.corpus:q} --resamples {params.resamples:q} --processes {threads}"
        " --output {output:q} > {log:q} 2>&1"


rule bertscore:
    input:
        all_test_sets,
        run_translations,
        lambda wildcards: source_files(BERTSCORE_MODEL),
    output:
        directory(f"{SCORES}/{{run}}/bertscore"),
    log:
        f"{LOGS}/bertscore/{{run}}.log",
    threads: 8
    resources:
        gpu=GPUS,
        mem_mb=growing(6000),
        runtime=run_minutes(60),
    params:
        version=3,
        directions=run_directions,
        model=lambda wildcards: BERTSCORE_MODEL,
        content=lambda wildcards: source_content(BERTSCORE_MODEL),
        settings=lambda wildcards: STUDY.scoring.bertscore.model_dump_json(),
        corpus=corpus_folder,
        resamples=STUDY.scoring.resamples,
        translations=run_folder,
        precision=STUDY.precision,
    shell:
        "{STEP} bertscore --directions {params.directions:q} --translations {params.translations:q}"
        " --corpus {params.corpus:q} --model {params.model:q} --settings {params.settings:q}"
        " --resamples {params.resamples:q} --precision {params.precision:q} --output {output:q}"
        " {HARDWARE} {threads} > {log:q} 2>&1"


rule download_comet_model:
    input:
        lambda wildcards: source_files(*COMET_FOLDERS),
    output:
        directory(COMET_MODEL),
    log:
        f"{LOGS}/download_comet_model.log",
    localrule: True
    conda:
        "../envs/comet.yaml"
    threads: 1
    resources:
        mem_mb=2000,
    params:
        script=untracked(COMET_SCRIPT),
        content=lambda wildcards: source_content(*COMET_FOLDERS),
        model=lambda wildcards: COMET_SOURCE,
        entry=cache_entry,
        folder=lambda wildcards: repeated("--made-from", COMET_FOLDERS),
    shell:
        "{STEP} cached {output:q} {params.entry:q} {params.folder:q} --"
        " python {params.script:q} fetch --model={params.model:q} > {log:q} 2>&1"


rule comet:
    input:
        all_test_sets,
        run_translations,
        model=COMET_MODEL,
    output:
        f"{SCORES}/{{run}}/comet.json",
    log:
        f"{LOGS}/comet/{{run}}.log",
    conda:
        "../envs/comet.yaml"
    threads: 8
    resources:
        gpu=GPUS,
        mem_mb=growing(12000),
        runtime=run_minutes(120),
    params:
        version=1,
        directions=run_directions,
        translations=run_folder,
        corpus=corpus_folder,
        script=untracked(COMET_SCRIPT),
        content=lambda wildcards: source_content(*COMET_FOLDERS),
        resume=lambda wildcards: f"{SCORES}/.comet-resume",
    shell:
        "python {params.script:q} score --model {input.model:q} --directions {params.directions:q}"
        " --translations {params.translations:q} --corpus {params.corpus:q} --resume {params.resume:q}"
        " --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule comet_means:
    input:
        all_test_sets,
        run_translations,
        scored=f"{SCORES}/{{run}}/comet.json",
        model=COMET_MODEL,
    output:
        directory(f"{SCORES}/{{run}}/comet"),
    log:
        f"{LOGS}/comet_means/{{run}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
    params:
        version=3,
        directions=run_directions,
        translations=run_folder,
        corpus=corpus_folder,
        resamples=STUDY.scoring.resamples,
    shell:
        "{STEP} comet-means {input.scored:q} --directions {params.directions:q} --model {input.model:q}"
        " --translations {params.translations:q} --corpus {params.corpus:q} --resamples {params.resamples:q}"
        " --output {output:q} > {log:q} 2>&1"


rule xmi:
    input:
        f"{MODELS}/language-model/{{target}}/model.safetensors",
        models_into,
        subwords_into,
        test_sets_into,
    output:
        directory(f"{SCORES}/{{system}}/seed{{seed}}/xmi/{{target}}"),
    log:
        f"{LOGS}/xmi/{{system}}/seed{{seed}}/{{target}}.log",
    wildcard_constraints:
        system=one_of(TRAINED_SYSTEMS),
    threads: model_threads
    resources:
        gpu=GPUS,
        mem_mb=model_memory,
        runtime=growing(20),
    params:
        version=2,
        sources=sources_into,
        folders=model_folders,
        resamples=STUDY.scoring.resamples,
    shell:
        "{STEP} xmi {params.sources:q} --target {wildcards.target:q} --folders {params.folders:q} --output {output:q}"
        " --resamples {params.resamples:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule score_tables:
    input:
        compared_corpora,
        parts=score_parts(),
        epochs=f"{TABLES}/epochs.csv",
    output:
        tables=SCORE_FILES,
        warnings=f"{WARNINGS}/score_tables.csv",
    log:
        f"{LOGS}/score_tables.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
    params:
        version=2,
        root=lambda wildcards: SCORES,
        corpora=corpus_options,
        settings=lambda wildcards: STUDY.scoring.model_dump_json(),
    shell:
        "{STEP} --warnings {output.warnings:q} score-tables {input.parts:q} --root {params.root:q}"
        " {params.corpora:q} --epochs {input.epochs:q} --settings {params.settings:q} --output {output.tables:q}"
        " > {log:q} 2>&1"
