from dataclasses import asdict

import pytest

from mtdifficulty import UserError
from mtdifficulty.files import write_json, write_lines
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
    epochs, _ = gather_runs([folder / "summary.json"], ["pt-BR", "da"])
    assert epochs.loc[1, ["seed", "source", "valid_bleu"]].tolist() == [3, "pt-BR", 31.5]
    (folder / name).write_bytes((folder / name).read_bytes()[:end])
    with pytest.raises(UserError, match="pt-BR-da is damaged"):
        gather_runs([folder / "summary.json"], ["pt-BR", "da"])
