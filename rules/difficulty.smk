# Each scorer has one rule, with one job per run, whichever kind of system the run is of.


rule import_translations:
    input:
        folder=lambda w: plan.scoring.imported(w.system),
        test_set=after_split(lambda w: plan.scoring.runs[w.system].test_set, paths.corpus / "provenance.json"),
    output:
        [directory(paths.translations("{system}") / code) for code in study.target_languages],
        warnings=paths.warnings("import_translations/{system}"),
    log:
        paths.log("import_translations/{system}"),
    wildcard_constraints:
        system=one_of(plan.scoring.not_decoded),
    localrule: True
    resources:
        mem_mb=growing(500),
    params:
        version=2,
        directions=format_directions(study.directions),
        corpus=paths.corpus,
        given=lambda w, input: options("--folder", input.folder),
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} --warnings {output.warnings:q} import-translations {params.given:q}"
        " --directions {params.directions:q} --corpus {params.corpus:q} --output {params.folder:q} > {log:q} 2>&1"


rule import_scores:
    input:
        lambda w: plan.scoring.imported(w.system),
    output:
        scores=paths.imported_scores("{system}"),
        warnings=paths.warnings("import_scores/{system}"),
    log:
        paths.log("import_scores/{system}"),
    wildcard_constraints:
        system=one_of(plan.scoring.score_tables),
    localrule: True
    resources:
        mem_mb=growing(500),
    params:
        version=2,
        directions=format_directions(study.directions),
    shell:
        "{STEP} --warnings {output.warnings:q} import-scores {input:q} --system {wildcards.system:q}"
        " --directions {params.directions:q} --output {output.scores:q} > {log:q} 2>&1"


rule score_surface:
    input:
        translations=lambda w: plan.scoring.runs[w.run].translations,
        test_set=after_split(lambda w: plan.scoring.runs[w.run].test_set),
    output:
        directory(paths.scored("{run}", "surface")),
    log:
        paths.log("score_surface/{run}"),
    threads: lambda w: machine.scoring_threads(w.run)
    resources:
        mem_mb=growing(4000),
        runtime=lambda w, attempt: machine.scoring_minutes(15, w.run, attempt),
    params:
        version=5,
        run=lambda w: plan.scoring.runs[w.run].options,
        functions=plan.scoring.functions,
        resamples=study.scoring.resamples,
    shell:
        "{STEP} score-surface {params.run:q} --functions {params.functions:q} --resamples {params.resamples:q}"
        " --output {output:q} --threads {threads} > {log:q} 2>&1"


rule bertscore:
    input:
        translations=lambda w: plan.scoring.runs[w.run].translations,
        test_set=after_split(lambda w: plan.scoring.runs[w.run].test_set),
        model=lambda w: plan.scoring.bertscore_model.as_input(),
    output:
        directory(paths.scored("{run}", "bertscore")),
    log:
        paths.log("bertscore/{run}"),
    threads: 8
    resources:
        gpu=machine.gpus,
        mem_mb=growing(6000),
        runtime=lambda w, attempt: machine.scoring_minutes(60, w.run, attempt),
    params:
        version=3,
        run=lambda w: plan.scoring.runs[w.run].options,
        settings=study.scoring.bertscore,
        resamples=study.scoring.resamples,
        precision=study.precision,
    shell:
        "{STEP} bertscore {params.run:q} --model {input.model:q} --settings {params.settings:q}"
        " --resamples {params.resamples:q} --precision {params.precision:q} --output {output:q}"
        " {HARDWARE} {threads} > {log:q} 2>&1"


rule download_comet_model:
    input:
        lambda w: plan.scoring.comet_folder,
    output:
        directory(plan.scoring.comet_model.path),
    log:
        paths.log("download_comet_model"),
    localrule: True
    conda:
        "../envs/comet.yaml"
    resources:
        mem_mb=2000,
    params:
        script=untracked(WORKFLOW / "envs/scripts/comet_score.py"),
        model=plan.scoring.comet_source.path,
        entry=session.cache_entry,
        folder=lambda w, input: options("--made-from", input),
    shell:
        "{STEP} cached {output:q} {params.entry:q} {params.folder:q} --"
        " python {params.script:q} fetch --model={params.model:q} > {log:q} 2>&1"


