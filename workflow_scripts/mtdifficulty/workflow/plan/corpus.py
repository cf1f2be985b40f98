"""The study's own corpus."""

from pathlib import Path

from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.sources import Source

SPLITS = ("train", "valid", "test")


class CorpusPlan(Stage):
    @property
    def sources(self) -> list[Source]:
        corpus = self.study.corpus
        return [Source.file(self.paths, "corpus.source", corpus.source, corpus.sha256)] if corpus else []

    @property
    def warnings(self) -> list[Path]:
        return [self.paths.warnings("check_splits")]

    @property
    def aligned(self) -> list[Path]:
        """Only CoStEP is aligned here."""
        return [self.paths.aligned] if self.study.corpus and self.study.corpus.format == "costep" else []

    @property
    def files(self) -> list[Path]:
        if self.study.corpus is None:
            return []
        endings = [*sorted(self.study.languages), "meta.csv"]
        records = ("steps.csv", "summary.csv", "findings.csv", "provenance.json")
        splits = [self.paths.split(split, ending) for split in SPLITS for ending in endings]
        return splits + [self.paths.corpus / name for name in records]
