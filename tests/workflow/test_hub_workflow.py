import pytest

import tiny_hub_models as tiny
from mtdifficulty import WORKFLOW
from mtdifficulty.config import load_study, read_config
from mtdifficulty.files import read_lines, read_result, write_lines
from toy_corpus import lexicon, tiny_study, write_corpus
from whole_runs import jobs, run

PAPER = read_config(WORKFLOW / "configs/pretrained.yaml")


def study(languages=("da", "sv", "fi"), beams=(2,), **settings):
    return tiny_study(
        languages=list(languages),
        sources=["da"],
        systems={"nllb": {"kind": "hub", "model": "my nllb", "max_length": 12} | settings},
        decoding={"beams": list(beams)},
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    write_corpus(folder / "corpus", ["da", "sv", "fi", "it"], 100)
    tiny.save_trained_nllb(folder / "my nllb")
    return folder


def test_the_target_code_decides_the_language_and_a_new_target_is_all_that_is_decoded(folder):
    results = folder / "results/toy"
    run(folder, study(targets=["sv"]), "scores")
    scores = read_result(results / "tables/scores.csv").query("system == 'nllb'")
    assert set(scores["target"]) == {"sv"} and scores["seed"].isna().all()
    assert scores.set_index("metric")["value"]["chrf"] > 80

    planned = jobs(run(folder, study(), "results/toy/translations/nllb/beam2/fi"))
    assert "convert_hub_model" not in planned
    log = (results / "logs/translate_hub/nllb/da.log").read_text()
    assert "Kept da-sv at beam 2" in log and "Decoded da-fi at beam 2 through ctranslate2" in log
    for target in ("sv", "fi"):
        words = " ".join(read_lines(results / f"translations/nllb/beam2/{target}/da.txt")).split()
        assert len(words) > 150 and sum(word in lexicon(target) for word in words) > 0.98 * len(words)


def test_an_unknown_language_stops_the_study_before_decoding(folder):
    changed = study(languages=["da", "sv", "it"]) | {"name": "unknown"}
    printed = run(folder, changed, "results/unknown/decoded/nllb/beam2/da.json", succeeds=False)
    assert "no language code for 'it'" in printed and "translate_hub" not in jobs(printed)


def test_the_references_script_reaches_the_model_and_the_warnings(folder):
    write_corpus(folder / "chinese", ["da"], 100)
    write_lines(folder / "chinese/zh-Hant.txt", [f"我们今天学习汉语 {row}" for row in range(100)])
    changed = study(languages=["da", "zh-Hant"], backend="transformers") | {"name": "chinese"}
    changed["corpus"]["source"], results = "chinese", folder / "results/chinese"
    wanted = [
        f"results/chinese/{name}" for name in ("decoded/nllb/beam2/da.json", "warnings/check_splits.csv")
    ]
    run(folder, changed, *wanted)
    assert read_result(results / "decoded/nllb/directions.csv")["target_code"].tolist() == ["zho_Hans"]
    assert "wrong_script" in set(read_result(results / "warnings/check_splits.csv")["kind"])
    assert not jobs(run(folder, changed, *wanted, "--dry-run"))


def test_the_papers_study_plans_offline_as_tens_of_jobs(tmp_path):
    paper = load_study(PAPER)
    assert [len(system.directions_in(paper)) for system in paper.systems.values()] == [7 * 124, 7 * 52]
    planned = jobs(run(tmp_path, PAPER | {"scoring": {"metrics": ["chrf++", "comet"]}}, "--dry-run"))
    assert (planned["translate_hub"], planned["comet"]) == (14, 8)
    assert planned.total() < 100


def test_a_model_a_pair_is_fetched_at_its_revision(tmp_path):
    write_corpus(tmp_path / "corpus", ["da", "sv", "fi"], 1)
    printed = run(tmp_path, study(model="lab/opus-mt-{source}-{target}", revision="v1.0"), "-np", "scores")
    for target in ("sv", "fi"):
        assert f"download-model lab/opus-mt-da-{target}@v1.0 " in printed
    assert (jobs(printed)["convert_hub_model"], jobs(printed)["translate_hub"]) == (2, 1)


@pytest.mark.external
def test_the_small_study_goes_from_the_hub_to_a_report(tmp_path):
    small = read_config(WORKFLOW / "configs/pretrained-small.yaml")
    small["corpus"]["test"], small["decoding"]["beams"] = 20, [1, 5]
    run(tmp_path, small)
    results = tmp_path / "results/pretrained-small"
    chrf = read_result(results / "tables/scores.csv").query("metric == 'chrf++'").groupby("system")["value"]
    assert chrf.min()["t5"] > chrf.max()["copy"] + 10
    assert "Romanian" in (results / "report.html").read_text()
