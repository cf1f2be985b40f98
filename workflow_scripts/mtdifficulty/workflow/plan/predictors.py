"""Similarity between languages, and the indicators in source sentences."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.measures import MEASURES
from mtdifficulty.predictors import grambank_values
from mtdifficulty.predictors.indicators.taggers import ENGLISH_MODEL, Tagger, choose_taggers
from mtdifficulty.workflow.plan.corpus import SPLITS
from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.sources import Source


class PredictorPlan(Stage):
    @property
    def grid(self) -> list[str]:
        """The options of `arguments.Grid`."""
        sources, targets = self.study.source_languages, self.study.target_languages
        return ["--sources", ",".join(sources), "--targets", ",".join(targets)]

    @property
    def typology_tables(self) -> list[Path]:
        return self.paths.all_tables("coverage", "diversity", "grambank_pca")

    @property
    def tables(self) -> list[Path]:
        return [*self.paths.all_tables("similarity", "sentence_indicators", "taggers"), *self.typology_tables]

    @property
    def warnings(self) -> list[Path]:
        return [self.paths.warnings("similarity")]

    @property
    def grambank(self) -> list[Path]:
        if not (given := self.study.predictors.grambank_source):
            return []
        return [Source.own(self.paths, "predictors.grambank_source", str(grambank_values(given))).as_input()]

    @property
    def own_tables(self) -> list[Path]:
        tables = self.study.predictors.tables
        return [Source.own(self.paths, "predictors.tables", table).as_input() for table in tables]

    @property
    def _measures(self) -> list[str]:
        """Those that can be computed."""
        names = self.study.predictors.measures
        return [name for name in names if self.study.corpus or MEASURES[name].basis != "text"]

    @property
    def with_functions(self) -> list[str]:
        return [name for name in self._measures if MEASURES[name].computed_by]

    @property
    def parts(self) -> list[Path]:
        """Of similarity.csv."""
        parts = [self.paths.similarity(name) for name in ("databases", *self.with_functions)]
        if "word_order" in self._measures:
            parts += map(self.paths.word_order, sorted(self._partners))
        return parts

    def _text_languages(self, measure: str) -> list[str]:
        languages = {*self.study.source_languages, *self.study.target_languages}
        return sorted(languages) if MEASURES[measure].basis == "text" else []

    def text(self, measure: str) -> list[Path]:
        return [self.paths.split(split, code) for code in self._text_languages(measure) for split in SPLITS]

    def subword_models(self, measure: str) -> dict[str, Path]:
        """None where nothing is trained, as there may be no training text."""
        languages = self._text_languages(measure) if self.study.systems_of(ScratchSystem) else []
        return {code: self.paths.subwords(code) for code in languages}

    def text_options(self, measure: str) -> list[object]:
        if not self._text_languages(measure):
            return []
        to_learn = [] if self.subword_models(measure) else ["--subwords", self.study.subwords]
        return ["--corpus", self.paths.corpus, *to_learn]

    @cached_property
    def _partners(self) -> Mapping[str, list[str]]:
        """A pair belongs to its later language, so that there is one job per language and not per pair."""
        partners: dict[str, list[str]] = {}
        for earlier, later in sorted({(min(pair), max(pair)) for pair in self.study.directions}):
            partners.setdefault(later, []).append(earlier)
        return partners

    def partners(self, language: str) -> dict[str, Path]:
        return self.test_sets(self._partners[language])

    def learn_from(self, language: str) -> list[tuple[str, Path]]:
        """The word aligner's further text."""
        codes = [language, *self._partners[language]]
        return [(code, self.paths.split(split, code)) for code in codes for split in ("train", "valid")]

    @cached_property
    def taggers(self) -> Mapping[str, Tagger]:
        return choose_taggers(self.study)

    @property
    def tagger_notes(self) -> list[tuple[str, str, str]]:
        return [(code, tagger.kind, tagger.note) for code, tagger in self.taggers.items()]

    def tagger_source(self, language: str) -> Source:
        """The language's model, or the user's own tags."""
        paths, (kind, given, _) = self.paths, self.taggers[language]
        if kind == "trankit":
            return Source(
                "indicators.tagger", paths.trankit_marker(str(given)), paths.root, is_downloaded=True
            )
        if given is None:
            return Source(
                "indicators.tagger", paths.spacy_model(ENGLISH_MODEL), paths.root, is_downloaded=True
            )
        return Source.own(paths, f"indicators.{'models' if kind == 'spacy' else kind}.{language}", given)

    @property
    def _tagged_languages(self) -> list[str]:
        return [code for code, tagger in self.taggers.items() if tagger.kind != "none"]

    @property
    def sources(self) -> list[Source]:
        return list(map(self.tagger_source, self._tagged_languages))

    @property
    def tagged(self) -> list[tuple[str, Path, Path]]:
        """Each tagged language, with its CoNLL-U file and its test set."""
        return [
            (code, self._conllu(code), text) for code, text in self.test_sets(self._tagged_languages).items()
        ]

    def _conllu(self, language: str) -> Path:
        kind = self.taggers[language].kind
        return (
            self.tagger_source(language).as_input() if kind == "conllu" else self.paths.tagged(kind, language)
        )
