RELATION_TABLES = expand(
    f"{TABLES}/{{table}}.csv",
    table=[
        "primary",
        "correlations",
        "within_target",
        "leave_one_out",
        "copy_correlations",
        "variance_shares",
        "regression",
        "held_out",
    ],
)
INTERVAL_TABLES = expand(
    f"{TABLES}/{{table}}.csv", table=["intervals", "gains", "beam_gains", "extreme_sources"]
)
GROUP_TABLES = expand(
    f"{TABLES}/{{table}}.csv", table=["indicator_differences", "indicator_summary", "original_language"]
)
ANALYSIS_FILES = [*RELATION_TABLES, *INTERVAL_TABLES, *GROUP_TABLES]


rule relate_to_similarity:
    input:
        scores=f"{TABLES}/scores.csv",
        similarity=f"{TABLES}/similarity.csv",
    output:
        RELATION_TABLES,
    log:
        f"{LOGS}/relate_to_similarity.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        version=2,
        tables=subpath(output[0], parent=True),
        systems=" ".join(STUDY.systems),
        metrics=" ".join(STUDY.scoring.metrics),
        beam=STUDY.decoding.beams[0],
        settings=lambda wildcards: STUDY.analysis.model_dump_json(),
    shell:
        "{STEP} relate-to-similarity --scores {input.scores:q} --similarity {input.similarity:q}"
        " --systems {params.systems:q} --metrics {params.metrics:q} --beam {params.beam:q}"
        " --settings {params.settings:q} --tables {params.tables:q} 2> {log:q}"


rule estimate_intervals:
    input:
        scores=f"{TABLES}/scores.csv",
        resamples=f"{OUT}/scores/resamples.csv.gz",
    output:
        INTERVAL_TABLES,
    log:
        f"{LOGS}/estimate_intervals.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        version=2,
        tables=subpath(output[0], parent=True),
        alpha=STUDY.analysis.alpha,
    shell:
        "{STEP} estimate-intervals --scores {input.scores:q} --resamples {input.resamples:q}"
        " --alpha {params.alpha:q} --tables {params.tables:q} 2> {log:q}"


rule compare_sentence_groups:
    input:
        primary=f"{TABLES}/primary.csv",
        sentences=f"{OUT}/scores/sentences.csv.gz",
        indicators=f"{TABLES}/sentence_indicators.csv",
        meta=split_file("test", "meta.csv") if STUDY.corpus else [],
    output:
        GROUP_TABLES,
    log:
        f"{LOGS}/compare_sentence_groups.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(20),
    params:
        version=2,
        tables=subpath(output[0], parent=True),
        meta="--meta" if STUDY.corpus else "",
        min_sentences=STUDY.indicators.min_sentences,
        settings=lambda wildcards: STUDY.analysis.model_dump_json(),
    shell:
        "{STEP} compare-sentence-groups --primary {input.primary:q} --sentences {input.sentences:q}"
        " --indicators {input.indicators:q} {params.meta:q} {input.meta:q} --min-sentences {params.min_sentences:q}"
        " --settings {params.settings:q} --tables {params.tables:q} 2> {log:q}"
