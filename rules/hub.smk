include: "hub_helpers.smk"


MODEL_FILES += expand(f"{HUB_OUTPUTS}/directions.csv", system=HUB_SYSTEMS)


rule check_hub_languages:
    input:
        hub_model_files,
        after_the_split,
    output:
        f"{HUB_OUTPUTS}/directions.csv",
    log:
        f"{LOGS}/check_hub_languages/{{system}}.log",
    wildcard_constraints:
        system=one_of(HUB_SYSTEMS),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        models=checked_models,
        content=hub_model_content,
        settings=hub_settings,
    shell:
        "{STEP} check-hub-languages {params.models:q} --settings {params.settings:q} --output {output:q}"
        " > {log:q} 2>&1"


rule convert_hub_model:
    input:
        lambda wildcards: source_files(CONVERSIONS[wildcards.name]),
    output:
        directory(f"{CONVERTED}/{{name}}"),
    log:
        f"{LOGS}/convert_hub_model/{{name}}.log",
    wildcard_constraints:
        name=one_of(CONVERSIONS),
    threads: 2
    resources:
        mem_mb=conversion_memory,
        runtime=growing(30),
    params:
        model=lambda wildcards: CONVERSIONS[wildcards.name],
        content=lambda wildcards: source_content(CONVERSIONS[wildcards.name]),
        entry=cache_entry,
    shell:
        "{STEP} cached {output:q} {params.entry:q} --made-from {params.model:q} --"
        " {STEP} convert-hub-model {params.model:q} --threads {threads} > {log:q} 2>&1"


rule translate_hub:
    input:
        hub_model_files,
        hub_conversions,
        # Not ancient(): Snakemake overlooks changed params below an ancient input whose job reruns.
        checked=f"{HUB_OUTPUTS}/directions.csv",
        text=split_file("test", "{source}"),
    output:
        [hub_output(beam, "{source}") for beam in sorted(STUDY.decoding.beams)],
    log:
        f"{LOGS}/translate_hub/{{system}}/{{source}}.log",
    wildcard_constraints:
        system=one_of(HUB_SYSTEMS),
    threads: workflow.cores if LOCAL_GPU else 8  # a card has room for one such model
    resources:
        gpu=GPUS,
        mem_mb=decoding_memory,
        runtime=decoding_minutes,
        batch_tokens=lambda wildcards: STUDY.systems[wildcards.system].batch_tokens or 0,
    params:
        version=HUB_VERSION,
        models=decoding_models,
        beams=beam_outputs,
        content=hub_model_content,
        settings=hub_settings,
        resume=lambda wildcards: f"{HUB_OUTPUTS}/.resume".format(**wildcards),
    shell:
        "{STEP} translate-hub {input.text:q} --source {wildcards.source:q} {params.models:q} {params.beams:q}"
        " --settings {params.settings:q} --batch-tokens {resources.batch_tokens:q} --version {params.version:q}"
        " --resume {params.resume:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule lay_out_translations:
    input:
        decoded_sources,
    output:
        [directory(f"{OUT}/translations/{{system}}/beam{{beam}}/{code}") for code in STUDY.target_languages],
    log:
        f"{LOGS}/lay_out_translations/{{system}}/beam{{beam}}.log",
    wildcard_constraints:
        system=one_of(HUB_SYSTEMS),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        targets=" ".join(sorted(STUDY.target_languages)),
        folder=output_folder,
    shell:
        "{STEP} lay-out-translations {input:q} --targets {params.targets:q} --output {params.folder:q}"
        " > {log:q} 2>&1"
