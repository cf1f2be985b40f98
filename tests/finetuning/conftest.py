import pytest

from mtdifficulty.config import load_study
from mtdifficulty.files import write_lines
from tiny_bart import save_bart
from toy_corpus import sentences, tiny_study


@pytest.fixture(scope="session")
def barts(tmp_path_factory):
    """By layout, a folder and transformers' own model."""
    folders = {layout: tmp_path_factory.mktemp(layout) for layout in ("bart", "mbart")}
    return {layout: (folder, save_bart(folder, layout)) for layout, folder in folders.items()}


@pytest.fixture
def study():
    """Makes a study of da and en whose one system has these settings."""

    def make(**settings):
        system = {"kind": "finetuned", "pretrained": "bart", "language": "en"} | settings
        training = {"optimizer": "adam", "learning_rate": 0.003}
        return load_study(tiny_study(languages=["da", "en"], systems={"bart": system}, training=training))

    return make


@pytest.fixture
def prepare(tmp_path, cli, study):
    """Runs prepare-pair into tmp_path/prepared, on the toy corpus with these further rows in each split."""

    def run(pretrained, more=(), **settings):
        for column, language in enumerate(("da", "en")):
            for seed, (split, rows) in enumerate([("train", 300), ("valid", 20), ("test", 10)]):
                lines = sentences(language, rows, seed) + [row[column] for row in more]
                write_lines(tmp_path / f"{split}.{language}", lines)
        made = study(**settings)
        options = [
            "--settings",
            made.systems["bart"].preparation("da", made.preparation.seed, made.subwords).model_dump_json(),
        ]
        options += ["--corpus", tmp_path, "--pretrained", pretrained, "--output", tmp_path / "prepared"]
        return cli("step", "prepare-pair", *options)

    return run
