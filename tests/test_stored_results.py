"""Results that were stored in each format still open. Add a folder for a new format, and edit none."""

import json
import os
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.config.record import FORMAT_VERSION, read_record
from mtdifficulty.difficulty.tables import write_score_tables
from mtdifficulty.files import read_lines, read_result, write_lines
from mtdifficulty.models.precision import follow_trained_models, study_precision
from toy_corpus import tiny_study, write_corpus
from whole_runs import jobs, run

STORED = Path(__file__).with_name("stored_results")
RUN = "transformer/seed1/beam2"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request):
    return STORED / f"format-{request.param}"


def stored_study(stored):
    return load_study(read_record(stored)["settings"] | {"name": "toy"})


def test_stored_settings_are_a_study(stored):
    study = stored_study(stored)
    assert study.directions == (("da", "sv"),)


def test_a_stored_model_translates_as_it_did(stored, cli, tmp_path):
    files = ("corpus/test.da", "subwords/da.model", "models/transformer/seed1/da-sv/model.safetensors")
    given = [
        "--source",
        "da",
        *(stored / file for file in files),
        "--target-subwords",
        stored / "subwords/sv.model",
    ]
    options = ["--beam", 2, "--precision", "fp32", "--device", "cpu", "--output", tmp_path / "sv"]
    assert cli("step", "translate", *given, *options).exit_code == 0
    before = stored / "translations" / RUN / "sv"
    assert read_lines(tmp_path / "sv/da.txt") == read_lines(before / "da.txt")
    details = read_result(before / "da.csv")
    pd.testing.assert_frame_equal(read_result(tmp_path / "sv/da.csv")[details.columns], details, atol=1e-3)


def test_a_stored_jobs_scores_are_gathered_as_they_were(stored, cli, tmp_path):
    inputs = ["--part", stored / "scores" / RUN / "surface/sv", "transformer", 1, 2]
    inputs += ["--epochs", stored / "tables/epochs.csv"]
    outputs = [tmp_path / name for name in ("scores.csv", "sentences.csv", "resamples.csv")]
    settings = stored_study(stored).scoring.model_dump_json()
    assert cli("step", "score-tables", *inputs, "--settings", settings, "--output", *outputs).exit_code == 0
    before = read_result(stored / "tables/scores.csv").query("system == 'transformer'")
    assert (
        read_result(outputs[0])[["metric", "value"]].values.tolist()
        == before[["metric", "value"]].values.tolist()
    )
    assert [read_result(path)["chrf"].count() for path in outputs[1:]] == [10, 100]


def test_stored_arrays_are_never_unpickled(stored, tmp_path):
    job = shutil.copytree(stored / "scores" / RUN / "surface/sv", tmp_path / RUN / "surface/sv")
    np.savez(job / "sentences.npz", **{"da sv chrf": np.array([Fraction(1, 2)], object)})
    epochs, outputs = stored / "tables/epochs.csv", [tmp_path / name for name in "abc"]
    with pytest.raises(UserError, match=r"is damaged .*allow_pickle=False"):
        write_score_tables(
            [(job, "transformer", 1, 2)], [], [], epochs, stored_study(stored).scoring, outputs
        )


