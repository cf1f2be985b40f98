# Local rules: compute nodes often have no network.


rule download:
    output:
        f"{LINKS}/files/{{name}}",
    log:
        f"{LOGS}/download/{{name}}.log",
    wildcard_constraints:
        name="[^/]+",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    params:
        entry=cache_entry,
        address=lambda wildcards: REMOTE_SOURCES[wildcards.name][0],
        sha256=lambda wildcards: REMOTE_SOURCES[wildcards.name][1],
    shell:
        "{STEP} cached {output:q} {params.entry:q} --"
        " {STEP} download {params.address:q} --sha256={params.sha256:q} > {log:q} 2>&1"


rule download_model:
    output:
        directory(f"{LINKS}/models/{{name}}"),
    log:
        f"{LOGS}/download_model/{{name}}.log",
    wildcard_constraints:
        name="[^/]+",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
    params:
        entry=cache_entry,
        name=lambda wildcards: wildcards.name.replace("--", "/"),
    shell:
        "{STEP} cached {output:q} {params.entry:q} -- {STEP} download-model {params.name:q} > {log:q} 2>&1"
