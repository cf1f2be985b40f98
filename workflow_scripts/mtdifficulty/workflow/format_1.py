"""Results of format 1 have no records. Each job that is shown to be up to date gets them, and the rest run.

The evidence is Snakemake's own record, where it is of this very file, and else settings.json. A training
job that runs for want of evidence takes back its finished model.
"""

import json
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
from mtdifficulty.workflow.own_files import content
from mtdifficulty.workflow.records import FOLDER, Records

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
# The costly rules, and those just before them: the version in format 1, and further settings that count.
_WORTH_KEEPING: dict[str, tuple[int, tuple[str, ...]]] = {
    "align_costep": (1, ()),
    "split_corpus": (1, ()),
    "subwords": (1, ()),
    "train": (3, ()),
    "train_language_model": (3, ()),
    "translate": (2, ()),
    "train_fairseq": (1, ()),
    "translate_fairseq": (1, ()),
    "check_hub_languages": (1, ()),
    "translate_hub": (2, ()),
    "lay_out_translations": (1, ()),
    "split_pair_corpus": (1, ()),
    "prepare_pair": (1, ()),
    "finetune": (3, ()),
    "translate_finetuned": (2, ()),
    "xmi": (2, ("scoring.resamples",)),
    "bertscore": (2, ("scoring.resamples", "scoring.bertscore")),
    "comet": (1, ("scoring.comet",)),
    "tag_with_trankit": (1, ("indicators",)),
}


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
        if not all(Path(output).exists() for output in job.output) or not self._is_whole(job):
            return False
        snakemake, made = self._snakemake, min(_time(Path(output)) for output in job.output)
        if all(map(self._is_known_to_snakemake, job.output)):
            if snakemake.params_changed(job) or any(snakemake.input_changed(job)):
                return False
        elif not self._has_same_settings(job):
            return False
        inputs = [] if job.rule.name in _CORPUS_SETTINGS else job.input
        return all(self._is_unchanged(job, path, made) for path in inputs if Path(path).exists())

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

    def _has_same_settings(self, job: Job) -> bool:
        """The user's own files left no checksum, so what reads one is made again, unless it is a corpus."""
        if own_files := job.params.get("content"):
            first = Path(job.output[0])
            provenance = (first if first.is_dir() else first.parent) / "provenance.json"
            if not provenance.exists() or own_files != [json.loads(provenance.read_bytes())["sha256"]]:
                return False
        if self._records.is_link(job.output[0]):
            return True
        if job.rule.name not in _WORTH_KEEPING:
            return False
        version, more = _WORTH_KEEPING[job.rule.name]
        keys = _CORPUS_SETTINGS.get(job.rule.name, (*_SYSTEM_SETTINGS, *more))
        earlier = _study(json.dumps(self._found["settings"]))
        # A section is unsettled where it was changed and no run has reached the report since.
        unsettled = {key.split(".")[0] for key in keys} & {*self._found.get("unsettled", [])}
        same = earlier is not None and attrgetter(*keys)(earlier) == attrgetter(*keys)(self._study)
        if earlier and job.rule.name == "split_corpus":  # one that is trained on needs all three splits
            same &= bool(earlier.systems_of(ScratchSystem) or not self._study.systems_of(ScratchSystem))
        return same and not unsettled and job.params.get("version") == version

    def _is_whole(self, job: Job) -> bool:
        first = Path(job.output[0])
        if job.rule.name == "subwords":
            return _is_subword_model(first)
        if job.rule.name in ("translate", "translate_fairseq"):
            rows = _lines(self._records.results / "corpus" / f"test.{first.name}")
            if any(
                (_lines(first / f"{source}.txt"), _lines(first / f"{source}.csv")) != (rows, rows + 1)
                for source in job.params.sources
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
