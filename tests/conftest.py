import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from mtdifficulty.cli import main


def pytest_collection_modifyitems(items):
    """The long runs go first, so that neither process is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("workflow", "finetuning", "models"))


@pytest.fixture(scope="session")
def test_data():
    """The folder of real corpora and treebanks, which is not part of the project."""
    folder = os.environ.get("MTDIFFICULTY_TEST_DATA")
    if not folder:
        pytest.skip("MTDIFFICULTY_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs a subcommand in this process. The result has exit_code, stdout and stderr."""
    return lambda *arguments: CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
