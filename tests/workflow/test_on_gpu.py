"""Every kind of system through the workflow on a GPU. Skipped where there is none."""

import pandas as pd
import pytest
import torch

from mtdifficulty.files import read_result
from tiny_bart import save_bart
from tiny_bert import save_bert
from tiny_hub_models import save_trained_nllb
from toy_corpus import tiny_study, write_corpus
from whole_runs import run

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no GPU")

STUDY = tiny_study(
    languages=["da", "sv"],
    targets=["sv"],
    systems={
        "transformer": {},
        "nllb": {"kind": "hub", "model": "nllb", "max_length": 12, "backend": "transformers"},
        "bart": {
            "kind": "finetuned",
            "pretrained": "bart",
            "language": "sv",
            "subset": 10,
            "cka_sentences": 20,
        },
    },
    model={"dropout": 0.05},
    training={"max_epochs": 20},
    scoring={"metrics": ["chrf", "xmi", "bertscore"], "bertscore": {"model": "bert", "layer": 2}},
    device="cuda",
    precision="auto",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu")
    write_corpus(folder / "corpus", ["da", "sv"], 1500)
    save_trained_nllb(folder / "nllb")
    save_bart(folder / "bart", noise=0.02)
    save_bert(folder / "bert", "sv")
    return folder


def test_all_systems_translate_and_are_scored(folder):
    tables, layers = folder / "results/toy/tables", "results/toy/finetuning/bart/da-sv/seed1/cka.csv"
    run(folder, STUDY, "scores", layers, "--max-threads", 2, "--keep-going")
    scores = read_result(tables / "scores.csv").set_index(["system", "metric"])["value"]
    for system in "transformer", "nllb", "bart":
        assert scores[system, "chrf"] > 80 and scores[system, "bertscore"] > 0.9
    assert scores["transformer", "xmi"] > 5
    assert set(read_result(tables / "epochs.csv")["device"]) == {"cuda"}
    cka = pd.read_csv(folder / layers).query("part == 'decoder' and layer == 0")
    assert cka.set_index("model")["debiased"]["untuned"] == pytest.approx(1)


def test_the_cost_is_measured(folder):
    assert "\ntransformer,train," in run(folder, STUDY, "estimate")
