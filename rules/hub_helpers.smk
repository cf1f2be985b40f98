from mtdifficulty.corpus.scripts import unusual_script

HUB_SYSTEMS = of_kind("hub")
HUB_RUNS = expand("{system}/beam{beam}", system=HUB_SYSTEMS, beam=STUDY.decoding.beams)
HUB_OUTPUTS = f"{OUT}/decoded/{{system}}"
HUB_VERSION = 2  # raise it when a change of code changes conversions or translations
CONVERTED = f"{LINKS}/ctranslate2/v{HUB_VERSION}"


def cached_as(source):
    """A name in the cache for what is made from a hub model or a local folder."""
    return Path(source).name if source in DOWNLOADED_FILES else downloads.cache_name(source, None)


def hub_folders(system):
    models = {pair: system.model_for(*pair) for pair in sorted(system.directions_in(STUDY))}
    suffix = downloads.model_suffix(system.revision, system.trust_remote_code)
    folders = {model: fetched_model(model, suffix) for model in sorted(set(models.values()))}
    return {pair: folders[model] for pair, model in models.items()}


HUB_MODELS = {name: hub_folders(STUDY.systems[name]) for name in HUB_SYSTEMS}  # by system and direction
CONVERSIONS = {cached_as(folder): folder for each in HUB_MODELS.values() for folder in set(each.values())}


def hub_jobs(wildcards):
    """The system's targets by model and source; with a source among the wildcards, only its own."""
    targets = {}
    for (source, target), folder in HUB_MODELS[wildcards.system].items():
        if source == wildcards.get("source", source):
            targets.setdefault((folder, source), []).append(target)
    return {key: " ".join(codes) for key, codes in sorted(targets.items())}


def hub_sources(wildcards):
    return sorted({folder for folder, _ in hub_jobs(wildcards)})


def hub_model_files(wildcards):
    return source_files(*hub_sources(wildcards))


def hub_model_content(wildcards):
    return source_content(*hub_sources(wildcards))


def hub_conversion(system, folder):
    return f"{CONVERTED}/{cached_as(folder)}" if STUDY.systems[system].converts else None


def hub_conversions(wildcards):
    return [path for folder, _ in hub_jobs(wildcards) if (path := hub_conversion(wildcards.system, folder))]


def hub_languages(wildcards):
    pairs = [pair for pair in HUB_MODELS[wildcards.system] if pair[0] == wildcards.get("source", pair[0])]
    return sorted({code for pair in pairs for code in pair})


def after_the_split(wildcards):
    """Makes a job wait for the test sets. They are no inputs: only an unusual script changes its result."""
    split_file("test", "meta.csv")(wildcards)
    return []


@plain_errors()
def script_options(wildcards):
    """None for most studies. The job is planned again once the split is made."""
    texts = {code: Path(OUT, "corpus", f"test.{code}") for code in hub_languages(wildcards)}
    scripts = {code: unusual_script(code, text) for code, text in texts.items() if text.exists()}
    return [word for code, script in scripts.items() if script for word in ("--script", code, script)]


def checked_models(wildcards):
    models = [word for key, targets in hub_jobs(wildcards).items() for word in ("--model", *key, targets)]
    return models + script_options(wildcards)


def decoding_models(wildcards):
    models = [
        word
        for (folder, _), targets in hub_jobs(wildcards).items()
        for word in ("--model", folder, hub_conversion(wildcards.system, folder) or "-", targets)
    ]
    return models + script_options(wildcards)


def hub_settings(wildcards):
    return STUDY.systems[wildcards.system].model_dump_json(exclude={"targets", "covers", "batch_tokens"})


def hub_output(beam, source):
    return f"{HUB_OUTPUTS}/beam{beam}/{source}.json"


def beam_outputs(wildcards):
    files = {
        beam: hub_output(beam, wildcards.source).format(**wildcards) for beam in sorted(STUDY.decoding.beams)
    }
    return [word for beam, path in files.items() for word in ("--beam", str(beam), path)]


def decoded_sources(wildcards):
    sources = sorted({source for source, _ in HUB_MODELS[wildcards.system]})
    return [hub_output(wildcards.beam, source).format(**wildcards) for source in sources]


def weights_memory(folders, times, attempt):
    """In MB. Snakemake asks again just before the job starts, when the weights are there to measure."""
    sizes = [sum(path.stat().st_size for path in Path(folder).glob("*")) for folder in folders]
    return growing(3000 + times * max(sizes) // 10**6)(None, attempt)


def conversion_memory(wildcards, attempt):
    """Two copies in fp32 of weights that may be stored in half that."""
    return weights_memory([CONVERSIONS[wildcards.name]], 4, attempt)


def decoding_memory(wildcards, attempt):
    """On a CPU, transformers holds the weights a second time, in oneDNN's layout."""
    return weights_memory(hub_sources(wildcards), 2 if GPUS else 4, attempt)


def decoding_minutes(wildcards, attempt):
    """Two minutes a direction and beam size, up to a day, which most queues allow. A retry resumes."""
    directions = sum(source == wildcards.source for source, _ in HUB_MODELS[wildcards.system])
    return min(growing(20 + 2 * directions * len(STUDY.decoding.beams))(wildcards, attempt), 24 * 60)
