from dataclasses import asdict

import pytest

from mtdifficulty import UserError
from mtdifficulty.arguments import ModelSet
from mtdifficulty.files import read_result, write_json, write_lines
from mtdifficulty.models.progress import Summary
from mtdifficulty.models.tables import gather_runs

EPOCHS = [
    "epoch,train_loss,valid_loss,valid_bleu,updates,seconds,device,precision",
    "1,5.0,4.0,2.5,10,1.0,cpu,fp32",
    "2,4.0,3.0,31.5,20,1.0,cpu,fp32",
]


@pytest.mark.parametrize(
    ("name", "end"), [("summary.json", 20), ("epochs.csv", 0), ("epochs.csv", -31), ("epochs.csv", -20)]
)
def test_a_record_that_is_cut_short_is_refused(tmp_path, name, end):
    folder = tmp_path / "mine/seed3/pt-BR-da"
    write_lines(folder / "epochs.csv", EPOCHS)
    write_json(folder / "summary.json", asdict(Summary(2, 2, 2, 100, 0, 1000, 2.0)))
    models = [ModelSet("mine", 3, f"{folder.parent}/{{source}}-{{target}}", [("pt-BR", "da")])]
    epochs, _ = gather_runs(models)
    assert epochs.loc[1, ["seed", "source", "valid_bleu"]].tolist() == [3, "pt-BR", 31.5]
    (folder / name).write_bytes((folder / name).read_bytes()[:end])
    with pytest.raises(UserError, match="pt-BR-da is damaged"):
        gather_runs(models)


def test_models_that_still_improved_or_differ_in_precision_give_one_warning_per_system(tmp_path, cli):
    models = {
        "short/seed1/da-sv": (2, "fp32"),
        "short/seed1/sv-da": (2, "fp32"),
        "short/seed2/da-sv": (1, "fp32"),
        "mixed/seed1/da-sv": (1, "fp32"),
        "mixed/seed1/sv-da": (1, "bf16"),
        "good/seed1/da-sv": (1, "bf16"),
    }
    for name, (best, precision) in models.items():
        write_lines(tmp_path / name / "epochs.csv", [line.replace("fp32", precision) for line in EPOCHS])
        write_json(tmp_path / name / "summary.json", asdict(Summary(best, 2, 2, 100, 0, 1000, 2.0)))
    options = ["--epochs", tmp_path / "e.csv", "--training", tmp_path / "t.csv"]
    for name in models:
        system, seed, direction = name.split("/")
        options += ["--model", system, seed[4:], tmp_path / name, direction.replace("-", ":")]
    cli("step", "--warnings", tmp_path / "w.csv", "training-tables", *options)
    found = read_result(tmp_path / "w.csv")
    assert found[["kind", "system"]].values.tolist() == [
        ["still_improving", "short"],
        ["mixed_precision", "mixed"],
    ]
    assert "2 of the 3 models of short" in found["message"][0]
