"""The files of every stage before the analysis, generated with known effects."""

import itertools
import zlib

import numpy as np
import pandas as pd

from mtdifficulty.config import load_study
from mtdifficulty.config.systems import ImportedScores
from mtdifficulty.files import write_json, write_lines, write_table
from mtdifficulty.languages import directions_between
from mtdifficulty.warnings import COLUMNS as WARNING_COLUMNS

CODES = ["da", "nl", "en", "fi", "fr", "it", "sv", "pt", "de", "es", "pl", "cs", "ru", "el", "tr", "ja", "ko"]
CODES += [
    "zh",
    "ar",
    "hi",
    "hu",
    "ro",
    "bg",
    "uk",
    "sk",
    "sl",
    "lt",
    "lv",
    "et",
    "ca",
    "cy",
    "eu",
    "ka",
    "he",
]
CODES += ["fa", "vi", "th", "id", "ta", "sw"]
SURFACE = {"chrf": 1.0, "chrf_order2": 1.2, "chrf++": 0.95, "bleu": 0.4, "bertscore": 0.015}
INDICATORS = {"no_verb": 0.3, "no_finite_verb": 0.4, "long": 0.35, "short": 0.01}
INDICATORS |= {"nominal_compound": 0.4, "multiple_coordination": 0}

# What is planted, in chrF points.
GENETIC_SLOPE = 12
LONG_PENALTY = -8
TARGET_ORIGINAL_BONUS = 6
COPY_LEVEL = 20

HOSTILE_TEXT = "<script>alert(1)</script> & 100% _日本語_ \\input{x} $"
RUN = ["system", "seed", "beam", "source", "target"]
HEADERS = {
    "tables/scores.csv": [*RUN, "metric", "value", "signature", "note"],
    "scores/sentences.csv.gz": [*RUN, "row", *SURFACE],
    "scores/resamples.csv.gz": [*RUN, "resample", *SURFACE],
    "tables/epochs.csv": "system,seed,source,target,epoch,train_loss,valid_loss,valid_bleu,updates,"
    "seconds,device,precision",
    "tables/training.csv": "system,seed,source,target,best_epoch,stopped_epoch,epochs,pairs,"
    "dropped_pairs,parameters,seconds",
    "tables/subwords.csv": "language,requested,size",
    "tables/similarity.csv": "source,target,measure,value,scaled,coverage,spread,note",
    "tables/coverage.csv": "language,database,coverage,note",
    "tables/diversity.csv": "statistic,value,note",
    "tables/grambank_pca.csv": "glottocode,name,family,language,pc1,pc2,pc1_share,pc2_share",
    "tables/sentence_indicators.csv": ["language", "row", *INDICATORS],
    "tables/taggers.csv": "language,tagger,note",
    "tables/warnings.csv": WARNING_COLUMNS,
    "corpus/summary.csv": "language,split,rows,words",
    "corpus/steps.csv": "step,rows,lost,reason",
    "corpus/findings.csv": "kind,count,message",
    "corpus/test.meta.csv": "id,original_language",
}


def fake_study(languages=8, **settings):
    corpus = {"format": "lines", "source": "corpus"}
    scoring = {"early_epoch": 2, "late_epoch": 8}
    return load_study(
        {"name": "fake", "languages": CODES[:languages], "corpus": corpus, "scoring": scoring} | settings
    )


def write_stage_files(folder, study, tables):
    """Every table of the file contract, with the header alone where `tables` has nothing."""
    for name, header in HEADERS.items():
        if study.corpus or not name.startswith("corpus/"):
            columns = header.split(",") if isinstance(header, str) else header
            table = pd.DataFrame(tables.get(name, []), columns=columns)
            if "scores" in name:
                imported = table["system"].isin(study.systems_of(ImportedScores))
                table["test_set"] = np.where(imported, "", "corpus")
            write_table(folder / name, table)


