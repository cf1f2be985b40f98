import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import permutations

import pandas as pd
import pytest
from snakemake.utils import update_config

from mtdifficulty import WORKFLOW
from mtdifficulty.config import load_study, read_config
from toy_corpus import WORDS, sentences
from whole_runs import run

TABLE = b"lang;Speakers;head_finality\ndan_Latn;5;0,36\nswe_Latn;10;0,38\n"


@pytest.fixture
def address(tmp_path):
    (tmp_path / "table.csv").write_bytes(TABLE)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/table.csv"
        server.shutdown()


def test_predictors_from_a_download_a_treebank_and_a_corpus_with_no_training_text(tmp_path, address):
    (tmp_path / "corpus").mkdir()
    for code in "da", "sv", "fi":
        (tmp_path / "corpus" / f"test.{code}").write_text("\n".join(sentences(code, 60)) + "\n")
    clause = "1\ta\ta\tNOUN\t_\t_\t2\tobj\t_\t_\n2\tb\tb\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    (tmp_path / "my bank.conllu").write_text(clause * 20)
    study = {
        "name": "own",
        "languages": ["da", "sv", "fi"],
        "corpus": {"format": "lines", "source": "corpus"},
        "systems": {"mine": {"kind": "translations", "source": "outputs"}},
        "predictors": {"measures": ["subword_overlap"]},
        "properties": {
            "source": address,
            "sha256": hashlib.sha256(TABLE).hexdigest(),
            "treebanks": {"fi": "my bank.conllu"},
            "terms": ["log_speakers", "head_finality"],
        },
    }
    run(tmp_path, study, "predictors", "-c1")
    tables = tmp_path / "results/own/tables"
    values = pd.read_csv(tables / "properties.csv").set_index(["property", "target"]).sort_index()
    assert values.loc["head_finality", ["value", "origin"]].to_numpy().tolist() == [
        [0.36, "table"],
        [1, "treebank"],
        [0.38, "table"],
    ]
    assert values.loc["speakers", "value"]["sv"] == 10
    assert values.loc["text_ttr", "value"]["da"] == pytest.approx(
        WORDS / len(" ".join(sentences("da", 60)).split())
    )
    overlap = pd.read_csv(tables / "similarity.csv")
    assert overlap["value"].between(0, 0.5).all()
    assert overlap["note"].str.contains("come from the test set").all()


def test_the_demos_beam_sweep_changes_nothing_that_training_depends_on():
    given = read_config(WORKFLOW / "configs/demo.yaml")
    demo = load_study(given)
    update_config(given, read_config(WORKFLOW / "configs/demo-beams.yaml"))
    sweep = load_study(given)
    assert sweep.recipe("transformer") == demo.recipe("transformer")
    assert {key for key, value in sweep if value != getattr(demo, key)} == {
        "decoding",
        "scoring",
        "analysis",
        "properties",
    }


def test_an_imported_metric_compares_beams_once_its_easy_end_is_given(tmp_path):
    codes = ["da", "sv", "fi"]
    rows = [
        (*pair, beam, "human", number + (beam == 5) / 2)
        for number, pair in enumerate(permutations(codes, 2), 1)
        for beam in (1, 5)
    ]
    pd.DataFrame(rows, columns=["source", "target", "beam", "metric", "value"]).to_csv(
        tmp_path / "theirs.csv", index=False
    )
    study = {
        "name": "own",
        "languages": codes,
        "systems": {"theirs": {"kind": "scores", "source": "theirs.csv"}},
        "properties": {},
        "analysis": {"easier": {"human": "higher"}},
    }
    run(tmp_path, study, "results/own/tables/best_beams.csv", "-c1")
    best = pd.read_csv(tmp_path / "results/own/tables/best_beams.csv")
    assert best[["best_beam", "gain"]].to_numpy().tolist() == [[5, 0.5]] * 9  # directions, and targets
