TRAINED_SYSTEMS = of_kind("scratch")
BUILTIN_SYSTEMS = [name for name in TRAINED_SYSTEMS if STUDY.systems[name].engine == "builtin"]
MODELS = f"{OUT}/models/{{system}}/seed{{seed}}"
RUN_FILES = ["model.safetensors", "epochs.csv", "summary.json"]
# Raise these when a change of code changes trained models, or their translations.
TRAINING_VERSION = 3
DECODING_VERSION = 2

GPUS = 0 if STUDY.device == "cpu" else 1
LOCAL_GPU = GPUS and shutil.which("nvidia-smi")
# A cluster job was given a GPU, so it fails without one and does not crawl on the CPU.
DEVICE = "cuda" if STUDY.device == "auto" and workflow.remote_exec else STUDY.device
HARDWARE = f"--device {DEVICE} --threads"


def model_files(name):
    """One file of every translation model."""
    return [
        f"{MODELS.format(system=system, seed=seed)}/{source}-{target}/{name}"
        for system in TRAINED_SYSTEMS
        for seed in STUDY.seeds
        for source, target in STUDY.directions
    ]


def run_files(name):
    return [*model_files(name), *(f"{folder}/{name}" for folder in MORE_RUNS)]


def subword_model(language):
    return f"{OUT}/subwords/{language}.model"


def training_texts(language):
    """An input function for one language's training and validation text."""
    return lambda wildcards: [split_file(split, language)(wildcards) for split in ("train", "valid")]


def sources_into(wildcards):
    return STUDY.sources_into(wildcards.target)


def test_sets_into(wildcards):
    return [
        split_file("test", language)(wildcards) for language in [*sources_into(wildcards), wildcards.target]
    ]


def subwords_into(wildcards):
    return [subword_model(language) for language in [*sources_into(wildcards), wildcards.target]]


def models_into(wildcards):
    folder = MODELS.format(**wildcards)
    return [f"{folder}/{source}-{wildcards.target}/model.safetensors" for source in sources_into(wildcards)]


def corpus_folder(wildcards):
    return f"{OUT}/corpus"


def model_folders(wildcards):
    return [corpus_folder(wildcards), f"{OUT}/subwords", MODELS.format(**wildcards)]


def output_folder(wildcards, output):
    return str(Path(output[0]).parent)


def recipe(wildcards):
    return STUDY.recipe(wildcards.system).model_dump_json()


def language_model_recipe(wildcards):
    return STUDY.recipe(wildcards.system).for_language_model().model_dump_json()


def _is_small(wildcards):
    model = STUDY.systems[wildcards.system].model
    return model.width * (model.encoder_layers + model.decoder_layers) <= 1024


def model_threads(wildcards):
    """Small models train best a core each. Large ones, or a local GPU, have room for few jobs at once."""
    if LOCAL_GPU:
        return max(1, workflow.cores // 2)
    return 1 if _is_small(wildcards) else 8


def model_memory(wildcards, attempt):
    return growing(2000 if _is_small(wildcards) else 8000)(wildcards, attempt)
