from snakemake.utils import min_version

min_version("9.27")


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
include: "rules/warnings.smk"
include: "rules/report.smk"
include: "rules/estimate.smk"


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
        REPORT_FILES,


rule downloads:
    input:
        DOWNLOADED_FILES,


rule corpus:
    input:
        CORPUS_FILES,
        PAIR_CORPORA,


rule models:
    input:
        MODEL_FILES,


rule scores:
    input:
        SCORE_FILES,


rule predictors:
    input:
        PREDICTOR_FILES,


rule analysis:
    input:
        ANALYSIS_FILES,
        REPORT_TABLES,
        f"{TABLES}/warnings.csv",
