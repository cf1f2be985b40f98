COSTLY_SYSTEMS = [name for name, system in STUDY.systems.items() if system.kind != "scores"]


def measured_hub_model(wildcards):
    """The folder and conversion of the middle direction's model, which stands for all, and that direction."""
    models = list(HUB_MODELS[wildcards.system].items())
    direction, folder = models[len(models) // 2]
    return folder, hub_conversion(wildcards.system, folder), direction


def prepared_pairs(wildcards):
    others = FINETUNED[wildcards.system].other_languages(STUDY)
    return {other: f"{FINETUNING}/{wildcards.system}/{other}/prepared" for other in others}


def measured_files(wildcards):
    if wildcards.system in FINETUNED:
        return [*flatten([pretrained_files(wildcards)]), *prepared_pairs(wildcards).values()]
    if wildcards.system in HUB_SYSTEMS:
        folder, conversion, _ = measured_hub_model(wildcards)
        return [*CORPUS_FILES, *source_files(folder), *filter(None, [conversion])]
    return CORPUS_FILES


def measured_models(wildcards):
    if wildcards.system in FINETUNED:
        pairs = prepared_pairs(wildcards)
        return ["--pretrained", pretrained_folder(wildcards), *repeated("--pair", pairs, pairs.values())]
    if wildcards.system in HUB_SYSTEMS:
        folder, conversion, direction = measured_hub_model(wildcards)
        return ["--hub", folder, conversion or "-", *direction]
    return []


def measuring_threads(wildcards):
    return model_threads(wildcards) if wildcards.system in TRAINED_SYSTEMS else 8


def measuring_memory(wildcards, attempt):
    if wildcards.system in HUB_SYSTEMS:
        return decoding_memory(wildcards, attempt)
    return growing(12000)(wildcards, attempt)
