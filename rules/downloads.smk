# Local rules: compute nodes often have no network.


rule download:
    output:
        paths.downloaded_file("{name}"),
    log:
        paths.log("download/{name}"),
    wildcard_constraints:
        name="[^/]+",
    localrule: True
    resources:
        mem_mb=500,
    params:
        entry=session.cache_entry,
        url=lambda w: plan.downloads[paths.downloaded_file(w.name)].url,
        sha256=lambda w: plan.downloads[paths.downloaded_file(w.name)].sha256,
    shell:
        "{STEP} cached {output:q} {params.entry:q} --"
        " {STEP} download {params.url:q} --sha256={params.sha256:q} > {log:q} 2>&1"


rule download_model:
    output:
        directory(paths.downloaded_model("{name}")),
    log:
        paths.log("download_model/{name}"),
    wildcard_constraints:
        name="[^/]+",
    localrule: True
    resources:
        mem_mb=1000,
    params:
        entry=session.cache_entry,
        name=lambda w: w.name.replace("--", "/"),
    shell:
        "{STEP} cached {output:q} {params.entry:q} -- {STEP} download-model {params.name:q} > {log:q} 2>&1"
