"""One call of Snakemake: loading its study, and what is done before and after its jobs."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mtdifficulty import UserError, downloads
from mtdifficulty.config import load_study, read_config, record
from mtdifficulty.extras import require_extras
from mtdifficulty.files import RUN_VARIABLE
from mtdifficulty.models import finished
from mtdifficulty.workflow import lock, patches, plain_errors
from mtdifficulty.workflow.launch import conclusion
from mtdifficulty.workflow.paths import WEIGHTS
from mtdifficulty.workflow.plan import Plan
from mtdifficulty.workflow.resources import Resources

# -P: a script of the user's, such as random.py, is not imported in place of a module.
_PYTHON = f"{shlex.quote(sys.executable)} -P"
STEP = f"{_PYTHON} -m mtdifficulty step"
_LEAVE_NO_RESULTS = ("measure_costs", "estimate")


class Session:
    @plain_errors()
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        if workflow.is_main_process or RUN_VARIABLE not in os.environ:
            for path in workflow.overwrite_configfiles:
                read_config(Path(path))
            study = load_study(config)
        else:
            study = lock.study_of_this_run()
        require_extras(study)
        self._workflow, self.plan = workflow, Plan.of(study)
        self.resources = Resources(self.plan, workflow)
        self.cache = downloads.cache_folder(study.cache)
        earlier = record.read_record(self.plan.paths.root)
        patches.use_our_records(study, self.plan.paths, when_opened=self._choose_settings)
        if workflow.remote_exec:
            patches.quote_cluster_commands(_PYTHON)
        if workflow.is_main_process:
            downloads.remove_dead_links(self.plan.paths.links)
            if earlier:
                self._warn_of_new_languages(earlier["settings"])

    def _warn_of_new_languages(self, earlier: Mapping[str, Any]) -> None:
        study = self.plan.study
        if study.corpus is None or study.corpus.format == "costep" or not earlier.get("corpus"):
            return
        known = {*earlier["languages"], *earlier["corpus"].get("pool", ()), *study.added}
        new = [code for code in study.languages if code not in known]
        if new and any(path.exists() for path in self.plan.of_each_model(WEIGHTS)):
            message = (
                "Warning: a new language usually changes some rows of the corpus, and then every finished "
                f"model is trained again. To keep them, write 'added: [{', '.join([*study.added, *new])}]' "
                "under corpus."
            )
            print(message, file=sys.stderr)

    @plain_errors()
    def _choose_settings(self) -> None:
        """Those of Snakemake's that a profile cannot give. Only a run has them, not a look at its rules."""
        if (workflow := self._workflow).scheduling_settings is None:
            return
        if workflow.remote_exec:
            # A job that a killed run left behind would fail, and delete what the next run has made.
            workflow.execution_settings.keep_incomplete = True
        elif workflow.is_main_process and workflow.execution_settings.no_hooks:
            raise UserError("Leave out --no-hooks: the hooks take the study's lock and keep finished models.")
        # Under a limit, each finished job leaves a timer that examines all waiting jobs again every second.
        limit = workflow.scheduling_settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):  # the default
            workflow.scheduling_settings.max_jobs_per_timespan = None

    def cache_entry(self, wildcards: Any, output: Any) -> Path:
        """A param: what a rule's link is to point to."""
        return self.cache / Path(output[0]).relative_to(self.plan.paths.links)

    @plain_errors()
    def start(self) -> None:
        workflow, study, results = self._workflow, self.plan.study, self.plan.paths.root
        if not workflow.is_main_process:
            return
        workflow.persistence.require_whole_inputs()
        lock.begin_run(study, results)
        jobs = list(workflow.dag.needrun_jobs())
        if any(job.rule.name not in _LEAVE_NO_RESULTS for job in jobs):
            record.write_record(results, record.settings_of(study))
        for folder in _model_folders(jobs):
            finished.hold(folder)
        if not workflow.touch:
            for folder in _model_folders(filter(self._is_forced, jobs)):
                finished.forget(folder)  # so that --force and its kin really train again
        if workflow.non_local_exec:
            patches.quote_cluster_commands(_PYTHON)
            patches.resubmit_preempted_jobs()

    def _is_forced(self, job: Any) -> bool:
        dag = self._workflow.dag
        return job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)

    def succeed(self) -> None:
        self._release_models()
        wants_report = any(job.rule.name == "write_report" for job in self._workflow.dag.jobs)
        if wants_report and self.plan.paths.findings.exists():
            print(conclusion(self.plan.paths))

    def fail(self) -> None:
        self._release_models()
        for warning in lock.full_disks(self.plan.paths.root, self.cache):
            print(warning, file=sys.stderr)

    def _release_models(self) -> None:
        if self._workflow.is_main_process and RUN_VARIABLE in os.environ:  # only the run that has the lock
            for folder in _model_folders(self._workflow.dag.jobs):
                finished.release(folder)


def _model_folders(jobs: Iterable[Any]) -> list[Path]:
    return [path.parent for job in jobs for path in map(Path, job.output) if path.name == WEIGHTS]
