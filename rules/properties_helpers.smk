PROPERTIES = STUDY.properties
PROPERTY_TABLE = [fetched(*PROPERTIES.table)] if PROPERTIES.table else []
TREEBANKS = {code: fetched(source) for code, source in sorted(PROPERTIES.treebanks.items())}
TREEBANK_MEASURES = [f"{OUT}/predictors/treebanks/{code}.csv" for code in TREEBANKS]
TEXT_TARGETS = sorted(STUDY.target_languages) if STUDY.corpus else []
COVERS = {
    name: ",".join(STUDY.systems[name].covers)
    for name in of_kind("hub")
    if STUDY.systems[name].covers
}

# What cuts each target's text into a system's subwords. A tokenizer that may need remote code is left out.
TOKENIZERS = {name: {code: subword_model(code) for code in TEXT_TARGETS} for name in TRAINED_SYSTEMS}
for name in of_kind("hub"):
    folders = {(target, folder) for (_, target), folder in HUB_MODELS[name].items()}
    if len(dict(folders)) == len(folders) and not STUDY.systems[name].trust_remote_code:
        TOKENIZERS[name] = dict(sorted(folders))


def tokenizer_files(wildcards):
    if wildcards.system in HUB_SYSTEMS:
        return hub_model_files(wildcards)
    return list(TOKENIZERS[wildcards.system].values())


def tokenizer_content(wildcards):
    return hub_model_content(wildcards) if wildcards.system in HUB_SYSTEMS else []


def fertility_options(wildcards):
    tokenizers = TOKENIZERS[wildcards.system]
    return with_test_files("--language", tokenizers, tokenizers.values())


def property_options(wildcards):
    return [
        *DIRECTION_OPTIONS,
        *repeated("--table", PROPERTY_TABLE),
        *with_test_files("--text", TEXT_TARGETS),
        *repeated("--treebank", TREEBANKS, TREEBANK_MEASURES),
        *repeated("--fertility", fertility_files()),
        *repeated("--covers", COVERS, COVERS.values()),
    ]


def fertility_files():
    return [f"{OUT}/predictors/fertility/{name}.csv" for name in TOKENIZERS]
