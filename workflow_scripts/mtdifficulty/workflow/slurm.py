"""Gaps in Snakemake's SLURM plugin."""

import shlex
from typing import Any


def start_jobs_with(python: str) -> None:
    """The plugin, and the one inside each job, would leave the interpreter's path unquoted."""
    import snakemake_executor_plugin_slurm as plugin
    import snakemake_executor_plugin_slurm_jobstep as job_step

    for executor in (plugin.Executor, job_step.Executor):
        executor.get_python_executable = lambda self: python
    _quote_for_the_shell()


def _quote_for_the_shell() -> None:
    """Snakemake quotes a job's arguments as Python does, so a shell expands a $ beside an apostrophe."""
    from snakemake_interface_executor_plugins import utils

    as_python = utils.format_cli_value

    def as_shell(value: Any, quote: bool = False, base64_encode: bool = False) -> str:
        if isinstance(value, str) and quote and not base64_encode:
            return shlex.quote(value)
        return as_python(value, quote, base64_encode)

    utils.format_cli_value = as_shell


def resubmit_preempted_jobs() -> None:
    """The plugin waits for ever for a job that pre-emption has ended. It retries one taken for cancelled.

    A job that SLURM restarts by itself is not affected: squeue shows it as pending.
    """
    import snakemake_executor_plugin_slurm as plugin

    query = plugin.query_job_status

    async def query_with_preempted_as_cancelled(*arguments: Any) -> Any:
        states, seconds = await query(*arguments)
        return states and {
            job: state.replace("PREEMPTED", "CANCELLED") for job, state in states.items()
        }, seconds

    plugin.query_job_status = query_with_preempted_as_cancelled
