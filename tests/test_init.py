from pathlib import Path

import pytest

from mtdifficulty import WORKFLOW
from mtdifficulty.config import load_study, read_config


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name):
    return load_study(read_config(Path(f"{name}.yaml")))


def test_the_study_has_the_papers_models_unless_small_ones_are_asked_for(cli):
    assert cli("init").exit_code == cli("init", "quick.yaml", "--small").exit_code == 0
    paper, small = written("mystudy"), written("quick")
    assert (paper.model.width, paper.model.encoder_layers) == (512, 6)
    assert (small.name, small.model.encoder_layers, small.corpus.source) == ("quick", 1, "data/mycorpus")
    assert "executor: slurm" in Path("profiles/slurm/config.yaml").read_text()


@pytest.mark.parametrize("name", ["no", "1.10", "étude"])
def test_a_name_stays_as_typed(cli, name):
    cli("init", name)
    assert written(name).name == name


def test_nothing_is_overwritten(cli):
    cli("init")
    edited = [Path("mystudy.yaml"), Path("profiles/slurm/config.yaml")]
    for path in edited:
        path.write_text("my edits")
    assert cli("init", "--small").stdout.count("Kept") == 2
    assert [path.read_text() for path in edited] == ["my edits"] * 2


def test_a_shipped_study_comes_with_the_tables_that_it_names(cli):
    cli("init", "mine", "--like", "published-scores")
    study = written("mine")
    for path in [study.systems["ploeger"].source, *study.predictors.tables]:
        assert Path(path).read_bytes() == (WORKFLOW / path).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["init", "../outside"], "cannot name a study"),
        (["init", "--like", "pretraind"], "The nearest is 'pretrained'"),
        (["init", "--like", "demo-beams"], "no shipped study"),
        (["init", "--like", "demo", "--small"], "--small is for a corpus of your own"),
        (["run", "--configfile", "mystudy.yaml"], "`mtdifficulty init` writes one"),
        (["run", "--configfile", "configs/demo.yaml", "corpus"], "A target goes before --configfile"),
        (["run", "--configfile", "a.yaml", "--configfile", "b.yaml"], "run --configfile a.yaml b.yaml"),
        (["demo", "-n", "--languages", "da sv", "--config", "device=cpu"], "Only the last --config would"),
        (["run", "--configfile", WORKFLOW / "Makefile"], "is not valid YAML"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(cli, monkeypatch, arguments, message):
    monkeypatch.setattr("os.execv", lambda *_: pytest.fail("Snakemake was started"))
    result = cli(*arguments)
    assert result.exit_code == 1 and message in result.stderr
    assert not list(Path().iterdir())
