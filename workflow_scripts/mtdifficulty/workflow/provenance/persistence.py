"""Snakemake decides what to run from the records in the results, and not from .snakemake/ or files' times."""

from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.exceptions import WorkflowError
from snakemake.jobs import Job
from snakemake.logging import logger
from snakemake.persistence import ParamsChange
from snakemake.persistence.file import FilePersistence

from mtdifficulty import UserError
from mtdifficulty.config.study import Study
from mtdifficulty.workflow.paths import Paths
from mtdifficulty.workflow.provenance.format_1 import Format1
from mtdifficulty.workflow.provenance.records import Records


class Persistence(FilePersistence):
    """Only the main process reads and writes records. The Snakemake inside a cluster job just runs it."""

    def __init__(self, study: Study, paths: Paths, *, dag: DAG, **options: Any) -> None:
        super().__init__(dag=dag, **options)
        workflow = dag.workflow
        self._is_main = workflow.is_main_process
        read_only = workflow.dryrun or not self._is_main
        self.records = records = Records(paths.root, paths.links, read_only)
        self._format_1 = Format1.open(records, study, FilePersistence(dag=dag), read_only)
        self._reported: set[Path] = set()

    def started(self, job: Job, external_jobid: str | None = None) -> None:
        if self._is_main:
            try:
                self.records.begin(job)
            except UserError as error:
                raise WorkflowError(str(error)) from None

    async def finished(self, job: Job) -> None:
        if self._is_main:
            try:
                self.records.finish(job)
            except UserError as error:
                raise WorkflowError(str(error)) from None

    async def incomplete(self, job: Job) -> list[str]:
        """A job that did not finish has empty records, which `input_changed` finds."""
        return []

    def has_metadata(self, job: Job) -> bool:
        """Snakemake would keep a result that has none. It asks this before it compares anything."""
        unrecorded = job.output and all(self.records.read(output) is None for output in job.output)
        if self._is_main and unrecorded and self._format_1 and self._format_1.is_current(job):
            self.records.finish(job)
        return True

    def has_outdated_metadata(self, job: Job) -> bool:
        return False

    def params_changed(self, job: Job, file: str | None = None) -> ParamsChange:
        change = ParamsChange()
        if self._is_main:
            now = _shown(self.records.params(job))
            for output in job.output:
                if record := self.records.read(output):
                    before = _shown(record["params"])
                    change |= ParamsChange(before - now, now - before, {output})
        return change

    def input_changed(self, job: Job, file: str | None = None) -> Any:
        """Also where an output is unrecorded or damaged. As in Snakemake: those outputs, or a truth value."""
        changed = self._is_main and self._has_changed(job)
        return changed if file else [output for output in job.output if changed]

    def _has_changed(self, job: Job) -> bool:
        records, absent = self.records, [output for output in job.output if not Path(output).exists()]
        damaged = {path for output in job.output for path in records.damaged_files(output)}
        for path in sorted(damaged - self._reported):
            logger.warning(
                f"{path} is {'damaged or edited' if path.exists() else 'missing'}, so it is made again."
            )
        self._reported |= damaged
        if absent:
            # Snakemake itself misses an output only where a job needs it. For a download, that is right.
            self.dag.reason(job).missing_output.update(path for path in absent if not records.is_link(path))
            return False
        return bool(damaged) or not all(map(records.read, job.output)) or records.inputs_differ(job)

    def require_whole_inputs(self) -> None:
        """For a result that no rule of this run can make again, such as the copy of a pretrained model."""
        made = {output for job in self.dag.jobs for output in job.output}
        for path in {path for job in self.dag.needrun_jobs() for path in job.input} - made:
            if damaged := self.records.damaged_files(path):
                raise UserError(f"{damaged[0]} is damaged or missing. Delete {path}, and it is made again.")


def _shown(params: dict[str, Any]) -> set[str]:
    return {f"{name}={value!r}" for name, value in params.items()}
