from mtdifficulty.config.study import COPY


def crossed(pairs):
    """As in "da,sv:da,sv,fi". A word a direction would outgrow the longest argument that Linux takes."""
    return ":".join(",".join(sorted(set(side))) for side in zip(*pairs))


SCORES = f"{OUT}/scores"
DIRECTIONS = crossed(STUDY.directions)
# A run is one set of translations of the test set.
GIVEN_RUNS = [*of_kind("translations"), COPY] if STUDY.corpus else []
DECODED_RUNS = expand(
    "{system}/seed{seed}/beam{beam}", system=TRAINED_SYSTEMS, seed=STUDY.seeds, beam=STUDY.decoding.beams
)
RUNS = DECODED_RUNS + HUB_RUNS + GIVEN_RUNS
# A job a target lets scoring follow training, but where targets are many it would crowd the login node.
WHOLE_RUNS = HUB_RUNS + (GIVEN_RUNS if len(STUDY.target_languages) > 16 else [])
# BERTScore compares within a language, so it says nothing of a copied source.
BERTSCORE_RUNS = [run for run in RUNS if run != COPY and "bertscore" in STUDY.scoring.metrics]
BERTSCORE_MODEL = fetched_model(STUDY.scoring.bertscore.model) if BERTSCORE_RUNS or WITH_BERTSCORE else None
COMET_RUNS = [run for run in RUNS if run != COPY and "comet" in STUDY.scoring.metrics]
COMET_SCRIPT = str(WORKFLOW / "envs" / "scripts" / "comet_score.py")
COMET_SOURCE = local_path(STUDY.scoring.comet.model) if COMET_RUNS else ""
COMET_FOLDERS = [COMET_SOURCE] if COMET_RUNS and Path(COMET_SOURCE).is_dir() else []
COMET_MODEL = linked(f"comet/{cached_as(COMET_SOURCE)}") if COMET_RUNS else f"{LINKS}/comet/none"


def translation_folder(run, target):
    return f"{OUT}/translations/{run}/{target}"


def run_folder(wildcards):
    return f"{OUT}/translations/{wildcards.run}"


def run_pairs(wildcards):
    return HUB_MODELS.get(wildcards.run.split("/")[0], STUDY.directions)


def run_directions(wildcards):
    return crossed(run_pairs(wildcards))


def run_translations(wildcards):
    targets = sorted({target for _, target in run_pairs(wildcards)})
    return [translation_folder(wildcards.run, target) for target in targets]


def run_minutes(least):
    """Room for a minute in every ten directions, besides."""
    return lambda wildcards, attempt: growing(least + len(run_pairs(wildcards)) // 10)(wildcards, attempt)


def all_test_sets(wildcards):
    used = sorted({language for direction in STUDY.directions for language in direction})
    return [split_file("test", language)(wildcards) for language in used]


def imported_source(wildcards):
    return local_path(STUDY.systems[wildcards.system].source)


def imported_translations(wildcards):
    return [] if wildcards.system == COPY else source_files(imported_source(wildcards))


def rows_left_out(wildcards):
    return [] if wildcards.system == COPY else [f"{OUT}/corpus/provenance.json"]


def imported_content(wildcards):
    return [] if wildcards.system == COPY else source_content(imported_source(wildcards))


def imported_folder_option(wildcards):
    return [] if wildcards.system == COPY else ["--folder", imported_source(wildcards)]


def compared_corpora(wildcards):
    """What tells whether a pair's own test set is the study's."""
    return [*PAIR_CORPORA, *all_test_sets(wildcards)] if PAIR_CORPORA and STUDY.corpus else PAIR_CORPORA


def corpus_options(wildcards):
    study = ["--corpus", corpus_folder(wildcards)] if STUDY.corpus else []
    return study + repeated("--own-corpus", *zip(*own_corpora()))


def score_parts():
    targets = sorted(STUDY.target_languages)
    with_xmi = TRAINED_SYSTEMS if "xmi" in STUDY.scoring.metrics else []
    return [
        *SCORE_PARTS,
        *expand(
            f"{SCORES}/{{run}}/surface/{{target}}",
            run=[run for run in RUNS if run not in WHOLE_RUNS],
            target=targets,
        ),
        *expand(f"{SCORES}/{{run}}/all_surface", run=WHOLE_RUNS),
        *expand(f"{SCORES}/{{run}}/comet", run=COMET_RUNS),
        *expand(f"{SCORES}/{{run}}/bertscore", run=BERTSCORE_RUNS),
        *expand(
            f"{SCORES}/{{system}}/seed{{seed}}/xmi/{{target}}",
            system=with_xmi,
            seed=STUDY.seeds,
            target=targets,
        ),
        *expand(f"{SCORES}/{{system}}/imported.csv", system=of_kind("scores")),
    ]
