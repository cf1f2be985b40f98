"""What scoring a system's translations costs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mtdifficulty.config.systems import Model
from mtdifficulty.cost.measuring import reading_seconds
from mtdifficulty.cost.record import Cost
from mtdifficulty.cost.trial import Trial, size
from mtdifficulty.files import read_lines
from mtdifficulty.models.engine.transformer import Transformer

# One layer of a base-size BERT, so that nothing has to be downloaded.
_BERT_LAYER = Model(
    encoder_layers=1,
    decoder_layers=1,
    width=768,
    feed_forward=3072,
    heads=12,
    norm="post",
    tie_output=True,
    dropout=0,
)
_BYTES_PER_SUBWORD = 4
_BYTES_PER_SCORE = 6  # in the parts and the compressed tables together


def scoring_costs(
    trial: Trial, runs: int, test_sets: Sequence[tuple[Path, Path]], corpora: int = 1
) -> Iterator[Cost]:
    """A run is one translation of each of these sources, to be scored against its reference.

    Where the test sets come from several `corpora`, each has scoring jobs of its own.
    """
    scoring, references = trial.study.scoring, [reference for _, reference in test_sets]
    lines = read_lines(sorted(references, key=size)[len(references) // 2])
    scores = len(references) * len(scoring.metrics) * (len(lines) + scoring.resamples)
    disk = runs * (size(*references) + _BYTES_PER_SCORE * scores)
    yield Cost(trial.system, "score_tables", 0, 0, 0, disk, note="translations and scores")
    if "bertscore" in scoring.metrics:
        model = Transformer(_BERT_LAYER, None, 4).to(trial.hardware.device)
        rows = lines[: scoring.bertscore.rows]
        subwords = [[3] * (2 + len(line.encode()) // _BYTES_PER_SUBWORD) for line in rows]
        layers = runs * (len(references) + len(set(references))) * scoring.bertscore.layer
        work = layers * reading_seconds(model, None, subwords, trial.hardware)
        yield trial.cost("bertscore", runs * corpora, work, note="for a model of base size")
    if "comet" in scoring.metrics:
        yield trial.not_estimated("comet", runs * corpora)
