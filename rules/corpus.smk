CORPUS_FILES = []

if STUDY.corpus is not None:
    CORPUS_SOURCE = fetched(STUDY.corpus.source, STUDY.corpus.sha256)
    CORPUS_FILES = [
        f"{OUT}/corpus/{split}.{ending}"
        for split in ["train", "valid", "test"]
        for ending in [*sorted(STUDY.languages), "meta.csv"]
    ]
    CORPUS_FILES += [
        f"{OUT}/corpus/{name}" for name in ["steps.csv", "summary.csv", "findings.csv", "provenance.json"]
    ]
    ALIGNED_COSTEP = [f"{OUT}/aligned"] if STUDY.corpus.format == "costep" else []

    if ALIGNED_COSTEP:

        rule align_costep:
            input:
                lambda wildcards: source_files(CORPUS_SOURCE),
            output:
                directory(ALIGNED_COSTEP[0]),
            log:
                f"{LOGS}/align_costep.log",
            threads: 4
            resources:
                mem_mb=growing(4000),
                runtime=growing(60),
            params:
                version=1,
                source=lambda wildcards: CORPUS_SOURCE,
                content=lambda wildcards: source_content(CORPUS_SOURCE),
                sha256=STUDY.corpus.sha256 or "",
                languages=" ".join(STUDY.corpus.row_languages(STUDY.languages)),
                originals=" ".join(STUDY.corpus.original_languages(STUDY.languages)),
                aligner=STUDY.preparation.aligner,
            shell:
                "{STEP} align-costep --languages {params.languages:q} --originals {params.originals:q}"
                " --aligner {params.aligner:q} --sha256={params.sha256:q} --threads {threads} --output {output:q}"
                " -- {params.source:q} > {log:q} 2>&1"

    checkpoint split_corpus:
        input:
            source=lambda wildcards: source_files(CORPUS_SOURCE),
            aligned=ALIGNED_COSTEP,
        output:
            CORPUS_FILES,
        log:
            f"{LOGS}/split_corpus.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(20),
        params:
            version=1,
            source=lambda wildcards: CORPUS_SOURCE,
            content=lambda wildcards: source_content(CORPUS_SOURCE),
            aligned=lambda wildcards, input: repeated("--aligned", input.aligned),
            languages=sorted(STUDY.languages),
            corpus=lambda wildcards: STUDY.corpus.model_dump_json(),
            seed=f"--seed={STUDY.preparation.seed}",
            trains=bool(of_kind("scratch")),
            folder=lambda wildcards, output: str(Path(output[0]).parent),
        shell:
            "{STEP} split-corpus --corpus {params.corpus:q} {params.seed:q} --trains {params.trains:q}"
            " {params.aligned:q} --output {params.folder:q} -- {params.source:q} {params.languages:q} > {log:q} 2>&1"


# Apart from the split, so that a new check never prepares a corpus again, or trains its models.
rule check_splits:
    input:
        corpus=CORPUS_FILES,
        pairs=lambda wildcards: PAIR_CORPORA,
    output:
        warnings=f"{WARNINGS}/check_splits.csv",
    log:
        f"{LOGS}/check_splits.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        corpus=lambda wildcards, input: repeated("--corpus", {Path(path).parent for path in input.corpus}),
        pairs=lambda wildcards, input: repeated("--pair-corpus", input.pairs),
    shell:
        "{STEP} --warnings {output.warnings:q} check-splits {params.corpus:q} {params.pairs:q} > {log:q} 2>&1"


if STUDY.corpus is not None or of_kind("finetuned"):
    WARNING_PARTS.append(rules.check_splits.output.warnings)
