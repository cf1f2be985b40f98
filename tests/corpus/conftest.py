import json
from types import SimpleNamespace

import pandas as pd
import pytest


@pytest.fixture
def write_folder(tmp_path):
    def write(files, name="source"):
        for relative, lines in files.items():
            path = tmp_path / name / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(lines if isinstance(lines, bytes) else "".join(f"{x}\n" for x in lines).encode())
        return tmp_path / name

    return write


@pytest.fixture
def split(cli, tmp_path_factory):
    """Runs the splitting step. Returns its message where it refuses, and otherwise what it wrote."""

    def run(source, languages, *options, seed=1, **corpus):
        output = tmp_path_factory.mktemp("corpus")
        settings = json.dumps({"format": "lines", "source": str(source), **corpus})
        arguments = ["--settings", settings, "--seed", seed, "--output", output, *options]
        result = cli("step", "split-corpus", source, *languages, *arguments)
        if result.exit_code:
            assert not any(output.iterdir())
            return result.stderr

        def table(name):
            return pd.read_csv(output / name, keep_default_na=False, dtype={"id": str})

        return SimpleNamespace(
            folder=output,
            files={p.name: p.read_bytes() for s in ("train", "valid", "test") for p in output.glob(f"{s}.*")},
            lines=lambda name: (output / name).read_bytes().decode().split("\n")[:-1],
            table=table,
            steps=table("steps.csv").set_index("step"),
            findings="\n".join(table("findings.csv")["message"]),
            provenance=json.loads((output / "provenance.json").read_text()),
        )

    return run
