"""Where Snakemake 9 would keep a stale result, delete a finished model or waste time, and has no hook."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import _IOFile
from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase

from mtdifficulty.files import is_superseded
from mtdifficulty.models import finished


def rerun_unfinished_jobs() -> None:
    """A job that began is run again until the main process has seen it succeed.

    Snakemake records a failed job's new params and inputs as if it had succeeded, and minds its mark of
    "incomplete" only on a file that exists. What was made from the job's old outputs would count as current.
    """
    postprocess = Job.postprocess

    async def postprocess_and_mark(job: Job, *, error: bool = False, **options: Any) -> None:
        if is_superseded():  # the outputs and the marks are another run's by now
            return
        try:
            await postprocess(job, error=error, **options)
        finally:
            if error or not job.dag.workflow.is_main_process:
                job.register()

    async def marked_outputs(persistence: PersistenceBase, job: Job) -> list[Any]:
        marked = persistence._filter_incomplete_keys(map(str, job.output))
        return [path for path in job.output if path in marked]

    Job.postprocess = postprocess_and_mark
    PersistenceBase.incomplete = marked_outputs


def keep_finished_models() -> None:
    """Snakemake deletes a job's outputs before it starts and when it fails. A model's are set aside."""

    def after_setting_aside(delete: Callable[..., Any]) -> Callable[..., Any]:
        async def method(job: Job, *arguments: Any, **options: Any) -> None:
            for path in job.output:
                finished.set_aside(Path(path))
            await delete(job, *arguments, **options)

        return method

    for name in ("remove_existing_output", "cleanup"):
        setattr(Job, name, after_setting_aside(getattr(Job, name)))


def read_each_input_once() -> None:
    """Snakemake hashes a finished job's inputs once for each output: the corpus 31 times for its split."""
    checksum = _IOFile.checksum
    known: dict[tuple[object, ...], str | None] = {}

    async def remembered(file: _IOFile, *arguments: Any, **options: Any) -> str | None:
        if not Path(file).exists():
            return None
        status = Path(file).stat()
        key = (str(file), status.st_ino, status.st_size, status.st_ctime_ns, *arguments, *options.items())
        if key not in known:
            known[key] = await checksum(file, *arguments, **options)
        return known[key]

    _IOFile.checksum = remembered


def forget_forced_models(workflow: Any) -> None:
    """So that --force and its kin really train again."""
    dag = workflow.dag
    for job in dag.jobs:
        forced = job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        if forced and not workflow.touch and not workflow.async_run(workflow.persistence.incomplete(job)):
            for path in job.output:
                finished.forget(Path(path))
