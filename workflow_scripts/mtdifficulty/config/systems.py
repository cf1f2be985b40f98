"""Settings of the systems: what translates, and how it is trained."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from mtdifficulty.config.design import Design
from mtdifficulty.config.section import Count, Natural, Positive, Section, Share, Text
from mtdifficulty.languages import Direction

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "fp32", "bf16"]


class Subwords(Section):
    vocabulary: Annotated[Count, Field(ge=8)]
    character_coverage: Annotated[float, Field(ge=0.98, le=1)]


class Model(Section):
    encoder_layers: Count
    decoder_layers: Count
    width: Annotated[Count, Field(ge=4, multiple_of=2)]
    feed_forward: Count
    heads: Count
    norm: Literal["pre", "post"]
    tie_output: bool
    dropout: Share

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        return self


class Training(Section):
    optimizer: Literal["adam", "muon"]
    learning_rate: Positive
    embedding_rate: Positive | None
    muon_rate: Positive
    betas: tuple[Share, Share]
    schedule: Literal["fixed", "inverse_sqrt", "linear"]
    warmup_updates: Natural
    label_smoothing: Share
    batch_tokens: Count
    max_length: Count
    patience: Count
    min_epochs: Count
    max_epochs: Count
    validation_beam: Count

    @model_validator(mode="after")
    def _inverse_sqrt_has_warmup(self) -> Self:
        if self.schedule == "inverse_sqrt" and not self.warmup_updates:
            raise ValueError("the schedule inverse_sqrt needs warmup_updates above 0")
        return self


class Recipe(Section):
    """Every setting that changes a trained model, and no other."""

    model: Model
    training: Training
    precision: Precision

    def for_language_model(self) -> "Recipe":
        """Less the epochs that only delta_loss needs."""
        return self.model_copy(update={"training": self.training.model_copy(update={"min_epochs": 1})})


class Decoding(Section):
    beams: Annotated[list[Count], Field(min_length=1)]


class BaseSystem(Section):
    """What the rest of the package asks of any kind of system."""

    inherits: ClassVar[tuple[str, ...]] = ()  # sections of the study that the system's own merge with
    needs_corpus: ClassVar[bool] = True
    is_trained_here: ClassVar[bool] = False

    def directions_in(self, design: Design) -> Sequence[Direction]:
        return design.directions

    def faults_within(self, design: Design) -> Iterator[tuple[str, str]]:
        """Each key whose value does not fit the study, with the reason."""
        return iter(())


class ScratchSystem(BaseSystem):
    """Trained here from random weights."""

    inherits = ("model", "training")
    is_trained_here = True

    kind: Literal["scratch"]
    engine: Literal["builtin", "fairseq"] = "builtin"
    model: Model
    training: Training

    @model_validator(mode="after")
    def _fairseq_can_follow(self) -> Self:
        training = self.training
        if self.engine == "fairseq" and (training.optimizer != "adam" or training.embedding_rate):
            raise ValueError("fairseq trains only with training.optimizer: adam and no embedding_rate")
        return self


class ImportedTranslations(BaseSystem):
    kind: Literal["translations"]
    source: Text  # a folder


class ImportedScores(BaseSystem):
    needs_corpus = False

    kind: Literal["scores"]
    source: Text  # a table
