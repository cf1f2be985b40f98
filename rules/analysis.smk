from mtdifficulty.workflow.plan import GROUP_TABLES, INTERVAL_TABLES, LANGUAGE_TABLES, RELATION_TABLES


rule relate_to_similarity:
    input:
        scores=paths.table("scores"),
        similarity=paths.table("similarity"),
    output:
        paths.all_tables(*RELATION_TABLES),
    log:
        paths.log("relate_to_similarity"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=3,
        systems=" ".join(study.systems),
        metrics=" ".join(study.scoring.metrics),
        beam=study.primary_beam,
        settings=study.analysis,
        tables=paths.tables,
    shell:
        "{STEP} relate-to-similarity --scores {input.scores:q} --similarity {input.similarity:q}"
        " --systems {params.systems:q} --metrics {params.metrics:q} --beam {params.beam:q}"
        " --settings {params.settings:q} --tables {params.tables:q} 2> {log:q}"


rule estimate_intervals:
    input:
        scores=paths.table("scores"),
        resamples=paths.resamples,
    output:
        paths.all_tables(*INTERVAL_TABLES),
    log:
        paths.log("estimate_intervals"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=2,
        alpha=study.analysis.alpha,
        tables=paths.tables,
    shell:
        "{STEP} estimate-intervals --scores {input.scores:q} --resamples {input.resamples:q}"
        " --alpha {params.alpha:q} --tables {params.tables:q} 2> {log:q}"


rule describe_languages:
    input:
        primary=paths.table("primary"),
        scores=paths.table("scores"),
        resamples=paths.resamples,
        similarity=paths.table("similarity"),
    output:
        paths.all_tables(*LANGUAGE_TABLES),
    log:
        paths.log("describe_languages"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        alpha=study.analysis.alpha,
        tables=paths.tables,
    shell:
        "{STEP} describe-languages --primary {input.primary:q} --scores {input.scores:q}"
        " --resamples {input.resamples:q} --similarity {input.similarity:q} --alpha {params.alpha:q}"
        " --tables {params.tables:q} 2> {log:q}"


rule compare_sentence_groups:
    input:
        primary=paths.table("primary"),
        sentences=paths.sentence_scores,
        indicators=paths.table("sentence_indicators"),
        meta=after_split(paths.split("test", "meta.csv")) if study.corpus else [],
    output:
        paths.all_tables(*GROUP_TABLES),
    log:
        paths.log("compare_sentence_groups"),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=2,
        meta=["--meta"] if study.corpus else [],
        min_sentences=study.indicators.min_sentences,
        settings=study.analysis,
        tables=paths.tables,
    shell:
        "{STEP} compare-sentence-groups --primary {input.primary:q} --sentences {input.sentences:q}"
        " --indicators {input.indicators:q} {params.meta:q} {input.meta:q} --min-sentences {params.min_sentences:q}"
        " --settings {params.settings:q} --tables {params.tables:q} 2> {log:q}"
