from snakemake.utils import min_version

min_version("9.27")

from mtdifficulty.workflow.session import Session

session = Session(workflow, config)
plan, machine = session.plan, session.resources
study, paths = plan.study, plan.paths


include: "rules/common.smk"
include: "rules/downloads.smk"
include: "rules/corpus.smk"
include: "rules/models.smk"
include: "rules/fairseq.smk"
include: "rules/hub.smk"
include: "rules/finetuning.smk"
include: "rules/difficulty.smk"
include: "rules/predictors.smk"
include: "rules/analysis.smk"
include: "rules/properties.smk"
include: "rules/report.smk"
include: "rules/estimate.smk"


onstart:
    session.start()


onsuccess:
    session.succeed()


onerror:
    session.fail()


localrules:
    all,
    downloads,
    corpus,
    models,
    scores,
    predictors,
    analysis,


rule all:
    default_target: True
    input:
        rules.write_report.output,


rule downloads:
    input:
        list(plan.downloads),


rule corpus:
    input:
        plan.corpus_files,


rule models:
    input:
        plan.model_files,


rule scores:
    input:
        plan.scoring.files,


rule predictors:
    input:
        plan.predictor_files,


rule analysis:
    input:
        plan.analysis_files,
