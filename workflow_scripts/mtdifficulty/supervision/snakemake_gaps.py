"""Where Snakemake 9 would delete a finished model or another run's outputs, and has no hook."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.jobs import Job

from mtdifficulty.files import is_superseded
from mtdifficulty.models import finished


def leave_outputs_to_later_runs() -> None:
    """The Snakemake inside a cluster job that a killed run left would touch or delete its job's outputs."""
    postprocess = Job.postprocess

    async def unless_superseded(job: Job, **options: Any) -> None:
        if not is_superseded():
            await postprocess(job, **options)

    Job.postprocess = unless_superseded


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


def forget_forced_models(workflow: Any) -> None:
    """So that --force and its kin really train again."""
    dag = workflow.dag
    for job in dag.jobs:
        forced = job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        if forced and not workflow.touch:
            for path in job.output:
                finished.forget(Path(path))
