if plan.properties:

    rule measure_treebank:
        input:
            lambda w: plan.properties.treebanks[w.language].as_input(),
        output:
            paths.treebank("{language}"),
        log:
            paths.log("measure_treebank/{language}"),
        localrule: True
        resources:
            mem_mb=growing(2000),
        params:
            version=2,
        shell:
            "{STEP} treebank {input:q} --output {output:q} > {log:q} 2>&1"

    rule measure_fertility:
        input:
            tokenizers=lambda w: sorted({model for _, model, _ in plan.properties.tokenizers(w.system)}),
            texts=after_split(lambda w: [text for _, _, text in plan.properties.tokenizers(w.system)]),
        output:
            paths.fertility("{system}"),
        log:
            paths.log("measure_fertility/{system}"),
        wildcard_constraints:
            system=one_of(plan.properties.with_tokenizers),
        localrule: True
        resources:
            mem_mb=growing(2000),
        params:
            version=1,
            languages=lambda w: options("--language", plan.properties.tokenizers(w.system)),
        shell:
            "{STEP} fertility --system {wildcards.system:q} {params.languages:q} --output {output:q} > {log:q} 2>&1"

    rule gather_properties:
        input:
            table=lambda w: [source.as_input() for source in plan.properties.table],
            treebanks=files_in(plan.properties.treebank_measures),
            fertility=plan.properties.fertility,
            texts=after_split(lambda w: files_in(plan.properties.texts)),
        output:
            tables=plan.properties.language_tables,
            warnings=paths.warnings("gather_properties"),
        log:
            paths.log("gather_properties"),
        localrule: True
        resources:
            mem_mb=growing(1500),
        params:
            version=2,
            grid=plan.predictors.grid,
            table=lambda w, input: options("--table", input.table),
            texts=options("--text", plan.properties.texts),
            treebanks=options("--treebank", plan.properties.treebank_measures),
            fertility=options("--fertility", plan.properties.fertility),
            covers=options("--cover", plan.properties.covers),
            fill=study.predictors.uriel_fill,
            settings=lambda w: plan.properties.value_settings,
            tables=paths.tables,
        shell:
            "{STEP} --warnings {output.warnings:q} gather-properties {params.grid:q} {params.table:q}"
            " {params.texts:q} {params.treebanks:q} {params.fertility:q} {params.covers:q}"
            " --uriel-fill {params.fill:q} --settings {params.settings:q} --tables {params.tables:q} > {log:q} 2>&1"

    rule relate_to_properties:
        input:
            scores=paths.table("scores"),
            primary=paths.table("primary"),
            languages=plan.properties.language_tables,
        output:
            tables=plan.properties.results,
            warnings=paths.warnings("relate_to_properties"),
        log:
            paths.log("relate_to_properties"),
        localrule: True
        resources:
            mem_mb=growing(2000),
        params:
            version=2,
            beam=["--beam", study.analysis.beam] if study.analysis.beam else [],
            settings=lambda w: study.properties.analysis_json(),
            easier=lambda w: options("--easier", study.analysis.easier),
            tables=paths.tables,
        shell:
            "{STEP} --warnings {output.warnings:q} relate-to-properties --scores {input.scores:q}"
            " --primary {input.primary:q} --languages {input.languages:q} {params.beam:q} {params.easier:q}"
            " --settings {params.settings:q} --tables {params.tables:q} 2> {log:q}"
