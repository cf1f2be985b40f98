"""Running the real workflow in a folder."""

import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
import yaml


def command(folder, study, *options):
    """The command line for a study, whose file this writes. With no study, for config.yaml."""
    arguments = [sys.executable, "-m", "mtdifficulty", "run", *map(str, options)]
    if study is None:
        return arguments
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    return [*arguments, "--configfile", "study.yaml"]


def _start(folder, study, options, **more):
    environment = os.environ | {"MTDIFFICULTY_CACHE": str(folder / "cache")}
    return subprocess.Popen(
        command(folder, study, *options),
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **more,
    )


def run(folder, study, *options, succeeds=True, **more):
    """Returns all that the workflow printed. `more` goes to Popen."""
    with _start(folder, study, options, **more) as process:
        printed = process.communicate()[0]
    assert (process.returncode == 0) == succeeds, printed[-6000:]
    return printed


@contextmanager
def running(folder, study, *options, until):
    """Snakemake's process, once `until()` holds. Leaving the block kills it and all that it started."""
    with _start(folder, study, options, start_new_session=True) as process:
        try:
            while not until():
                assert process.poll() is None, process.stdout.read()[-6000:]
                time.sleep(0.02)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def kill_alone(snakemake):
    """Returns the processes of its jobs, which go on."""
    orphans = psutil.Process(snakemake.pid).children(recursive=True)
    snakemake.kill()
    snakemake.wait()
    return orphans


def wait_for(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.05)


def jobs(printed):
    """How many jobs of each rule were started, or in a dry run, would be."""
    return Counter(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", printed, re.MULTILINE))
