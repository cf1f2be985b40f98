"""All that we replace in other people's code, for want of a public means.

pyproject.toml bounds the version of each patched package, and docs/architecture.md names the test that
fails without each patch.
"""

import shlex
from collections.abc import Callable
from typing import Any

import snakemake.workflow
from snakemake.io import _IOFile
from snakemake.settings.enums import RerunTrigger

from mtdifficulty.config.study import Study
from mtdifficulty.workflow.paths import Paths
from mtdifficulty.workflow.provenance.persistence import Persistence

_is_newer = _IOFile.is_newer


def use_our_records(study: Study, paths: Paths, when_opened: Callable[[], None]) -> None:
    """Snakemake has no option that names another store, and none that stops it from comparing times."""

    def open_store(**options: Any) -> Persistence:
        when_opened()
        store = Persistence(study, paths, **options)

        async def is_newer(file: _IOFile, time: float) -> bool:
            return not store.records.is_compared(file) and await _is_newer(file, time)

        if RerunTrigger.INPUT in store.dag.workflow.rerun_triggers:
            _IOFile.is_newer = is_newer
        return store

    vars(snakemake.workflow).update(FilePersistence=open_store, DbPersistence=open_store)


def quote_cluster_commands(python: str) -> None:
    """The SLURM plugins leave the interpreter's path unquoted, and quote the arguments as Python does.

    So a shell would split the former at a space, and expand a $ beside an apostrophe in the latter.
    """
    import snakemake_executor_plugin_slurm as plugin
    import snakemake_executor_plugin_slurm_jobstep as job_step
    from snakemake_interface_executor_plugins import utils

    for executor in (plugin.Executor, job_step.Executor):
        executor.get_python_executable = lambda self: python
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
