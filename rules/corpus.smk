if plan.corpus.aligned:

    rule align_costep:
        input:
            lambda w: plan.corpus.sources[0].as_input(),
        output:
            directory(paths.aligned),
        log:
            paths.log("align_costep"),
        threads: 4
        resources:
            mem_mb=growing(4000),
            runtime=growing(60),
        params:
            version=1,
            sha256=study.corpus.sha256 or "",
            languages=" ".join(study.corpus.row_languages(study.languages)),
            originals=" ".join(study.corpus.original_languages(study.languages)),
            aligner=study.preparation.aligner,
        shell:
            "{STEP} align-costep {input:q} --languages {params.languages:q} --originals {params.originals:q}"
            " --aligner {params.aligner:q} --sha256={params.sha256:q} --threads {threads} --output {output:q}"
            " > {log:q} 2>&1"


if study.corpus:

    checkpoint split_corpus:
        input:
            source=lambda w: plan.corpus.sources[0].as_input(),
            aligned=plan.corpus.aligned,
        output:
            plan.corpus.files,
        log:
            paths.log("split_corpus"),
        localrule: True
        resources:
            mem_mb=growing(2000),
        params:
            version=1,
            languages=sorted(study.languages),
            settings=study.corpus,
            seed=study.preparation.seed,
            trains=bool(plan.scratch.systems),
            aligned=options("--aligned", plan.corpus.aligned),
            folder=paths.corpus,
        shell:
            "{STEP} split-corpus {input.source:q} {params.languages:q} --settings {params.settings:q}"
            " --seed {params.seed:q} --trains {params.trains:q} {params.aligned:q} --output {params.folder:q}"
            " > {log:q} 2>&1"


# Apart from the split, so that a new check never prepares a corpus again, or trains its models.
rule check_splits:
    input:
        plan.corpus_files,
    output:
        paths.warnings("check_splits"),
    log:
        paths.log("check_splits"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        corpus=["--corpus", paths.corpus] if study.corpus else [],
        pairs=options("--pair", plan.finetuning.own_corpora),
    shell:
        "{STEP} --warnings {output:q} check-splits {params.corpus:q} {params.pairs:q} > {log:q} 2>&1"
