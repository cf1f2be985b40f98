"""Results of format 1 have no records. Each job that is shown to be up to date gets them, and the rest run.

The evidence is Snakemake's own record, where it is of this very file, and else settings.json. A training
job that runs for want of evidence takes back its finished model.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

from snakemake.jobs import Job
from snakemake.persistence.file import FilePersistence

from mtdifficulty import UserError
from mtdifficulty.config import load_study, record
from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.files import write_json
from mtdifficulty.models import finished, precision
from mtdifficulty.workflow.provenance.checksums import content
from mtdifficulty.workflow.provenance.records import FOLDER, Records

_SLACK = 1  # second. An archive may round a file's time.
_SYSTEM_SETTINGS = (
    *("languages", "directions", "preparation", "subwords", "systems"),
    *("seeds", "decoding", "precision", "scoring.late_epoch"),
)
# Only these settings and the source's checksum count here, since a new split could lose rows, and so models.
_CORPUS_SETTINGS = {
    "align_costep": ("languages", "corpus", "preparation"),
    "split_corpus": ("languages", "corpus", "preparation"),
    "split_pair_corpus": ("corpus", "preparation", "systems"),
}
# The costly rules, and those just before them: the version in format 1, and the params that it had too.
# With the inputs, those params decide the result.
_WORTH_KEEPING: dict[str, tuple[int, tuple[str, ...]]] = {
    "align_costep": (1, ("sha256", "languages", "originals", "aligner")),
    "split_corpus": (1, ("languages", "settings", "seed", "trains")),
    "subwords": (1, ("settings",)),
    "train": (3, ("recipe",)),
    "train_language_model": (3, ("recipe",)),
    "translate": (2, ("precision",)),
    "train_fairseq": (1, ("engine", "recipe")),
    "translate_fairseq": (1, ()),
    "check_hub_languages": (1, ("models", "settings")),
    "translate_hub": (2, ("models", "beams", "settings")),
    "lay_out_translations": (1, ("targets",)),
    "split_pair_corpus": (1, ("languages", "settings", "seed")),
    "prepare_pair": (1, ("settings",)),
    "finetune": (3, ("baseline", "recipe")),
    "translate_finetuned": (2, ("precision",)),
    "xmi": (2, ("resamples",)),
    "tag_with_trankit": (1, ()),
}
_MORE_SETTINGS = {"xmi": ("scoring.resamples",), "tag_with_trankit": ("indicators",)}


class Format1:
    def __init__(
        self, records: Records, study: Study, snakemake: FilePersistence, found: dict[str, Any]
    ) -> None:
        self._records, self._study, self._snakemake, self._found = records, study, snakemake, found

    @classmethod
    def open(cls, records: Records, study: Study, snakemake: FilePersistence, read_only: bool) -> Self | None:
        """Notes the settings and the corpus before a run changes them, for the jobs that it leaves out."""
        results = records.results
        note, found = results / FOLDER / "format-1.json", record.read_record(results)
        if found and found["format_version"] == 1:
            found["corpus"] = {
                path.name: [content(path), _time(path)] for path in results.glob("corpus/[!.]*")
            }
            for copy in results.glob("pretrained/[!.]*"):  # once made, it has no job
                records.accept(str(copy), {"params": {}, "inputs": {}})
            if not read_only:
                write_json(note, found)
                precision.follow_trained_models(results, found["settings"])
                record.write_record(results, found["settings"])
            return cls(records, study, snakemake, found)
        try:
            return cls(records, study, snakemake, json.loads(note.read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def is_current(self, job: Job) -> bool:
        version, params = _WORTH_KEEPING.get(job.rule.name, (None, ()))
        if not self._records.is_link(job.output[0]) and job.params.get("version", 0) != version:
            return False
        if job.params.get("scripts"):  # format 1 always asked a pretrained model for the usual script
            return False
        if not all(Path(output).exists() for output in job.output) or not self._is_whole(job):
            return False
        ours = self._in_results(job.input)
        users = [content(Path(path)) for path in job.input if path not in ours]
        if all(map(self._is_known_to_snakemake, job.output)):
            same = self._matches_snakemakes_record(job, params, users)
        else:
            same = self._has_same_settings(job, users)
        made = min(_time(Path(output)) for output in job.output)
        inputs = [] if job.rule.name in _CORPUS_SETTINGS else [path for path in ours if Path(path).exists()]
        return same and all(self._is_unchanged(job, path, made) for path in inputs)

    def _in_results(self, paths: Iterable[str]) -> set[str]:
        return {path for path in paths if Path(path).is_relative_to(self._records.results)}

    def _matches_snakemakes_record(self, job: Job, params: Sequence[str], checksums: list[str]) -> bool:
        """It has the params' values without their names. One of them lists the checksums of users' files."""
        values = [f"--seed={job.params.seed}" if name == "seed" else job.params[name] for name in params]
        plain = json.loads(json.dumps([*values, *filter(None, [checksums])], default=str))
        return all(
            set(map(repr, plain)) <= set(known.params or ())
            and self._in_results(known.input or ()) == self._in_results(job.input)
            for known in map(self._snakemake.metadata, job.output)
        )

    def _is_known_to_snakemake(self, output: str) -> bool:
        """After a backup was restored, its record is of another file of that name."""
        known = self._snakemake.metadata(output)
        return bool(known and known.endtime and abs(known.endtime - _time(Path(output))) <= _SLACK)

    def _is_unchanged(self, job: Job, path: str, made: float) -> bool:
        """Whether an input is as it was at the time `made`."""
        if not Path(path).is_file():
            return _time(Path(path)) <= made
        checksum, time = content(Path(path)), _time(Path(path))
        recorded = self._snakemake.input_checksums(job, path)
        if recorded == {f"sha256:{checksum}"}:
            return True
        if None not in recorded and all(map(self._is_known_to_snakemake, job.output)):
            return False
        if Path(path).parent == self._records.results / "corpus":  # this run may have split it again
            before, time = self._found["corpus"].get(Path(path).name, [None, time])
            return checksum == before and time <= made
        return time <= made

    def _has_same_settings(self, job: Job, checksums: list[str]) -> bool:
        """The user's own files left no checksum, so what reads one is made again, unless it is a corpus."""
        if checksums:
            first = Path(job.output[0])
            provenance = (first if first.is_dir() else first.parent) / "provenance.json"
            if not provenance.exists() or checksums != [json.loads(provenance.read_bytes())["sha256"]]:
                return False
        if self._records.is_link(job.output[0]):
            return True
        keys = _CORPUS_SETTINGS.get(
            job.rule.name, (*_SYSTEM_SETTINGS, *_MORE_SETTINGS.get(job.rule.name, ()))
        )
        earlier = _study(json.dumps(self._found["settings"]))
        # A section is unsettled where it was changed and no run has reached the report since.
        unsettled = {key.split(".")[0] for key in keys} & {*self._found.get("unsettled", [])}
        same = earlier is not None and attrgetter(*keys)(earlier) == attrgetter(*keys)(self._study)
        if earlier and job.rule.name == "split_corpus":  # one that is trained on needs all three splits
            same &= bool(earlier.systems_of(ScratchSystem) or not self._study.systems_of(ScratchSystem))
        return same and not unsettled

    def _is_whole(self, job: Job) -> bool:
        first = Path(job.output[0])
        if job.rule.name == "subwords":
            return _is_subword_model(first)
        if job.rule.name in ("translate", "translate_fairseq"):
            rows = _lines(self._records.results / "corpus" / f"test.{first.name}")
            if any(
                (_lines(first / f"{source}.txt"), _lines(first / f"{source}.csv")) != (rows, rows + 1)
                for source in self._study.sources_into(first.name)
            ):
                return False
        folders = [
            Path(path) for path in job.output if Path(path).is_dir() and not self._records.is_link(path)
        ]
        return not finished.is_damaged(first.parent) and all(
            path.stat().st_mtime <= _time(folder) + _SLACK
            for folder in folders
            for path in (folder, *folder.glob("[!.]*"))
        )


@cache
def _study(settings: str) -> Study | None:
    """Loading fills in the defaults of newer settings."""
    try:
        return load_study(json.loads(settings) | {"name": "earlier"})
    except UserError:
        return None


def _time(path: Path) -> float:
    """When Snakemake saw the job of this output end."""
    stamp = path / ".snakemake_timestamp"
    return (stamp if not path.is_symlink() and stamp.exists() else path).lstat().st_mtime


def _lines(path: Path) -> int:
    return path.read_bytes().count(b"\n") if path.exists() else -1


def _is_subword_model(path: Path) -> bool:
    from mtdifficulty.models.subwords import Vocabulary

    try:
        Vocabulary(path)
    except UserError:
        return False
    return True
