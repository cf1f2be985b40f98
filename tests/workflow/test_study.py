"""One small study from text to report, and what each later edit reruns."""

import re
import shutil

import pandas as pd
import pytest
import sacrebleu

from mtdifficulty.files import read_lines, write_lines
from toy_corpus import tiny_study, write_corpus
from whole_runs import jobs, run

METRICS = ["chrf", "chrf_order2", "chrf++", "bleu", "xmi", "delta_loss", "epochs_to_bleu"]


def study(**changes):
    changes["scoring"] = {"metrics": METRICS} | changes.get("scoring", {})
    return tiny_study(**changes)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my étude")
    write_corpus(folder / "corpus", ["da", "sv", "fi", "it"], 1200)
    return folder, run(folder, study())


@pytest.fixture
def copied(finished, tmp_path):
    """The finished study, moved to another folder."""
    return shutil.copytree(finished[0], tmp_path / "moved")


def test_a_run_ends_with_its_findings_and_a_report(finished):
    folder, printed = finished
    results = folder / "results/toy"
    assert jobs(printed)["train"] == 6
    assert (
        results / "findings.txt"
    ).read_text() in printed and f"The report: {results / 'report.html'}" in printed
    assert "Danish" in (results / "report.html").read_text()
    assert len(pd.read_csv(results / "tables/epochs.csv")) == 6 * 3
    assert not list(results.rglob("state.safetensors"))


def test_the_scores_are_those_of_the_stored_translations_and_beat_copying(finished):
    results = finished[0] / "results/toy"
    scores = (
        pd.read_csv(results / "tables/scores.csv")
        .set_index(["system", "metric", "source", "target"])["value"]
        .sort_index()
    )
    references = [(results / "corpus/test.fi").read_text().splitlines()]
    for system, path in (
        ("transformer", "translations/transformer/seed1/beam2/fi/da.txt"),
        ("copy", "corpus/test.da"),
    ):
        expected = sacrebleu.corpus_chrf((results / path).read_text().splitlines(), references).score
        assert scores[system, "chrf", "da", "fi"] == pytest.approx(expected)
    ours = scores["transformer"]
    assert ours["chrf"].mean() > scores["copy", "chrf"].mean() + 20
    assert all(len(ours[metric].dropna()) == 6 for metric in METRICS)
    assert (ours["xmi"] > 5).all() and (ours["delta_loss"] > 0).all()
    assert ours["xmi"].tolist() == pytest.approx((ours["h_lm"] - ours["h_mt"]).tolist())


def test_the_language_models_entropy_is_near_that_of_the_generator(finished):
    # A toy sentence is 4 to 6 of 24 words, without repeats: 23.8 bits.
    scores = pd.read_csv(finished[0] / "results/toy/tables/scores.csv")
    assert scores.loc[scores["metric"] == "h_lm", "value"].between(23, 30).all()


REPORT = {"write_report", "all"}


@pytest.mark.parametrize(
    ("changes", "reruns", "keeps"),
    [
        ({}, {}, REPORT),
        (
            {"languages": ["fi", "da", "sv"], "device": "auto"},
            {},
            {"train", "translate", "score_surface", "xmi"},
        ),
        ({"decoding": {"beams": [2, 3]}}, {"translate": 3, "score_surface": 1}, {"train", "xmi"}),
        (
            {"scoring": {"bleu_threshold": 9, "late_epoch": 2}},
            {"score_tables": 1},
            {"train", "score_surface"},
        ),
        ({"analysis": {"alpha": 0.01}}, {"write_report": 1}, {"train", "score_tables"}),
        ({"seeds": [1, 2]}, {"train": 6, "train_language_model": 3}, {"subwords"}),
        ({"training": {"learning_rate": 0.02}}, {"train": 6, "translate": 3}, {"subwords", "split_corpus"}),
        ({"subwords": {"vocabulary": 60}}, {"subwords": 3, "train": 6}, {"split_corpus"}),
    ],
)
def test_an_edit_reruns_what_it_changes_and_no_more(copied, changes, reruns, keeps):
    planned = jobs(run(copied, study(**changes), "--dry-run"))
    assert {rule: planned[rule] for rule in reruns} == reruns
    assert not keeps & set(planned)


def trained(folder):
    return {
        path.parent.name: path.stat().st_mtime_ns
        for path in folder.glob("results/toy/models/*/*/*-*/model.safetensors")
    }


