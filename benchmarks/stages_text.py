"""The stages from raw text to the score tables, on generated text. Scale 1 is the study of Ploeger et al.

Each stage is one job of the workflow. Subwords are learned for one language, and scores are for one target.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from mtdifficulty.arguments import ScoreFolder
from mtdifficulty.config import load_study
from mtdifficulty.config.corpus import Corpus
from mtdifficulty.corpus.checks import check
from mtdifficulty.corpus.lines import read_line_files
from mtdifficulty.corpus.splits import make_splits
from mtdifficulty.corpus.table import read_table
from mtdifficulty.difficulty.tables import write_score_tables
from mtdifficulty.files import write_lines
from mtdifficulty.metrics.bootstrap import resampled_sums
from mtdifficulty.metrics.measurement import Measurement, write_measurements
from mtdifficulty.metrics.surface import SurfaceScorer
from mtdifficulty.models.subwords import train_subwords

Work = Callable[[], object]

STUDY = load_study()
ROWS, VALID_ROWS, TEST_ROWS = 80_000, 800, 1_600
WORDS, PHRASES = 100_000, 100_000
PHRASES_A_SENTENCE = 4  # about 24 words, as in Europarl


@cache
def _phrases(language: str) -> np.ndarray:
    """Of invented words with Zipf's frequencies. Phrase n has equally many words in every language."""
    random = np.random.default_rng(list(language.encode()))
    syllables = ["".join(s) for s in product("bdfghjklmnprstv", "aeiouyåé", ["", "", "n", "s", "r"])]
    spellings = random.choice(np.array(syllables, object), (WORDS, 4)).tolist()
    words = np.array(["".join(s[: 1 + len(str(rank)) * 2 // 3]) for rank, s in enumerate(spellings)], object)
    sizes = np.random.default_rng(0).integers(1, 12, PHRASES).tolist()
    drawn = words[(WORDS ** random.random((PHRASES, 11))).astype(int) - 1].tolist()
    return np.array([" ".join(row[:size]) for row, size in zip(drawn, sizes, strict=True)], object)


def sentences(language: str, rows: float, errors: int = 0) -> list[str]:
    """Parallel across languages. With the seed `errors`, two in five phrases are replaced by others."""
    shape = round(rows), PHRASES_A_SENTENCE
    chosen = np.random.default_rng(0).integers(PHRASES, size=shape)
    if errors:
        wrong = np.random.default_rng(errors).random(shape) < 0.4
        chosen = (chosen + wrong * errors) % PHRASES
    return [f"{a} {b}, {c} {d}.".capitalize() for a, b, c, d in _phrases(language)[chosen].tolist()]


def _line_files(folder: Path, scale: float) -> Path:
    for language in STUDY.languages:
        write_lines(folder / "corpus" / language, sentences(language, ROWS * scale))
    return folder / "corpus"


def reading_lines(folder: Path, scale: float) -> Work:
    source = _line_files(folder, scale)
    return lambda: read_line_files(source, STUDY.languages).keys


def reading_table(folder: Path, scale: float) -> Work:
    columns = [[language, *sentences(language, ROWS * scale)] for language in STUDY.languages]
    write_lines(folder / "corpus.tsv", map("\t".join, zip(*columns, strict=True)))
    return lambda: read_table(folder / "corpus.tsv", STUDY.languages).keys


def checks(folder: Path, scale: float) -> Work:
    text = read_line_files(_line_files(folder, scale), STUDY.languages)
    text.keys  # noqa: B018  (computed once, and timed with the reading)
    return lambda: check(text)


def splits(folder: Path, scale: float) -> Work:
    text = read_line_files(_line_files(folder, scale), STUDY.languages)
    text.keys  # noqa: B018
    text.rows["original_language"] = np.resize(STUDY.languages, len(text.rows))
    sizes = {"valid": round(VALID_ROWS * scale), "test": round(TEST_ROWS * scale)}
    settings = Corpus(format="lines", source=str(folder), balance=True, drop_duplicates=True, **sizes)
    return lambda: make_splits(text, settings, 1)


def subwords(folder: Path, scale: float) -> Work:
    text = sentences("da", ROWS * scale)
    return lambda: train_subwords(text, STUDY.subwords)


def chrf_and_bleu(folder: Path, scale: float) -> Work:
    """Every sentence's scores and the corpus's, for seven sources."""
    references, *outputs = (sentences("da", TEST_ROWS * scale, errors) for errors in range(8))
    return lambda: list(map(SurfaceScorer(references, "da").measure, outputs))


def bootstrap(folder: Path, scale: float) -> Work:
    """Of the 34 counts that chrF++ and BLEU have for a sentence, for seven sources."""
    counts = np.random.default_rng(0).integers(150, size=(7, round(TEST_ROWS * scale), 34))
    return lambda: [resampled_sums(own, STUDY.scoring.resamples) for own in counts]


def score_tables(folder: Path, scale: float) -> Work:
    """56 directions at scale 1 and 560 at scale 10, each with the paper's test rows and eight columns."""
    random, parts = np.random.default_rng(0), []
    jobs = {
        "beam5/surface": ["chrf", "chrf_order2", "chrf++", "bleu"],
        "beam5/bertscore": ["bertscore"],
        "xmi": ["xmi", "h_lm", "h_mt"],
    }
    for target, (job, metrics) in product(range(max(1, round(8 * scale))), jobs.items()):
        found = {
            (f"s{source}", f"t{target}"): {
                metric: Measurement(50, "", *(100 * random.random(n) for n in (TEST_ROWS, 1000)))
                for metric in metrics
            }
            for source in range(7)
        }
        parts.append(ScoreFolder(folder / job / str(target), "system", 1, None if job == "xmi" else 5))
        write_measurements(parts[-1].folder, found)
    write_lines(epochs := folder / "epochs.csv", ["system,seed,source,target"])
    outputs = [folder / name for name in ("scores.csv", "sentences.csv.gz", "resamples.csv.gz")]
    return lambda: write_score_tables(parts, [], [], epochs, STUDY.scoring, outputs)


STAGES: dict[str, Callable[[Path, float], Work]] = {
    stage.__name__: stage
    for stage in (
        reading_lines,
        reading_table,
        checks,
        splits,
        subwords,
        chrf_and_bleu,
        bootstrap,
        score_tables,
    )
}