def test_results_of_a_later_format_are_refused_and_left_alone(tmp_path):
    write_corpus(tmp_path / "corpus", ["da", "sv", "fi"], 100)
    results = shutil.copytree(STORED / f"format-{FORMAT_VERSION}", tmp_path / "results/toy")
    (results / "settings.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))

    def files():
        return {path: path.read_bytes() for path in results.rglob("*") if path.is_file()}

    before, printed = files(), run(tmp_path, tiny_study(), "corpus", succeeds=False)
    assert f"have the format {FORMAT_VERSION + 1}" in printed and "Traceback" not in printed
    assert files() == before


COSTLY = {"subwords", "train", "train_language_model", "translate"}


@pytest.fixture
def earlier(tmp_path):
    """The settings of a study of format 1 that ran to its scores, and is now in tmp_path with .snakemake/."""
    shutil.unpack_archive(STORED / "format-1-study.tar.xz", tmp_path, filter="data")
    return yaml.safe_load((tmp_path / "study.yaml").read_text())


@pytest.mark.parametrize("with_snakemakes_folder", [True, False])
def test_format_1_gets_records_with_nothing_trained_or_decoded(earlier, tmp_path, with_snakemakes_folder):
    if not with_snakemakes_folder:
        shutil.rmtree(tmp_path / ".snakemake")
    run(tmp_path, earlier, "corpus")  # the later jobs are judged after the corpus may have been split again
    assert not COSTLY & set(jobs(run(tmp_path, earlier, f"results/toy/translations/{RUN}/sv")))
    assert (tmp_path / f"results/toy/records/translations/{RUN}/sv.json").exists()
    assert read_record(tmp_path / "results/toy")["format_version"] == FORMAT_VERSION


def test_format_1_under_a_new_name_is_not_taken_for_other_settings(earlier, tmp_path):
    (tmp_path / "results/toy").rename(tmp_path / "results/new")
    earlier["training"]["learning_rate"] = 0.02
    run(tmp_path, earlier | {"name": "new"}, "corpus")
    assert jobs(run(tmp_path, earlier | {"name": "new"}, "scores", "--dry-run"))["train"] == 1


def test_damage_to_format_1_is_not_recorded_as_right(earlier, tmp_path):
    results = tmp_path / "results/toy"
    os.truncate(results / "subwords/sv.model", 200)
    assert jobs(run(tmp_path, earlier, "results/toy/subwords/sv.model"))["subwords"] == 1
    (results / "translations" / RUN / "sv/da.txt").unlink()
    assert COSTLY & set(jobs(run(tmp_path, earlier, "scores", "--dry-run"))) == {"translate"}


def test_format_1_keeps_its_split_while_the_sources_text_is_the_same(earlier, tmp_path):
    shutil.rmtree(tmp_path / ".snakemake")
    for path in (tmp_path / "corpus").iterdir():
        path.touch()
    earlier["decoding"]["beams"] = [2, 3]
    assert "split_corpus" not in jobs(run(tmp_path, earlier, "corpus", "--dry-run"))
    write_lines(path, read_lines(path)[::-1])
    assert "split_corpus" in jobs(run(tmp_path, earlier, "corpus", "--dry-run"))


def test_an_edited_translation_of_format_1_is_decoded_again(earlier, tmp_path):
    results = tmp_path / "results/toy"
    shutil.copyfile(results / "corpus/test.sv", results / "translations" / RUN / "sv/da.txt")
    assert COSTLY & set(jobs(run(tmp_path, earlier, "scores", "--dry-run"))) == {"translate"}


def test_format_1_goes_on_in_the_precision_of_its_models(earlier, tmp_path):
    results = tmp_path / "results/toy"
    for direction in ("da-sv", "sv-da", "da-fi"):
        write_lines(results / f"models/other/seed1/{direction}/epochs.csv", ["precision", "bf16"])
    follow_trained_models(results, {"precision": "auto", "systems": {"other": {"engine": "fairseq"}}})
    assert study_precision("bf16", results / "translations") == "fp32"


def test_format_1_keeps_what_pretrained_and_finetuned_systems_made_until_a_folder_of_theirs_changes(tmp_path):
    shutil.unpack_archive(STORED / "format-1-pretrained.tar.xz", tmp_path, filter="data")
    study = yaml.safe_load((tmp_path / "study.yaml").read_text())
    costly = {"split_pair_corpus", "finetune", "translate_finetuned", "translate_hub"}
    assert not costly & set(jobs(run(tmp_path, study, "scores", "--dry-run")))
    for folder in ("nllb", "pair"):
        (tmp_path / folder / "added.md").write_text("A change.")
    assert costly < set(jobs(run(tmp_path, study, "scores", "--dry-run")))
