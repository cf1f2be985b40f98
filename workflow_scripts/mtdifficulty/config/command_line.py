"""Snakemake expands a study's YAML before it reads the Snakefile. Only its profile is read earlier."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mtdifficulty import UserError
from mtdifficulty.config.yaml_text import parse_yaml, read_config
from mtdifficulty.files import RUN_VARIABLE


def config_options(arguments: Sequence[str]) -> argparse.Namespace:
    """`configfile` and `config`, each with a list of values for every time that it is given."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, action="append", default=[])
    parser.add_argument("--config", "-C", nargs="*", action="append", default=[])
    return parser.parse_known_args(arguments)[0]


def exit_on_bad_yaml() -> None:
    """Called by profiles/default/config.yaml."""
    if RUN_VARIABLE in os.environ:  # a job takes the study from its run
        return
    given = config_options(sys.argv[1:])
    try:
        for path in (path for use in given.configfile for path in use):
            read_config(path)
        for entry in (entry for use in given.config for entry in use):
            key, _, value = entry.partition("=")
            if value.lstrip().startswith(("[", "{", "&")):
                parse_yaml(value, f"--config {key}")
    except UserError as error:
        sys.exit(f"Error: {error}")
