if STUDY.properties is not None:

    include: "properties_helpers.smk"

    LANGUAGE_TABLES = expand(f"{TABLES}/{{table}}.csv", table=["properties", "genealogy"])
    PROPERTY_RESULTS = [
        f"{TABLES}/best_beams.csv",
        *expand(
            f"{TABLES}/property_{{table}}.csv",
            table=["outcomes", "correlations", "regressions", "coverage"],
        ),
    ]
    PREDICTOR_FILES.extend(LANGUAGE_TABLES)
    REPORT_TABLES.extend(LANGUAGE_TABLES)
    ANALYSIS_FILES.extend(PROPERTY_RESULTS)
    WARNING_PARTS.extend([f"{WARNINGS}/gather_properties.csv", f"{WARNINGS}/relate_to_properties.csv"])

    rule measure_treebank:
        input:
            lambda wildcards: source_files(TREEBANKS[wildcards.language]),
        output:
            f"{OUT}/predictors/treebanks/{{language}}.csv",
        log:
            f"{LOGS}/measure_treebank/{{language}}.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(20),
        params:
            version=2,
            content=lambda wildcards: source_content(TREEBANKS[wildcards.language]),
            treebank=lambda wildcards: TREEBANKS[wildcards.language],
        shell:
            "{STEP} treebank --output {output:q} -- {params.treebank:q} > {log:q} 2>&1"

    rule measure_fertility:
        input:
            tokenizer_files,
            lambda wildcards: test_files(TOKENIZERS[wildcards.system])(wildcards),
        output:
            f"{OUT}/predictors/fertility/{{system}}.csv",
        log:
            f"{LOGS}/measure_fertility/{{system}}.log",
        wildcard_constraints:
            system=one_of(TOKENIZERS),
        localrule: True
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(20),
        params:
            version=1,
            languages=fertility_options,
            content=tokenizer_content,
        shell:
            "{STEP} fertility --system {wildcards.system:q} {params.languages:q} --output {output:q} > {log:q} 2>&1"

    rule gather_properties:
        input:
            lambda wildcards: source_files(*PROPERTY_TABLE),
            TREEBANK_MEASURES,
            fertility_files(),
            test_files(TEXT_TARGETS),
        output:
            LANGUAGE_TABLES,
            warnings=f"{WARNINGS}/gather_properties.csv",
        log:
            f"{LOGS}/gather_properties.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=growing(1500),
            runtime=growing(10),
        params:
            version=2,
            tables=subpath(output[0], parent=True),
            content=lambda wildcards: source_content(*PROPERTY_TABLE),
            options=property_options,
            fill=PREDICTORS.uriel_fill,
            settings=lambda wildcards: PROPERTIES.model_dump_json(
                include={"source", "sha256", "prefer", "window", "terms"}
            ),
        shell:
            "{STEP} --warnings {output.warnings:q} gather-properties {params.options:q}"
            " --uriel-fill {params.fill:q}"
            " --settings {params.settings:q} --tables {params.tables:q} > {log:q} 2>&1"

    rule relate_to_properties:
        input:
            scores=f"{TABLES}/scores.csv",
            primary=f"{TABLES}/primary.csv",
            properties=f"{TABLES}/properties.csv",
            genealogy=f"{TABLES}/genealogy.csv",
        output:
            PROPERTY_RESULTS,
            warnings=f"{WARNINGS}/relate_to_properties.csv",
        log:
            f"{LOGS}/relate_to_properties.log",
        localrule: True
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(20),
        params:
            version=2,
            tables=subpath(output[0], parent=True),
            beam=f"--beam={STUDY.analysis.beam}" if STUDY.analysis.beam else "",
            settings=lambda wildcards: PROPERTIES.analysis_json(),
            easier=lambda wildcards: json.dumps(STUDY.analysis.easier),
        shell:
            "{STEP} --warnings {output.warnings:q} relate-to-properties"
            " --scores {input.scores:q} --primary {input.primary:q}"
            " --properties {input.properties:q} --genealogy {input.genealogy:q} {params.beam:q}"
            " --settings {params.settings:q} --easier {params.easier:q} --tables {params.tables:q}"
            " 2> {log:q}"
