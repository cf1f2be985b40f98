from mtdifficulty.predictors.indicators.taggers import ENGLISH_MODEL


rule typology:
    input:
        lambda w: plan.predictors.grambank,
    output:
        similarity=paths.similarity("databases"),
        tables=plan.predictors.typology_tables,
    log:
        paths.log("typology"),
    localrule: True
    resources:
        mem_mb=growing(1500),
    params:
        version=2,
        grid=plan.predictors.grid,
        fill=study.predictors.uriel_fill,
        grambank=lambda w, input: options("--grambank", input),
        tables=paths.tables,
    shell:
        "{STEP} typology {params.grid:q} --uriel-fill {params.fill:q} {params.grambank:q}"
        " --tables {params.tables:q} --output {output.similarity:q} > {log:q} 2>&1"


# For every measure whose row in measures.py names a function.
rule measure_similarity:
    input:
        text=after_split(lambda w: plan.predictors.text(w.measure)),
        subwords=lambda w: files_in(plan.predictors.subword_models(w.measure)),
    output:
        paths.similarity("{measure}"),
    log:
        paths.log("measure_similarity/{measure}"),
    wildcard_constraints:
        measure=one_of(plan.predictors.with_functions),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        grid=plan.predictors.grid,
        text=lambda w: plan.predictors.text_options(w.measure),
        subwords=lambda w: options("--subword-model", plan.predictors.subword_models(w.measure)),
    shell:
        "{STEP} measure-similarity {wildcards.measure:q} {params.grid:q} {params.text:q} {params.subwords:q}"
        " --output {output:q} > {log:q} 2>&1"


rule word_order:
    input:
        text=after_split(paths.split("test", "{language}")),
        partners=after_split(lambda w: files_in(plan.predictors.partners(w.language))),
        learn_from=after_split(lambda w: files_in(plan.predictors.learn_from(w.language))),
    output:
        similarity=paths.word_order("{language}"),
        links=paths.word_order("{language}").with_suffix(".links.csv.gz"),
    log:
        paths.log("word_order/{language}"),
    resources:
        mem_mb=growing(1000),
        runtime=lambda w, attempt: machine.word_order_minutes(w.language, attempt),
    params:
        version=2,
        partners=lambda w: options("--partner", plan.predictors.partners(w.language)),
        learn_from=lambda w: options("--learn-from", plan.predictors.learn_from(w.language)),
        settings=study.predictors.word_order,
    shell:
        "{STEP} word-order --language {wildcards.language:q} {input.text:q} {params.partners:q}"
        " {params.learn_from:q} --settings {params.settings:q} --links {output.links:q}"
        " --output {output.similarity:q} > {log:q} 2>&1"


rule similarity:
    input:
        parts=plan.predictors.parts,
        tables=lambda w: plan.predictors.own_tables,
    output:
        similarity=paths.table("similarity"),
        warnings=paths.warnings("similarity"),
    log:
        paths.log("similarity"),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=2,
        grid=plan.predictors.grid,
        measures=" ".join(study.predictors.measures),
        tables=lambda w: options("--table", plan.predictors.own_tables),
    shell:
        "{STEP} --warnings {output.warnings:q} gather-similarity {input.parts:q} {params.grid:q}"
        " --measures={params.measures:q} {params.tables:q} --output {output.similarity:q} > {log:q} 2>&1"


rule download_spacy_model:
    output:
        directory(paths.spacy_model(ENGLISH_MODEL)),
    log:
        paths.log("download_spacy_model"),
    localrule: True
    resources:
        mem_mb=1000,
    params:
        entry=session.cache_entry,
    shell:
        "{STEP} cached {output:q} {params.entry:q} -- {STEP} download-tagger > {log:q} 2>&1"


rule tag_with_spacy:
    input:
        text=after_split(paths.split("test", "{language}")),
        model=lambda w: plan.predictors.tagger_source(w.language).as_input(),
    output:
        paths.tagged("spacy", "{language}"),
    log:
        paths.log("tag_with_spacy/{language}"),
    localrule: True
    resources:
        mem_mb=growing(1500),
    params:
        version=1,
    shell:
        "{STEP} tag {input.text:q} --language {wildcards.language:q} --model {input.model:q}"
        " --output {output:q} > {log:q} 2>&1"


rule download_trankit_model:
    output:
        paths.trankit_marker("{name}"),
    log:
        paths.log("download_trankit_model/{name}"),
    wildcard_constraints:
        name="[a-z-]+",
    localrule: True
    conda:
        "../envs/trankit.yaml"
    resources:
        mem_mb=6000,
    params:
        entry=session.cache_entry,
        script=untracked(WORKFLOW / "envs/scripts/trankit_tag.py"),
    shell:
        "{STEP} cached {output:q} {params.entry:q} -- python {params.script:q} fetch > {log:q} 2>&1"


rule tag_with_trankit:
    input:
        text=after_split(paths.split("test", "{language}")),
        model=lambda w: plan.predictors.tagger_source(w.language).as_input(),
    output:
        paths.tagged("trankit", "{language}"),
    log:
        paths.log("tag_with_trankit/{language}"),
    conda:
        "../envs/trankit.yaml"
    threads: 4
    resources:
        mem_mb=growing(8000),
        runtime=growing(120),
    params:
        version=1,
        script=untracked(WORKFLOW / "envs/scripts/trankit_tag.py"),
    shell:
        "python {params.script:q} tag --marker {input.model:q} --text {input.text:q} --output {output:q}"
        " > {log:q} 2>&1"


rule sentence_indicators:
    input:
        conllu=lambda w: [conllu for _, conllu, _ in plan.predictors.tagged],
        texts=after_split(lambda w: [text for _, _, text in plan.predictors.tagged]),
    output:
        indicators=paths.table("sentence_indicators"),
        taggers=paths.table("taggers"),
    log:
        paths.log("sentence_indicators"),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=2,
        taggers=lambda w: options("--tagger", plan.predictors.tagger_notes),
        tagged=lambda w: options("--tagged", plan.predictors.tagged),
    shell:
        "{STEP} sentence-indicators {params.taggers:q} {params.tagged:q} --tagger-table {output.taggers:q}"
        " --output {output.indicators:q} > {log:q} 2>&1"