rule comet:
    input:
        translations=lambda w: plan.scoring.runs[w.run].translations,
        test_set=after_split(lambda w: plan.scoring.runs[w.run].test_set),
        model=plan.scoring.comet_model.path,
        own_model=lambda w: plan.scoring.comet_folder,  # the link alone may be gone, with the cache
    output:
        paths.scored("{run}", "comet.json"),
    log:
        paths.log("comet/{run}"),
    conda:
        "../envs/comet.yaml"
    threads: 8
    resources:
        gpu=machine.gpus,
        mem_mb=growing(12000),
        runtime=lambda w, attempt: machine.scoring_minutes(120, w.run, attempt),
    params:
        version=1,
        run=lambda w: plan.scoring.runs[w.run].options,
        script=untracked(WORKFLOW / "envs/scripts/comet_score.py"),
        resume=paths.scores / ".comet-resume",
    shell:
        "python {params.script:q} score {params.run:q} --model {input.model:q} --resume {params.resume:q}"
        " --output {output:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule comet_means:
    input:
        scored=paths.scored("{run}", "comet.json"),
        translations=lambda w: plan.scoring.runs[w.run].translations,
        test_set=after_split(lambda w: plan.scoring.runs[w.run].test_set),
        model=plan.scoring.comet_model.path,
    output:
        directory(paths.scored("{run}", "comet")),
    log:
        paths.log("comet_means/{run}"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=3,
        run=lambda w: plan.scoring.runs[w.run].options,
        resamples=study.scoring.resamples,
    shell:
        "{STEP} comet-means {input.scored:q} {params.run:q} --model {input.model:q}"
        " --resamples {params.resamples:q} --output {output:q} > {log:q} 2>&1"


# It scores models and not translations, so it has no beam and no run.
rule xmi:
    input:
        language_model=paths.language_model("{system}", "{seed}", "{target}") / WEIGHTS,
        weights=lambda w: plan.scratch.weights_into(w.system, w.seed, w.target),
        subwords=lambda w: plan.scratch.subwords_into(w.target),
        test_sets=after_split(lambda w: plan.scratch.test_sets_into(w.target)),
    output:
        directory(paths.xmi("{system}", "{seed}", "{target}")),
    log:
        paths.log("xmi/{system}/seed{seed}/{target}"),
    wildcard_constraints:
        system=one_of(plan.scratch.systems),
    threads: lambda w: machine.model_threads(w.system)
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.model_memory(w.system, attempt),
        runtime=growing(20),
    params:
        version=2,
        sources=lambda w: options("--source", plan.scratch.into(w.system, w.seed, w.target)),
        target=lambda w: options("--target", [plan.scratch.language_model(w.system, w.seed, w.target)]),
        resamples=study.scoring.resamples,
    shell:
        "{STEP} xmi {params.sources:q} {params.target:q} --resamples {params.resamples:q} --output {output:q}"
        " {HARDWARE} {threads} > {log:q} 2>&1"


rule score_tables:
    input:
        parts=files_in(plan.scoring.parts),
        imported=files_in(plan.scoring.score_tables),
        epochs=paths.table("epochs"),
        own_corpora=files_in(plan.scoring.own_corpora),
        test_set=after_split(lambda w: plan.scoring.compared_test_set),
    output:
        tables=plan.scoring.files,
        warnings=paths.warnings("score_tables"),
    log:
        paths.log("score_tables"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=2,
        parts=options("--part", plan.scoring.parts),
        imported=options("--imported", plan.scoring.score_tables.values()),
        corpus=["--corpus", paths.corpus] if study.corpus else [],
        own_corpora=options("--own-corpora", plan.scoring.own_corpora),
        settings=study.scoring,
    shell:
        "{STEP} --warnings {output.warnings:q} score-tables {params.parts:q} {params.imported:q}"
        " {params.corpus:q} {params.own_corpora:q} --epochs {input.epochs:q} --settings {params.settings:q}"
        " --output {output.tables:q} > {log:q} 2>&1"
