include: "predictors_helpers.smk"


PREDICTOR_FILES = expand(
    f"{TABLES}/{{name}}.csv",
    name=["similarity", "coverage", "diversity", "grambank_pca", "sentence_indicators", "taggers"],
)
WARNING_PARTS.append(f"{WARNINGS}/similarity.csv")


rule typology:
    input:
        grambank=lambda wildcards: source_files(*GRAMBANK_FILES),
    output:
        similarity=f"{OUT}/predictors/databases.csv",
        coverage=f"{TABLES}/coverage.csv",
        diversity=f"{TABLES}/diversity.csv",
        pca=f"{TABLES}/grambank_pca.csv",
    log:
        f"{LOGS}/typology.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    params:
        version=2,
        directions=DIRECTION_OPTIONS,
        content=lambda wildcards: source_content(*GRAMBANK_FILES),
        fill=PREDICTORS.uriel_fill,
        grambank=lambda wildcards, input: repeated("--grambank", input.grambank),
    shell:
        "{STEP} typology {params.directions:q} --uriel-fill {params.fill:q} {params.grambank:q}"
        " --coverage {output.coverage:q} --diversity {output.diversity:q} --pca {output.pca:q}"
        " --output {output.similarity:q} > {log:q} 2>&1"


rule subword_overlap:
    input:
        models=paired_subwords,
        texts=test_files(PAIRED_LANGUAGES),
    output:
        f"{OUT}/predictors/subword_overlap.csv",
    log:
        f"{LOGS}/subword_overlap.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        version=1,
        languages=lambda wildcards: with_test_files("--language", PAIRED_LANGUAGES, PAIRED_SUBWORDS)
        + LEARNT_SUBWORDS,
    shell:
        "{STEP} subword-overlap {params.languages:q} --output {output:q} > {log:q} 2>&1"


rule word_order:
    input:
        text=split_file("test", "{language}"),
        partners=partner_files,
        learn_from=files_to_learn_from,
    output:
        similarity=f"{OUT}/predictors/word_order/{{language}}.csv",
        links=f"{OUT}/predictors/word_order/{{language}}.links.csv.gz",
    log:
        f"{LOGS}/word_order/{{language}}.log",
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=word_order_minutes,
    params:
        version=2,
        learn_from=learn_from_options,
        settings=lambda wildcards: PREDICTORS.word_order.model_dump_json(),
        partners=lambda wildcards: with_test_files("--partner", WORD_ORDER_PARTNERS[wildcards.language]),
    shell:
        "{STEP} word-order --language {wildcards.language:q} {input.text:q} {params.partners:q}"
        " {params.learn_from:q} --settings {params.settings:q} --links {output.links:q}"
        " --output {output.similarity:q} > {log:q} 2>&1"


rule similarity:
    input:
        parts=SIMILARITY_PARTS,
        tables=lambda wildcards: source_files(*OWN_TABLES),
    output:
        similarity=f"{TABLES}/similarity.csv",
        warnings=f"{WARNINGS}/similarity.csv",
    log:
        f"{LOGS}/similarity.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        version=2,
        directions=DIRECTION_OPTIONS,
        content=lambda wildcards: source_content(*OWN_TABLES),
        measures=repeated("--measure", PREDICTORS.measures),
        tables=lambda wildcards: repeated("--table", OWN_TABLES),
    shell:
        "{STEP} --warnings {output.warnings:q} gather-similarity {input.parts:q} {params.directions:q}"
        " {params.measures:q} {params.tables:q} --output {output.similarity:q} > {log:q} 2>&1"


rule download_spacy_model:
    output:
        directory(f"{LINKS}/taggers/{ENGLISH_MODEL}"),
    log:
        f"{LOGS}/download_spacy_model.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
    params:
        entry=cache_entry,
    shell:
        "{STEP} cached {output:q} {params.entry:q} -- {STEP} download-tagger > {log:q} 2>&1"


rule tag_with_spacy:
    input:
        text=split_file("test", "{language}"),
        model=lambda wildcards: source_files(SPACY_MODELS[wildcards.language]),
    output:
        f"{OUT}/predictors/spacy/{{language}}.conllu",
    log:
        f"{LOGS}/tag_with_spacy/{{language}}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(20),
    params:
        version=1,
        model=lambda wildcards: SPACY_MODELS[wildcards.language],
        content=lambda wildcards: source_content(SPACY_MODELS[wildcards.language]),
    shell:
        "{STEP} tag {input.text:q} --language {wildcards.language:q} --model {params.model:q}"
        " --output {output:q} > {log:q} 2>&1"


rule download_trankit_model:
    output:
        f"{LINKS}/taggers/trankit/{{name}}.ready",
    log:
        f"{LOGS}/download_trankit_model/{{name}}.log",
    wildcard_constraints:
        name="[a-z-]+",
    localrule: True
    conda:
        "../envs/trankit.yaml"
    threads: 1
    resources:
        mem_mb=6000,
    params:
        entry=cache_entry,
        script=untracked(TRANKIT_SCRIPT),
    shell:
        "{STEP} cached {output:q} {params.entry:q} -- python {params.script:q} fetch > {log:q} 2>&1"


rule tag_with_trankit:
    input:
        text=split_file("test", "{language}"),
        model=lambda wildcards: TRANKIT_MODELS[wildcards.language],
    output:
        f"{OUT}/predictors/trankit/{{language}}.conllu",
    log:
        f"{LOGS}/tag_with_trankit/{{language}}.log",
    conda:
        "../envs/trankit.yaml"
    threads: 4
    resources:
        mem_mb=growing(8000),
        runtime=growing(120),
    params:
        version=1,
        script=untracked(TRANKIT_SCRIPT),
    shell:
        "python {params.script:q} tag --marker {input.model:q} --text {input.text:q} --output {output:q}"
        " > {log:q} 2>&1"


rule sentence_indicators:
    input:
        own=lambda wildcards: source_files(*OWN_TAGS),
        conllu=[path for path in TAGGED.values() if path not in OWN_TAGS],
        texts=test_files(TAGGED),
    output:
        indicators=f"{TABLES}/sentence_indicators.csv",
        taggers=f"{TABLES}/taggers.csv",
    log:
        f"{LOGS}/sentence_indicators.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        version=2,
        content=lambda wildcards: source_content(*OWN_TAGS),
        taggers=lambda wildcards: [
            word for code, tagger in TAGGERS.items() for word in ("--tagger", code, tagger.kind, tagger.note)
        ],
        tagged=lambda wildcards: with_test_files("--tagged", TAGGED, TAGGED.values()),
    shell:
        "{STEP} sentence-indicators {params.taggers:q} {params.tagged:q} --taggers {output.taggers:q}"
        " --output {output.indicators:q} > {log:q} 2>&1"
