"""results/<name>/records/: for each output, the settings and inputs that made it, and its own checksums.

A record holds neither a time nor the study's name, so it stays true when the folder is renamed, copied or
restored. A job is up to date only where the records of all its outputs agree with the files and the config.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from snakemake.jobs import Job

from mtdifficulty.files import write_json
from mtdifficulty.workflow.provenance.checksums import checksums

Record = dict[str, Any]
FOLDER = "records"


class Records:
    def __init__(self, results: Path, links: Path, read_only: bool) -> None:
        """`links` is the folder of links to the download cache."""
        self.results, self._links, self._read_only = results, links, read_only
        self._own_folder = re.compile(rf"(?<![\w./-]){re.escape(results.as_posix())}(?![\w.-])")
        self._known: dict[str, Record | None] = {}

    def _path(self, output: str) -> Path:
        return self.results / FOLDER / f"{Path(output).relative_to(self.results)}.json"

    def read(self, output: str) -> Record | None:
        """None where no job has begun to make it. Empty where none has finished, or the record is damaged."""
        if not Path(output).is_relative_to(self.results):
            return None
        if output not in self._known:
            try:
                record = json.loads(self._path(output).read_bytes())
                self._known[output] = {key: dict(record[key]) for key in ("params", "inputs", "files")}
            except FileNotFoundError:
                self._known[output] = None
            except (ValueError, KeyError, TypeError):
                self._known[output] = {}
        return self._known[output]

    def _write(self, output: str, record: Record) -> None:
        self._known[output] = record
        if not self._read_only:
            write_json(self._path(output), record)

    def begin(self, job: Job) -> None:
        for output in job.output:
            self._write(output, {})

    def finish(self, job: Job) -> None:
        """Snakemake also calls this for a job that failed. Its outputs are missing, or are deleted next."""
        if all(Path(output).exists() for output in job.output):
            made_from = {"rule": job.rule.name, "params": self.params(job), "inputs": self._inputs(job)}
            for output in job.output:
                self.accept(output, made_from)

    def accept(self, output: str, made_from: Record) -> None:
        """Records the output's files as they are now."""
        self._write(output, made_from | {"files": {} if self.is_link(output) else checksums(Path(output))})

    def _without_name(self, text: str) -> str:
        return self._own_folder.sub("results/<name>", text)

    def params(self, job: Job) -> dict[str, Any]:
        """Those that Snakemake watches: not the functions of a job's input, output or resources."""
        watched = {name: value for name, value in job.params.items() if value in job.non_derived_params}
        return dict(json.loads(self._without_name(json.dumps(watched, default=str))))

    def is_link(self, path: str) -> bool:
        """The cache may be emptied at any time, so what a link points to is not checked."""
        return Path(path).is_relative_to(self._links)

    def is_compared(self, path: str) -> bool:
        """Whether an input counts by its content. A model in the cache is large, so its time counts."""
        return not (self.is_link(path) and Path(path).is_dir())

    def _content(self, path: str) -> str | None:
        if not Path(path).exists() or not self.is_compared(path):
            return None
        found = checksums(Path(path))
        if not Path(path).is_dir():
            return next(iter(found.values()), None)
        names = (self.read(path) or {}).get("files", found)  # not a file that someone has put beside ours
        return hashlib.sha256(ascii([(name, found.get(name)) for name in sorted(names)]).encode()).hexdigest()

    def _inputs(self, job: Job) -> dict[str, str | None]:
        return {self._without_name(path): self._content(path) for path in job.input}

    def inputs_differ(self, job: Job) -> bool:
        now = self._inputs(job)
        return any(
            before.keys() != now.keys()
            or any(before[path] and content and before[path] != content for path, content in now.items())
            for before in ((self.read(output) or {}).get("inputs", now) for output in job.output)
        )

    def damaged_files(self, output: str) -> list[Path]:
        """The files of an output that are missing, or no longer as its job wrote them."""
        if not (recorded := (self.read(output) or {}).get("files")):
            return []
        path, found = Path(output), checksums(Path(output))
        return [path / name for name, checksum in recorded.items() if found.get(name) != checksum]