def write_fake_results(folder, study, rows=240, extra_measures=(), resamples=100):
    """Scores rise with `genetic` alone. `phonological` knows three languages, and `inventory` is constant."""
    random = np.random.default_rng(1)
    languages = study.languages
    tables = {name: [] for name in HEADERS}
    measures = _similarity(study, [*study.predictors.measures, *extra_measures], random)
    for name, values in measures.items():
        known = [value for value in values.values() if not np.isnan(value)]
        for pair, value in values.items():
            scaled = (value - min(known)) / np.ptp(known) if known and np.ptp(known) else np.nan
            note = "URIEL has no data" if np.isnan(value) else None
            tables["tables/similarity.csv"].append((*pair, name, value, scaled, 1, None, note))

    originals = np.resize(languages, rows)
    flags = {name: (random.random(rows) < share).astype(int) for name, share in INDICATORS.items()}
    by_sentence = random.normal(0, 6, rows) + LONG_PENALTY * (flags["long"] - flags["long"].mean())
    as_source, as_target = (
        dict(zip(languages, random.normal(0, 2, len(languages)), strict=True)) for _ in "st"
    )
    weights = random.multinomial(rows, np.full(rows, 1 / rows), size=resamples) / rows
    runs = [("copy", None, None), *itertools.product(study.systems, study.seeds, study.decoding.beams)]
    frames = {"row": [], "resample": []}
    for run, (source, target) in itertools.product(runs, study.directions):
        key = (*run, source, target)
        level = (
            40 + as_source[source] + as_target[target] + GENETIC_SLOPE * measures["genetic"][source, target]
        )
        if run[0] == "copy":
            level = COPY_LEVEL + 10 * measures["subword_overlap"][source, target]
        chrf = level + by_sentence + TARGET_ORIGINAL_BONUS * (originals == target) + random.normal(0, 6, rows)
        for index, values in ("row", chrf), ("resample", weights @ chrf):
            columns = {index: range(len(values))} | {m: (values * s).round(5) for m, s in SURFACE.items()}
            frames[index].append(pd.DataFrame(dict(zip(RUN, key, strict=True)) | columns))
        values = {metric: chrf.mean() * scale for metric, scale in SURFACE.items()}
        values |= {"empty_rate": 0, "copied_rate": 1 if run[0] == "copy" else 0.02}
        tables["tables/scores.csv"] += [(*key, m, v, f"nrefs:1|{m}", None) for m, v in values.items()]
        name = run[0] if run[0] == "copy" else "{}/seed{}/beam{}".format(*run)
        lines = [f"{source} to {target} {row} {HOSTILE_TEXT}" for row in range(rows)]
        write_lines(folder / "translations" / name / target / f"{source}.txt", lines)
        if run[2] == study.decoding.beams[0]:
            _train(tables, key, level + random.normal(0, 0.5), study.scoring)
    tables["scores/sentences.csv.gz"] = pd.concat(frames["row"])
    tables["scores/resamples.csv.gz"] = pd.concat(frames["resample"])

    for language in languages:
        write_lines(
            folder / "corpus" / f"test.{language}", [f"{language} sentence {row}" for row in range(rows)]
        )
        for split, size in ("train", 6000), ("valid", 100), ("test", rows):
            tables["corpus/summary.csv"].append((language, split, size, size * random.integers(5, 9)))
        tables["tables/subwords.csv"].append((language, 8000, 7001 if language == "nl" else 8000))
        tables["tables/coverage.csv"] += [
            (language, name, random.random(), None) for name in ("uriel", "grambank")
        ]
        tagger = ("spacy", None) if language == "en" else (None, "no model for this language")
        tables["tables/taggers.csv"].append((language, *tagger))
    if "en" in study.source_languages:
        tables["tables/sentence_indicators.csv"] = {"language": "en", "row": range(rows)} | flags
    for code in [*[None] * 300, *languages]:
        place = random.normal(3 if code else 0, 1 if code else 2, 2)
        tables["tables/grambank_pca.csv"].append(
            ("abcd1234", "A language", "A family", code, *place, 0.12, 0.08)
        )
    tables["tables/diversity.csv"] = [("mean_pairwise_distance", 0.51, None), ("mean_entropy", 0.42, None)]
    tables["corpus/test.meta.csv"] = list(enumerate(originals))
    tables["corpus/steps.csv"] = [
        ("read", 7000, 0, None),
        ("deduplicated", 6340, 660, "repeats of another row"),
    ]
    tables["corpus/findings.csv"] = [("untranslated", 3, "3 rows are the same in two languages")]
    provenance = {
        "format": "lines",
        "source": "corpus",
        "sha256": "ab" * 32,
        "credit": "Generated for a test.",
    }
    write_json(folder / "corpus" / "provenance.json", provenance | {"limiting_language": None})
    write_stage_files(folder, study, tables)


