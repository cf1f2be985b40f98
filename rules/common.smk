import json
import os
import re
import shlex
import shutil
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from mtdifficulty import WORKFLOW, UserError, downloads
from mtdifficulty.config import load_study, read_config, record
from mtdifficulty.extras import require_extras
from mtdifficulty.files import RUN_VARIABLE
from mtdifficulty.workflow import own_files
from mtdifficulty.workflow import persistence
from mtdifficulty.workflow import slurm
from mtdifficulty.workflow import snakemake_gaps
from mtdifficulty.workflow import lock as sole_run


@contextmanager
def plain_errors():
    """Snakemake would wrap any other exception in a traceback."""
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")


with plain_errors():
    if workflow.is_main_process or RUN_VARIABLE not in os.environ:
        for path in workflow.overwrite_configfiles:
            read_config(Path(path))
        STUDY = load_study(config)
    else:
        STUDY = sole_run.study_of_this_run()
    require_extras(STUDY)

OUT = f"results/{STUDY.name}"
TABLES = f"{OUT}/tables"
LOGS = f"{OUT}/logs"
WARNINGS = f"{OUT}/warnings"  # a file per job, from `{STEP} --warnings FILE`
LINKS = f"{OUT}/downloads"  # to the cache
# Kept out of params, like all that depends on the machine, so that another machine reruns nothing.
PYTHON = f"{shlex.quote(sys.executable)} -P"  # -P: a user's own random.py is not imported
STEP = f"{PYTHON} -m mtdifficulty step"
CACHE = downloads.cache_folder(STUDY.cache)
# Any stage may add to these.
DOWNLOADED_FILES = []
SCORE_PARTS = []  # gathered into scores.csv
MORE_RUNS = []  # folders of trained models, gathered into epochs.csv and training.csv
REPORT_TABLES = []  # each is results["<name>"] in the report's sections
WARNING_PARTS = []  # gathered into warnings.csv
REMOTE_SOURCES = {}
LEAVE_NO_RESULTS = ["measure_costs", "estimate"]


def of_kind(kind):
    return [name for name, system in STUDY.systems.items() if system.kind == kind]


def one_of(values):
    """A wildcard constraint that matches exactly these values."""
    return "|".join(re.escape(str(value)) for value in values) or "(?!)"


wildcard_constraints:
    language=one_of(STUDY.languages),
    source=one_of(STUDY.languages),
    target=one_of(STUDY.languages),
    seed=r"\d+",
    beam=r"[1-9]\d*",


persistence.keep_records_in(Path(OUT), Path(LINKS), STUDY)
snakemake_gaps.leave_outputs_to_later_runs()
snakemake_gaps.keep_finished_models()
if workflow.remote_exec:
    slurm.start_jobs_with(PYTHON)

with plain_errors():
    record.read_record(Path(OUT))
    if workflow.is_main_process:
        downloads.remove_dead_links(Path(LINKS))


onstart:
    if workflow.is_main_process:
        with plain_errors():
            workflow.persistence.require_whole_inputs()
            sole_run.begin_run(STUDY, Path(OUT))
            if any(job.rule.name not in LEAVE_NO_RESULTS for job in workflow.dag.needrun_jobs()):
                record.write_record(Path(OUT), record.settings_of(STUDY))
        snakemake_gaps.forget_forced_models(workflow)
        snakemake_gaps.drop_default_rate_limit(workflow)
        if workflow.non_local_exec:
            slurm.start_jobs_with(PYTHON)
            slurm.resubmit_preempted_jobs()


onerror:
    for warning in sole_run.full_disks(Path(OUT), CACHE):
        print(warning, file=sys.stderr)


def growing(first):
    """A resource that doubles with each retry."""
    return lambda wildcards, attempt: first * 2 ** (attempt - 1)


def repeated(option, *columns):
    """An option once for each row of these columns, as words of a command."""
    return [str(word) for row in zip(*columns, strict=True) for word in (option, *row)]


def untracked(value):
    """A param that depends on the machine. Snakemake does not watch one that is a function of the output."""
    return lambda wildcards, output: value


def cache_entry(wildcards, output):
    """What a rule's output in LINKS is to point to."""
    return CACHE / Path(output[0]).relative_to(LINKS)


@plain_errors()
def local_path(source):
    return own_files.checked_path(STUDY, source)


def linked(entry):
    """The study's link to this entry of the cache."""
    DOWNLOADED_FILES.append(f"{LINKS}/{entry}")
    return DOWNLOADED_FILES[-1]


def fetched(source, sha256=None):
    """Where the study finds a URL's file, or a local path as it is."""
    if not downloads.is_remote(source):
        return local_path(source)
    name = downloads.cache_name(source, sha256)
    REMOTE_SOURCES[name] = (source, sha256 or "")
    return linked(f"files/{name}")


def fetched_model(name, suffix=""):
    """Where the study finds a hub model, or a local folder as it is."""
    if Path(local_path(name)).exists() or not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name):
        return local_path(name)
    return linked("models/" + "--".join(Path(name).parts) + suffix)


@cache
@plain_errors()
def source_files(*sources):
    """For an input function: the files behind these results of `fetched` or `local_path`."""
    return [
        path
        for source in sources
        for path in (
            [source] if source in DOWNLOADED_FILES else own_files.listed_files(STUDY, source, Path(OUT))
        )
    ]


@cache
def source_content(*sources):
    """For params: a checksum for each of the user's files or folders, also of files that cannot be inputs."""
    own = [Path(source) for source in sources if source not in DOWNLOADED_FILES]
    return [own_files.content(path) for path in own if path.exists()]


@cache
def awaited_split_file(known_outputs):
    """None once the split is made. Asking is slow, so it is done again only when more outputs are known."""
    try:
        checkpoints.split_corpus.get()
    except IncompleteCheckpointException:
        # Snakemake would wait for the first output alone. Where that exists and another does not, as after
        # adding a language, it would skip the split and hand the job that first file as its input.
        return next((path for path in CORPUS_FILES if not Path(path).exists()), CORPUS_FILES[0])


def split_file(split, language):
    """An input function for one file of the corpus. `language` may hold a wildcard, or be "meta.csv".

    Going through the checkpoint is what lets a file that is rewritten with the same bytes rerun nothing.
    """

    def after_splitting(wildcards):
        if awaited := awaited_split_file(len(checkpoints.created_output)):
            raise IncompleteCheckpointException(checkpoints.split_corpus.rule, awaited)
        return f"{OUT}/corpus/{split}.{language.format(**wildcards)}"

    return after_splitting
