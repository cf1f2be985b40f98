"""What scoring a system's translations costs."""

from collections.abc import Iterator
from pathlib import Path

from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import Model
from mtdifficulty.cost.measuring import reading_seconds
from mtdifficulty.cost.record import Cost
from mtdifficulty.models.batches import Sentences
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.transformer import Transformer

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
_BYTES_A_SCORE = 6  # in the parts and the compressed tables together


def scoring_costs(
    study: Study, name: str, runs: int, corpus: Path, test: Sentences, hardware: Hardware, start_up: float
) -> Iterator[Cost]:
    """A run is one translation of the test set in every direction. `test` is one language's, in subwords."""
    scoring, directions = study.scoring, len(study.directions)
    text = sum((corpus / f"test.{target}").stat().st_size for _, target in study.directions)
    scores = directions * len(scoring.metrics) * (len(test) + scoring.resamples)
    yield Cost(
        name, "score_tables", 1, 0, 0, runs * (text + _BYTES_A_SCORE * scores), "translations and scores"
    )
    if "bertscore" in scoring.metrics:
        model = Transformer(_BERT_LAYER, None, 4).to(hardware.device)
        layer = reading_seconds(
            model, None, [[3] * len(row) for row in test[: scoring.bertscore.rows]], hardware
        )
        texts = directions + len(study.target_languages)
        seconds = runs * (start_up + texts * scoring.bertscore.layer * layer)
        yield Cost(name, "bertscore", runs, seconds, seconds, 0, "for a model of base size")
    if "comet" in scoring.metrics:
        yield Cost(name, "comet", runs, None, None, 0, "not estimated: it runs in another environment")
