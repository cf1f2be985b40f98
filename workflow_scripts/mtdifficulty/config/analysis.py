"""Settings of what is measured, analysed and reported."""

import ast
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from mtdifficulty import measures, metrics
from mtdifficulty.config.hub import Comet
from mtdifficulty.config.section import Count, LanguageCode, Natural, Positive, Section, Text, one_of

MetricName = Annotated[str, one_of(metrics.SELECTABLE)]
MeasureName = Annotated[str, one_of(measures.SELECTABLE)]


@cache
def _tuned_layers() -> dict[str, int]:
    """bert-score's layer for each model, by name without the owner, since the hub has moved many.

    The table is read from its source: an import would bring PyTorch into every command.
    """
    source = Path(str(distribution("bert-score").locate_file("bert_score/utils.py"))).read_bytes()
    table = next(
        ast.literal_eval(node.value)
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "model2layers"
    )
    return {Path(name).name: layer for name, layer in table.items()}


class BertScore(Section):
    model: Text
    layer: Count
    rows: Count | None

    @field_validator("layer", mode="before")
    @classmethod
    def _follow_the_model(cls, layer: object, info: ValidationInfo) -> object:
        if layer is not None or "model" not in info.data:
            return layer
        if (tuned := _tuned_layers().get(Path(model := info.data["model"]).name)) is None:
            raise ValueError(
                f"bert-score's table has no layer for '{model}'. Name the layer whose states are compared; "
                "for a copy of multilingual BERT it is 9"
            )
        return tuned


class Scoring(Section):
    metrics: Annotated[list[MetricName], Field(min_length=1)]
    resamples: Annotated[Count, Field(ge=100)]
    bleu_threshold: Annotated[Positive, Field(le=100)]
    early_epoch: Count
    late_epoch: Count
    bertscore: BertScore
    comet: Comet = Comet()

    @model_validator(mode="after")
    def _early_before_late(self) -> Self:
        if self.early_epoch >= self.late_epoch:
            raise ValueError(f"early_epoch ({self.early_epoch}) must be below late_epoch ({self.late_epoch})")
        return self


class WordOrder(Section):
    runs: Count
    samplers: Count


class Predictors(Section):
    measures: list[MeasureName]
    uriel_fill: bool
    grambank_source: str | None
    word_order: WordOrder
    tables: list[Text]


class Indicators(Section):
    tagger: Literal["spacy", "trankit", "none"]
    models: dict[LanguageCode, Text]
    conllu: dict[LanguageCode, Text]
    min_sentences: Count


class Analysis(Section):
    metric: str | None
    system: str | None
    beam: Count | None
    alpha: Annotated[float, Field(gt=0, lt=1)]
    permutations: Annotated[Count, Field(ge=100)] | None
    seed: Natural
    regression: list[str] | None
    # By imported metric: its easy end.
    easier: dict[str, metrics.End] = Field(default_factory=dict)

    def permutations_for(self, directions: int) -> int:
        """By default fewer in a very large table, so that a test takes about the same time."""
        return self.permutations or int(min(max(200_000_000 // directions, 5000), 50_000))

    @field_validator("easier")
    @classmethod
    def _only_imported_metrics(cls, easier: dict[str, str]) -> dict[str, str]:
        easier = {metric.lower(): end for metric, end in easier.items()}
        if ours := easier.keys() & metrics.SELECTABLE:
            raise ValueError(f"{min(ours)} is one of ours, whose easy end is known")
        return easier


class Report(Section):
    note: str | None
    published: bool
