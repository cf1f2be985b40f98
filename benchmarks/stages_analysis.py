"""The predictors, the analysis and the report for stages.py. Each step is a process, as in the workflow.

Scale 1 has 1,600 test rows of about 25 words for the work on sentences, and 8 languages for the work on
directions. Scale 10 has 16,000 rows and 24 languages, and scale 28 has 40 languages.
"""

import math
import multiprocessing
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from commands import command, write_treebank
from inputs import demo_text

from mtdifficulty import WORKFLOW, downloads
from mtdifficulty.files import write_lines
from mtdifficulty.predictors.indicators.taggers import ENGLISH_MODEL

sys.path.append(str(WORKFLOW / "tests"))

import fake_pretrained
import fake_results

Work = Callable[[], object]
_STUDY = fake_results.fake_study()


def _rows(scale: float) -> int:
    return round(1600 * scale)


def _languages(scale: float) -> list[str]:
    """As many as have 56 directions a unit of scale."""
    return fake_results.CODES[: max(3, round(0.5 + math.sqrt(0.25 + 56 * scale)))]


def _directions(scale: float) -> list[str]:
    return ["--sources", ",".join(_languages(scale)), "--targets", ",".join(_languages(scale))]


def _texts(folder: Path, scale: float) -> Path:
    """A folder of test files. A row is six interface strings, which makes a sentence's length."""
    if not (texts := folder.parent / "test_texts").exists():
        text, draw = demo_text(_STUDY.languages), random.Random(1)
        rows = [draw.sample(range(len(text["en"])), 6) for _ in range(_rows(scale))]
        for language, strings in text.items():
            write_lines(texts / language, (" ".join(strings[n] for n in row) for row in rows))
    return texts


def _generated(path: Path, write: Callable[[Path], object]) -> Path:
    """Written once a scale, and in another process, whose memory then counts for no step."""
    if not path.exists():
        process = multiprocessing.get_context("fork").Process(target=write, args=[path])
        process.start()
        process.join()
        assert process.exitcode == 0
    return path


def typology(folder: Path, scale: float) -> Work:
    outputs = ["--tables", ".", "--output", "out.csv"]
    return command(folder, "step", "typology", *_directions(scale), "--uriel-fill", False, *outputs)


def word_order_one_pair(folder: Path, scale: float) -> Work:
    """One run of one sampler."""
    texts, settings = _texts(folder, scale), '{"runs": 1, "samplers": 1}'
    pair = ["--language", "fi", texts / "fi", "--partner", "en", texts / "en"]
    outputs = ["--links", "links.csv.gz", "--output", "out.csv"]
    return command(folder, "step", "word-order", *pair, "--settings", settings, *outputs)


def subword_overlap(folder: Path, scale: float) -> Work:
    from mtdifficulty.models.subwords import train_subwords

    texts, codes = _texts(folder, scale), ",".join(_STUDY.languages)
    options = ["--sources", codes, "--targets", codes, "--corpus", "."]
    for language, strings in demo_text(_STUDY.languages).items():
        (folder / language).write_bytes(train_subwords(strings[:2000], _STUDY.subwords))
        (folder / f"test.{language}").symlink_to(texts / language)
        options += ["--subword-model", language, language]
    return command(folder, "step", "measure-similarity", "subword_overlap", *options, "--output", "out.csv")


def tagging(folder: Path, scale: float) -> Work:
    if not (model := downloads.cache_folder(None) / "taggers" / ENGLISH_MODEL).exists():
        command(folder, "step", "download-tagger", "--output", model)()
    options = ["--language", "en", "--model", model, "--output", "en.conllu"]
    return command(folder, "step", "tag", _texts(folder, scale) / "en", *options)


def _read_treebank(name: str, folder: Path, scale: float) -> Work:
    return command(folder, name, write_treebank(folder / "en.conllu", 25 * _rows(scale)))


def properties(folder: Path, scale: float) -> Work:
    texts = [word for path in _texts(folder, scale).iterdir() for word in ("--text", path.name, path)]
    options = [*_directions(scale), *texts, "--settings", "{}", "--tables", "."]
    return command(folder, "step", "gather-properties", *options)


def _analysis(step: str, folder: Path, scale: float) -> Work:
    """Thirteen metrics, ten measures and 1,000 resamples. The rows are few: sentence_groups scales those."""
    study = fake_results.fake_study(len(_languages(scale)))
    write = partial(fake_results.write_fake_results, study=study, rows=100, resamples=1000)
    results = _generated(folder.parent / "directions", write)
    return command(results, "step", step, *fake_results.analysis_steps(results, study)[step])


def figures_and_report(folder: Path, scale: float) -> Work:
    study, results = fake_results.fake_study(len(_languages(scale))), folder.parent / "directions"
    for step, table in (
        ("relate-to-similarity", "primary"),
        ("estimate-intervals", "intervals"),
        ("describe-languages", "languages"),
        ("compare-sentence-groups", "indicator_summary"),
    ):
        if not (results / "tables" / f"{table}.csv").exists():
            _analysis(step, folder, scale)()
    return command(results, "step", "write-report", *fake_results.report_arguments(results, study, folder))


def sentence_groups(folder: Path, scale: float) -> Work:
    results = _generated(
        folder / "rows", partial(fake_results.write_fake_results, study=_STUDY, rows=_rows(scale))
    )
    write_lines(results / "tables" / "primary.csv", ["system,beam,metric", "transformer,5,chrf"])
    name = "compare-sentence-groups"
    return command(results, "step", name, *fake_results.analysis_steps(results, _STUDY)[name])


def property_regressions(folder: Path, scale: float) -> Work:
    """Two systems at four beams, from every language into every other."""
    languages = _languages(scale)
    study = fake_pretrained.pretrained_study(languages, languages, languages)
    table = fake_pretrained.property_table(languages)
    write = partial(fake_pretrained.write_pretrained_files, study=study, table=table, draws=2)
    results = _generated(folder / "pretrained", write)
    write_lines(results / "tables" / "primary.csv", ["system,beam,metric", "wide,5,chrf++"])
    steps = fake_pretrained.property_steps(results, study)
    gather, relate = (command(results, "step", name, *arguments) for name, arguments in steps.items())
    gather()
    return relate


STAGES: dict[str, Callable[[Path, float], Work]] = {
    "typology": typology,
    "word_order_one_pair": word_order_one_pair,
    "subword_overlap": subword_overlap,
    "tagging": tagging,
    "indicators": partial(_read_treebank, "indicators"),
    "treebank_measures": partial(_read_treebank, "treebank"),
    "properties": properties,
    "correlations_and_regression": partial(_analysis, "relate-to-similarity"),
    "intervals": partial(_analysis, "estimate-intervals"),
    "sentence_groups": sentence_groups,
    "property_regressions": property_regressions,
    "figures_and_report": figures_and_report,
}
