"""Where Snakemake 9 has no hook, and would delete finished models or another run's outputs, or waste time."""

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


def drop_default_rate_limit(workflow: Any) -> None:
    """Under a limit, each finished job leaves a timer that examines all waiting jobs again every second."""
    limit = workflow.scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def forget_forced_models(workflow: Any) -> None:
    """So that --force and its kin really train again."""
    dag = workflow.dag
    for job in dag.jobs:
        forced = job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        if forced and not workflow.touch:
            for path in job.output:
                finished.forget(Path(path))
