from mtdifficulty.workflow.plan.hub import HUB_VERSION


rule check_hub_languages:
    input:
        lambda w: plan.hub.folders(w.system),
        lambda w: after_split.wait(),  # only an unusual script in a test set changes the result
    output:
        plan.hub.direction_table("{system}"),
    log:
        paths.log("check_hub_languages/{system}"),
    wildcard_constraints:
        system=one_of(plan.hub.systems),
    localrule: True
    resources:
        mem_mb=growing(2000),
    params:
        version=1,
        models=lambda w: options("--model", plan.hub.to_check(w.system)),
        scripts=lambda w: options("--script", plan.hub.scripts(w.system)),
        settings=lambda w: plan.hub.settings(w.system),
    shell:
        "{STEP} check-hub-languages {params.models:q} {params.scripts:q} --settings {params.settings:q}"
        " --output {output:q} > {log:q} 2>&1"


rule convert_hub_model:
    input:
        lambda w: plan.hub.by_cache_name[w.name].as_input(),
    output:
        directory(plan.hub.converted("{name}")),
    log:
        paths.log("convert_hub_model/{name}"),
    wildcard_constraints:
        name=one_of(plan.hub.by_cache_name),
    threads: 2
    resources:
        mem_mb=lambda w, attempt: machine.conversion_memory(w.name, attempt),
        runtime=growing(30),
    params:
        entry=session.cache_entry,
    shell:
        "{STEP} cached {output:q} {params.entry:q} --made-from {input:q} --"
        " {STEP} convert-hub-model {input:q} --threads {threads} > {log:q} 2>&1"


rule translate_hub:
    input:
        models=lambda w: plan.hub.folders(w.system, w.source),
        conversions=lambda w: plan.hub.conversions(w.system, w.source),
        # Not ancient(): Snakemake overlooks changed params below an ancient input whose job reruns.
        checked=plan.hub.direction_table("{system}"),
        text=after_split(paths.split("test", "{source}")),
    output:
        files_in(plan.hub.outputs_by_beam("{system}", "{source}")),
    log:
        paths.log("translate_hub/{system}/{source}"),
    wildcard_constraints:
        system=one_of(plan.hub.systems),
    threads: machine.hub_threads
    resources:
        gpu=machine.gpus,
        mem_mb=lambda w, attempt: machine.hub_memory(w.system, w.source, attempt),
        runtime=lambda w, attempt: machine.hub_minutes(w.system, w.source, attempt),
        batch_tokens=lambda w: plan.hub.systems[w.system].batch_tokens or 0,
    params:
        version=HUB_VERSION,
        models=lambda w: options("--model", plan.hub.to_decode(w.system, w.source)),
        scripts=lambda w: options("--script", plan.hub.scripts(w.system, w.source)),
        beams=lambda w: options("--beam", plan.hub.outputs_by_beam(w.system, w.source)),
        settings=lambda w: plan.hub.settings(w.system),
        resume=lambda w: paths.decoded(w.system) / ".resume",
    shell:
        "{STEP} translate-hub {input.text:q} --source {wildcards.source:q} {params.models:q} {params.scripts:q}"
        " {params.beams:q} --settings {params.settings:q} --batch-tokens {resources.batch_tokens:q}"
        " --version {params.version:q} --resume {params.resume:q} {HARDWARE} {threads} > {log:q} 2>&1"


rule lay_out_translations:
    input:
        lambda w: files_in(plan.hub.outputs_by_source(w.system, w.beam)),
    output:
        [directory(paths.translations("{system}", beam="{beam}") / code) for code in study.target_languages],
    log:
        paths.log("lay_out_translations/{system}/beam{beam}"),
    wildcard_constraints:
        system=one_of(plan.hub.systems),
    localrule: True
    resources:
        mem_mb=growing(1000),
    params:
        version=1,
        decoded=lambda w: options("--decoded", plan.hub.outputs_by_source(w.system, w.beam)),
        targets=" ".join(sorted(study.target_languages)),
        folder=subpath(output[0], parent=True),
    shell:
        "{STEP} lay-out-translations {params.decoded:q} --targets {params.targets:q} --output {params.folder:q}"
        " > {log:q} 2>&1"