def test_a_new_language_with_gaps_is_warned_of_and_as_an_added_one_trains_only_its_own_directions(copied):
    before, italian = trained(copied), copied / "corpus/it.txt"
    write_lines(italian, ["" if row % 10 == 0 else line for row, line in enumerate(read_lines(italian))])
    changed = study(languages=["da", "sv", "fi", "it"], sources=["da", "sv", "fi"])
    assert "write 'added: [it]' under corpus" in run(copied, changed, "--dry-run")
    changed["corpus"] = changed["corpus"] | {"added": ["it"]}
    started = jobs(printed := run(copied, changed, "models"))
    assert (started["train"], started["subwords"]) == (3, 1) and "added: [" not in printed
    assert len(before) == 6 and before.items() < trained(copied).items()
    pairs = pd.read_csv(copied / "results/toy/tables/training.csv").groupby("target")["pairs"].max()
    assert pairs["it"] == sum(map(bool, read_lines(copied / "results/toy/corpus/train.it"))) < pairs["da"]


def test_a_deleted_corpus_file_is_made_again_before_anything_reads_it(copied):
    model = copied / "results/toy/subwords/sv.model"
    before = model.read_bytes()
    for path in (model, copied / "results/toy/corpus/train.sv"):
        path.unlink()
    assert jobs(run(copied, study(), model.relative_to(copied))) == {"split_corpus": 1, "subwords": 1}
    assert model.read_bytes() == before


def test_results_moved_without_snakemakes_folder_rerun_what_a_change_has_not_reached(copied):
    changed = study(subwords={"vocabulary": 60})
    run(copied, changed, "results/toy/subwords/da.model")
    shutil.rmtree(copied / ".snakemake")
    planned = jobs(run(copied, changed, "--dry-run"))
    assert (planned["subwords"], planned["train"], planned["split_corpus"]) == (2, 6, 0)


def test_a_corpus_saved_again_retrains_nothing_and_an_edited_one_retrains_its_directions(copied):
    before, danish = trained(copied), copied / "corpus/da.txt"
    danish.write_bytes(danish.read_bytes().replace(b"\n", b"\r\n"))
    assert "train" not in jobs(run(copied, study(), "models"))
    danish.write_text(danish.read_text().upper())
    run(copied, study(), "models")
    assert {name for name, time in trained(copied).items() if time == before[name]} == {"fi-sv", "sv-fi"}


def test_imported_translations_are_a_system_like_any_other(copied):
    (copied / "mine").mkdir()
    shutil.copy(copied / "results/toy/corpus/test.sv", copied / "mine/da-sv.txt")
    systems = {"transformer": {}, "oracle": {"kind": "translations", "source": "mine"}}
    assert "train" not in jobs(run(copied, study(systems=systems)))
    scores = pd.read_csv(copied / "results/toy/tables/scores.csv").query(
        "system == 'oracle' and metric == 'chrf'"
    )
    assert scores.dropna(subset="value")[["source", "target", "value"]].values.tolist() == [["da", "sv", 100]]
    assert scores["note"].str.contains("no translation").sum() == 5


def test_a_bad_config_stops_before_any_job(tmp_path):
    printed = run(tmp_path, study(training={"patiense": 1}), succeeds=False)
    assert re.search("training.patiense: unknown key. The nearest is 'patience'", printed)
    assert not (tmp_path / "results").exists()


def test_a_list_of_directions_reaches_the_report_with_only_its_own_scores(copied):
    wanted = [("da", "sv"), ("fi", "sv"), ("sv", "da")]
    measures = {
        "measures": ["genetic", "word_order", "lexical_xmi"],
        "word_order": {"runs": 1, "samplers": 1},
    }
    assert "train" not in jobs(run(copied, study(directions=list(map(list, wanted)), predictors=measures)))
    tables = copied / "results/toy/tables"
    scored = pd.read_csv(tables / "scores.csv").groupby(["system", "source", "target"]).groups
    assert set(scored) == {(system, *pair) for system in ("transformer", "copy") for pair in wanted}
    similarity = pd.read_csv(tables / "similarity.csv").set_index(["source", "target", "measure"])
    assert similarity["value"]["fi", "da", "lexical_xmi"] > 5
    assert "measured only between" in similarity["note"]["fi", "da", "word_order"]
