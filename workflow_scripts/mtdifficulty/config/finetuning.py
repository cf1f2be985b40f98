"""Settings of a fine-tuned system (Kim and Komachi)."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from mtdifficulty import languages
from mtdifficulty.config.corpus import Corpus
from mtdifficulty.config.design import Design
from mtdifficulty.config.section import Count, LanguageCode, Natural, Section, Share, Text
from mtdifficulty.config.systems import BaseSystem, Precision, Subwords, Training
from mtdifficulty.languages import Direction

Pretokenizer = Literal["moses", "mecab-ko", "jumanpp"]
_ONLY_FOR = {"mecab-ko": "kor", "jumanpp": "jpn"}


def baseline_of(system: str) -> str:
    """The system with the same architecture and vocabulary that starts from random weights."""
    return f"{system}-baseline"


class PairPreparation(Section):
    """Every setting that changes a language pair's training text and vocabulary, and no other."""

    language: str  # that of pre-training
    other: str
    pretokenizers: dict[str, Pretokenizer]
    train_rows: Count | None
    seed: Natural
    subwords: Subwords


class FinetuningRecipe(Section):
    """Every other setting that changes a fine-tuned model or its baseline."""

    training: Training
    dropout: Share
    batches_per_update: Count
    best_by: Literal["bleu", "loss"]
    precision: Precision


class FinetunedSystem(BaseSystem):
    """A pretrained BART, fine-tuned here beside its baseline."""

    inherits = ("training",)
    needs_corpus = False  # each pair may have its own
    is_trained_here = True

    kind: Literal["finetuned"]
    pretrained: Text  # a hub name or a folder
    language: LanguageCode  # that of pre-training
    # None means all of the study's.
    directions: Annotated[list[tuple[LanguageCode, LanguageCode]], Field(min_length=1)] | None = None
    # By the pair's other language. A pair with none takes the study's corpus.
    corpora: dict[LanguageCode, Corpus] = Field(default_factory=dict)
    train_rows: Count | None = None  # a random sample of a larger training set
    pretokenizers: dict[LanguageCode, Pretokenizer] = Field(default_factory=dict)
    training: Training
    dropout: Share = 0.1
    batches_per_update: Count = 1
    best_by: Literal["bleu", "loss"] = "bleu"
    subset: Count = 300  # dev sentences in each group: longest, shortest, gaining and losing most
    cka_sentences: Annotated[Count, Field(ge=10)] = 100

    def directions_in(self, design: Design) -> Sequence[Direction]:
        return design.directions if self.directions is None else self.directions

    def other_language(self, source: str, target: str) -> str:
        return target if source == self.language else source

    def other_languages(self, design: Design) -> list[str]:
        return sorted({self.other_language(*direction) for direction in self.directions_in(design)})

    def preparation(self, other: str, seed: int, subwords: Subwords) -> PairPreparation:
        pair = (self.language, other)
        return PairPreparation(
            language=self.language,
            other=other,
            pretokenizers={code: self.pretokenizers[code] for code in pair if code in self.pretokenizers},
            train_rows=self.train_rows,
            seed=seed,
            subwords=subwords,
        )

    def recipe(self, precision: Precision) -> FinetuningRecipe:
        return FinetuningRecipe(
            training=self.training,
            dropout=self.dropout,
            batches_per_update=self.batches_per_update,
            best_by=self.best_by,
            precision=precision,
        )

    def faults_within(self, design: Design) -> Iterator[tuple[str, str]]:
        yield from self._direction_faults(design)
        yield from self._pair_faults(design)

    def _direction_faults(self, design: Design) -> Iterator[tuple[str, str]]:
        if self.language not in design.languages:
            yield "language", f"'{self.language}' is not among languages ({', '.join(design.languages)})"
        directions = self.directions_in(design)
        for source, target in directions:
            named = f"{source} to {target}"
            if (source, target) not in design.directions:
                yield "directions", f"{named} is not one that the study has"
            if self.language not in (source, target):
                yield (
                    "directions",
                    f"{named} has neither side in the pre-training language, {self.language}. "
                    f"List those that have one, as in [[{source}, {self.language}]]",
                )
            if directions.count((source, target)) > 1:
                yield "directions", f"{named} is given twice"

    def _pair_faults(self, design: Design) -> Iterator[tuple[str, str]]:
        others = self.other_languages(design)
        paired = f"is not among the languages paired with {self.language} ({', '.join(others)})"
        for code, corpus in self.corpora.items():
            if code not in others:
                yield "corpora", f"'{code}' {paired}"
            if corpus.format == "costep":
                yield f"corpora.{code}", "CoStEP can only be the study's own corpus"
            if corpus.added:
                yield f"corpora.{code}", "only the study's own corpus can have added languages"
        for code in others:
            if code not in self.corpora and (added := {code, self.language} & {*design.added}):
                yield (
                    "corpora",
                    f"'{code}' needs a corpus of its own, since {min(added)} is under corpus.added",
                )
            if design.corpus is None and code not in self.corpora:
                yield "corpora", f"there is none for '{code}', and the study has no corpus"
        for code, tool in self.pretokenizers.items():
            if code not in (self.language, *others):
                yield "pretokenizers", f"'{code}' {paired}"
            if tool in _ONLY_FOR and languages.lookup(code).iso3 != _ONLY_FOR[tool]:
                yield f"pretokenizers.{code}", f"{tool} is only for {languages.lookup(_ONLY_FOR[tool]).name}"
            if code == self.language and tool != "jumanpp":
                yield (
                    f"pretokenizers.{code}",
                    "BART's own tokenizer reads this language, with no other before it",
                )
