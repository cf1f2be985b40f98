"""The study's runs, and what scores each of them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path

from mtdifficulty.arguments import ComparedFile, OwnCorpus, ScoreFolder
from mtdifficulty.config.study import COPY
from mtdifficulty.config.systems import ImportedScores, ImportedTranslations, ScratchSystem
from mtdifficulty.metrics import cheap_functions
from mtdifficulty.workflow.plan.finetuning import compared
from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.runs import Run, runs_of
from mtdifficulty.workflow.sources import Source

# The metrics that have a rule of their own, which writes paths.scored(run, metric).
_COSTLY_METRICS = ("bertscore", "comet")


class ScoringPlan(Stage):
    @cached_property
    def runs(self) -> Mapping[str, Run]:
        return {run.name: run for run in runs_of(self.study, self.paths)}

    @property
    def functions(self) -> str:
        """chrF's, which also gives BLEU, is always among them: comparisons with a baseline need both."""
        return " ".join(cheap_functions(["chrf", *self.study.scoring.metrics]))

    def scorers(self, run: Run) -> list[str]:
        """A scoring model compares within one language, so it says nothing about a copied source."""
        costly = [name for name in _COSTLY_METRICS if name in self.study.scoring.metrics]
        return ["surface"] if run.system == COPY else ["surface", *costly]

    def _is_used(self, scorer: str) -> bool:
        return any(scorer in self.scorers(run) for run in self.runs.values())

    @property
    def parts(self) -> list[ScoreFolder]:
        study, paths = self.study, self.paths
        parts = [
            ScoreFolder(paths.scored(name, scorer), run.system, run.seed, run.beam)
            for name, run in self.runs.items()
            for scorer in self.scorers(run)
        ]
        if "xmi" in study.scoring.metrics:
            models = product(study.systems_of(ScratchSystem), study.seeds, sorted(study.target_languages))
            parts += [ScoreFolder(paths.xmi(*model), model[0], model[1], None) for model in models]
        return parts

    def compared_scores(self, system: str, source: str, target: str) -> Iterator[ComparedFile]:
        """Where a fine-tuned system and its baseline have this direction's scores."""
        for (role, model), run in product(compared(system).items(), self.runs.values()):
            if run.system == model and run.seed is not None and (source, target) in run.directions:
                yield ComparedFile(role, run.seed, run.beam, self.paths.scored(run.name, "surface"))

    @property
    def own_corpora(self) -> list[OwnCorpus]:
        rows = (
            OwnCorpus(run.system, *direction, folder, folder.relative_to(self.paths.root).as_posix())
            for run in self.runs.values()
            if (folder := run.own_corpus)
            for direction in run.directions
        )
        return list(dict.fromkeys(rows))

    @property
    def compared_test_set(self) -> list[Path]:
        """The study's, where some direction has a corpus of its own that may have the same rows."""
        return self.runs[COPY].test_set if self.own_corpora and self.study.corpus else []

    @property
    def not_decoded(self) -> list[str]:
        """The systems whose translations are only laid out."""
        return [*self.study.systems_of(ImportedTranslations), COPY] if self.study.corpus else []

    @property
    def score_tables(self) -> dict[str, Path]:
        """Those of the systems that bring their scores."""
        return {name: self.paths.imported_scores(name) for name in self.study.systems_of(ImportedScores)}

    def imported(self, name: str) -> list[Path]:
        """The user's folder or table. The baseline that copies has none."""
        if isinstance(system := self.study.systems.get(name), ImportedScores | ImportedTranslations):
            return [Source.own(self.paths, f"systems.{name}.source", system.source).as_input()]
        return []

    @property
    def bertscore_model(self) -> Source:
        return Source.model(self.paths, "scoring.bertscore.model", self.study.scoring.bertscore.model)

    @property
    def comet_source(self) -> Source:
        """COMET's own script fetches it, if it is not a folder."""
        return Source.own(self.paths, "scoring.comet.model", self.study.scoring.comet.model)

    @property
    def comet_folder(self) -> list[Path]:
        return [self.comet_source.as_input()] if self.comet_source.path.is_dir() else []

    @property
    def comet_model(self) -> Source:
        link = self.paths.links / "comet" / self.comet_source.cache_name
        return Source(self.comet_source.key, link, self.paths.root, is_downloaded=True)

    @property
    def sources(self) -> list[Source]:
        models = {"bertscore": self.bertscore_model, "comet": self.comet_model}
        return [model for scorer, model in models.items() if self._is_used(scorer)]

    @property
    def warnings(self) -> list[Path]:
        jobs = [f"import_translations/{name}" for name in self.not_decoded]
        jobs += [f"import_scores/{name}" for name in self.score_tables]
        return [self.paths.warnings(job) for job in (*jobs, "score_tables")]

    @property
    def files(self) -> list[Path]:
        return [self.paths.table("scores"), self.paths.sentence_scores, self.paths.resamples]

    @property
    def quoted_run(self) -> Run | None:
        """For the report's examples: the primary run, or the first one where that has no translations."""
        study = self.study
        runs = [run for run in self.runs.values() if run.system != COPY and not run.one_job_per_direction]
        primary = (
            r for r in runs if r.system == study.primary_system and r.beam in (None, study.primary_beam)
        )
        return next(primary, runs[0] if runs else None)

    @property
    def examples(self) -> list[Path]:
        if (run := self.quoted_run) is None:
            return []
        targets = {target for _, target in run.directions}
        return [run.folder / code for code in self.study.languages if code in targets][:3]
