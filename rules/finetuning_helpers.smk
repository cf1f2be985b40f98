from mtdifficulty.config.finetuning import baseline_of

FINETUNED = {name: STUDY.systems[name] for name in of_kind("finetuned")}
# A baseline has the settings, text and vocabulary of the system that it is compared with.
OWNERS = {model: name for name in FINETUNED for model in (name, baseline_of(name))}
PRETRAINED = {name: fetched_model(system.pretrained) for name, system in FINETUNED.items()}
PAIR_SOURCES = {
    (name, other): fetched(corpus.source, corpus.sha256)
    for name, system in FINETUNED.items()
    for other, corpus in system.corpora.items()
}
FINETUNING = f"{OUT}/finetuning"
KEPT = f"{OUT}/pretrained"
NOT_YET_KEPT = [Path(path).name for path in PRETRAINED.values() if not Path(KEPT, Path(path).name).exists()]
PAIR = f"{FINETUNING}/{{system}}/{{language}}"  # the pre-training language and this other one
DIRECTION_RUN = f"{MODELS}/{{source}}-{{target}}"
DECODED = "{system}/seed{seed}/beam{beam}"
COMPARISON = f"{FINETUNING}/{{system}}/{{source}}-{{target}}"
COMPARISON_TABLES = ["scores", "lengths", "examples", "data"]


def for_each_comparison(pattern, systems, **more):
    return [
        path
        for system in systems
        for source, target in FINETUNED[OWNERS[system]].directions_in(STUDY)
        for path in expand(pattern, system=system, source=source, target=target, **more)
    ]


def finetuned_system(wildcards):
    return FINETUNED[OWNERS[wildcards.system]]


def other_language(wildcards):
    system = finetuned_system(wildcards)
    return wildcards.get("language") or system.other_language(wildcards.source, wildcards.target)


def pair_languages(wildcards):
    return sorted([finetuned_system(wildcards).language, other_language(wildcards)])


def pair_file(name):
    return lambda wildcards: f"{FINETUNING}/{OWNERS[wildcards.system]}/{other_language(wildcards)}/{name}"


def has_own_corpus(wildcards):
    return other_language(wildcards) in finetuned_system(wildcards).corpora


def pair_source(wildcards):
    return PAIR_SOURCES[wildcards.system, wildcards.language]


def pair_source_files(wildcards):
    """A licensed corpus that is not there yet stops its job, so that the study can still be planned."""
    source = pair_source(wildcards)
    return source_files(source) if source in DOWNLOADED_FILES or Path(source).exists() else []


def pair_corpus(wildcards):
    return pair_file("corpus")(wildcards) if has_own_corpus(wildcards) else corpus_folder(wildcards)


def own_corpora():
    """Each model and direction that is scored on a corpus of its own, with that corpus's folder."""
    return [
        (model, source, target, f"{PAIR.format(system=name, language=other)}/corpus")
        for model, name in OWNERS.items()
        for source, target in FINETUNED[name].directions_in(STUDY)
        if (other := FINETUNED[name].other_language(source, target)) in FINETUNED[name].corpora
    ]


def pair_splits(*splits):
    def files(wildcards):
        if has_own_corpus(wildcards):
            return [pair_corpus(wildcards)]
        return [split_file(split, code)(wildcards) for split in splits for code in pair_languages(wildcards)]

    return files


def pretrained_folder(wildcards):
    source = PRETRAINED[OWNERS[wildcards.system]]
    return f"{KEPT}/{Path(source).name}" if source in DOWNLOADED_FILES else source


def pretrained_files(wildcards):
    folder = pretrained_folder(wildcards)
    return folder if folder.startswith(KEPT) else source_files(folder)


def pretrained_content(wildcards):
    return source_content(PRETRAINED[OWNERS[wildcards.system]])


def both_models(pattern, **more):
    """An input function for these files of the fine-tuned model, then of its baseline."""
    return lambda wildcards: expand(
        pattern, **dict(wildcards, system=[wildcards.system, baseline_of(wildcards.system)], **more)
    )


def decoded_file(folder, ending):
    return f"{OUT}/{folder}/{DECODED}/{{target}}/{{source}}.{ending}"


def finetuning_threads(wildcards):
    return max(1, workflow.cores // 2) if LOCAL_GPU else 8


def pair_settings(wildcards):
    return finetuned_system(wildcards).preparation(wildcards.language, STUDY.preparation.seed, STUDY.subwords)