def _similarity(study, names, random):
    measures, directions = {}, directions_between(study.source_languages, study.target_languages)
    for name in [*names, "word_order_directed"]:
        place = np.random.default_rng(zlib.crc32(name.encode())).random((len(study.languages), 2))
        places = dict(zip(study.languages, place, strict=True))
        measures[name] = {(s, t): 1 - np.linalg.norm(places[s] - places[t]) / 2**0.5 for s, t in directions}
    for pair in directions:
        measures["word_order_directed"][pair] = measures["word_order"][pair] + random.normal(0, 0.03)
        measures["inventory"][pair] = 0.5
        if not set(pair) <= set(study.languages[:3]):
            measures["phonological"][pair] = np.nan
    return measures


def _train(tables, key, level, scoring):
    system, seed, _, source, target = key
    epochs = np.arange(1, scoring.late_epoch + 3)
    loss = 3 + 7 * np.exp(-epochs * level / 200)
    bleu = (level - 28) * (1 - np.exp(-epochs / 3))
    for row in zip(epochs, loss, loss - 0.5, bleu, strict=True):
        tables["tables/epochs.csv"].append((system, seed, source, target, *row, 100, 2.5, "cpu", "bf16"))
    dropped = 7 if target == "nl" else 0
    tables["tables/training.csv"].append(
        (system, seed, source, target, *[epochs[-1]] * 3, 6000, dropped, 300000, 25)
    )
    fall = loss[scoring.early_epoch - 1] - loss[scoring.late_epoch - 1]
    first = min(epochs[bleu >= scoring.bleu_threshold], default=np.inf)
    values = {
        "xmi": level - 20,
        "h_lm": 80,
        "h_mt": 100 - level,
        "delta_loss": fall,
        "delta_valid_loss": fall,
    }
    for metric, value in (values | {"epochs_to_bleu": first}).items():
        note = "never" if np.isinf(value) else None
        tables["tables/scores.csv"].append((system, seed, None, source, target, metric, value, None, note))


def analysis_steps(folder, study):
    """Each step's arguments, as the rules give them."""
    tables, scores = folder / "tables", folder / "scores"
    settings = ["--settings", study.analysis.model_dump_json()]
    steps = {
        "relate-to-similarity": [
            *("--scores", tables / "scores.csv", "--similarity", tables / "similarity.csv"),
            *("--systems", " ".join(study.systems), "--beam", study.decoding.beams[0], *settings),
        ],
        "estimate-intervals": [
            *("--scores", tables / "scores.csv", "--resamples", scores / "resamples.csv.gz"),
            *("--alpha", study.analysis.alpha),
        ],
        "describe-languages": [
            *("--primary", tables / "primary.csv", "--scores", tables / "scores.csv"),
            *("--resamples", scores / "resamples.csv.gz", "--similarity", tables / "similarity.csv"),
            *("--alpha", study.analysis.alpha),
        ],
        "compare-sentence-groups": [
            *("--primary", tables / "primary.csv", "--sentences", scores / "sentences.csv.gz"),
            *("--indicators", tables / "sentence_indicators.csv", *settings),
            *("--min-sentences", study.indicators.min_sentences),
            *(["--meta", folder / "corpus" / "test.meta.csv"] if study.corpus else []),
        ],
    }
    return {step: [*arguments, "--tables", tables] for step, arguments in steps.items()}


def run_steps(cli, steps):
    for step, arguments in steps.items():
        result = cli("step", step, *arguments)
        assert result.exit_code == 0, result.stderr


def analyse(cli, folder, study):
    run_steps(cli, analysis_steps(folder, study))


def report_arguments(folder, study, output):
    names = {"page": "report.html", "findings": "findings.txt", "figures": "figures", "tables": "tables"}
    options = [word for option, name in names.items() for word in (f"--{option}", output / name)]
    return ["--study", study.model_dump_json(), *options, *report_inputs(folder)]


def report_inputs(folder):
    examples = sorted(folder.glob("translations/*/seed1/beam5"))[:1]
    return [
        *folder.glob("tables/*"),
        *folder.glob("corpus/*"),
        *(t for run in examples for t in sorted(run.iterdir())[:3]),
    ]
