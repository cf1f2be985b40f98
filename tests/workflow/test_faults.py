"""Kills, full disks, damage and second runs on a study of one model, against an unbroken run."""

import os
import re
import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tiny_bart import save_bart
from toy_corpus import sentences, tiny_study, write_corpus
from whole_runs import jobs, kill_alone, run, running, wait_for

MODEL = "results/toy/models/transformer/seed1/da-sv"
WEIGHTS = f"{MODEL}/model.safetensors"
STATE = f"{MODEL}/.resume/state.safetensors"
SCORES = "results/toy/tables/scores.csv"
LOGS = "results/toy/logs"


def study(**training):
    return tiny_study(languages=["da", "sv"], targets=["sv"], training={"max_epochs": 20} | training)


def training_log(folder):
    return (folder / LOGS / "train/transformer/seed1/da-sv.log").read_text()


def same(folder, other, path):
    return (folder / path).read_bytes() == (other / path).read_bytes()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    write_corpus(folder / "corpus", ["da", "sv"], 600)
    run(folder, study(), "scores")
    return folder


@pytest.fixture
def copied(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "copy")


def test_a_run_that_is_killed_in_each_stage_ends_as_an_unbroken_one(unbroken, tmp_path):
    shutil.copytree(unbroken / "corpus", tmp_path / "corpus")
    half_written = tmp_path / "results/toy/corpus/.partial-0123abcd-train.da"

    def until(path):
        return running(tmp_path, study(), "scores", "-c1", until=(tmp_path / path).exists)

    with until(f"{LOGS}/split_corpus.log"):
        half_written.touch()
    with until(STATE):
        assert not half_written.exists()
    (tmp_path / LOGS / "train/transformer/seed1/da-sv.log").unlink()
    with until(f"{LOGS}/train/transformer/seed1/da-sv.log") as snakemake:
        wait_for(kill_alone(snakemake))
    assert "Resuming after epoch" in training_log(tmp_path) and same(tmp_path, unbroken, WEIGHTS)
    with until(f"{LOGS}/translate/transformer/seed1/beam2/sv.log"):
        assert "already trained" in training_log(tmp_path) and "epoch" not in training_log(tmp_path)
    assert "train" not in jobs(run(tmp_path, study(), "scores"))
    assert same(tmp_path, unbroken, SCORES)
    assert len(list((tmp_path / MODEL).rglob("*.safetensors"))) == 1


def test_a_full_disk_after_a_new_setting_keeps_the_old_model_and_hides_no_change(unbroken, copied):
    def no_room_for_a_model():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    changed = study(learning_rate=0.02)
    printed = run(copied, changed, "scores", succeeds=False, preexec_fn=no_room_for_a_model)
    assert f"Cannot write {STATE}" in printed and "Traceback" not in printed
    # The translations and scores of the old model are still there, and look current.
    assert jobs(run(copied, changed, "scores", "--dry-run"))["train"] == 1
    run(copied, study(), WEIGHTS)
    assert "already trained" in training_log(copied) and same(copied, unbroken, WEIGHTS)


def test_a_second_run_is_refused_and_a_killed_ones_job_gives_way(unbroken, copied):
    endless = study(min_epochs=10**5, max_epochs=10**5)
    with running(copied, endless, WEIGHTS, until=(copied / STATE).exists) as first:
        refusal = run(copied, endless, WEIGHTS, succeeds=False)
        assert f"already running in this folder (process {first.pid}@" in refusal
        orphans = kill_alone(first)
        run(copied, study(), WEIGHTS)
        wait_for(orphans)
    assert same(copied, unbroken, WEIGHTS)


TRANSLATION = "results/toy/translations/transformer/seed1/beam2/sv/da.txt"
ARRAYS = "results/toy/scores/transformer/seed1/beam2/surface/sentences.npz"
SCORING = {"score_surface", "score_tables", "scores"}


def damage(path):
    """Its size and time stay as they were."""
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-8] + b"\1" * 8)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("path", "harm", "rules"),
    [
        (WEIGHTS, damage, {"train", "training_tables", "translate", *SCORING}),
        (TRANSLATION, Path.unlink, {"translate", *SCORING}),
        (ARRAYS, damage, SCORING),
    ],
)
def test_a_damaged_or_missing_file_is_named_and_its_job_runs_again(copied, path, harm, rules):
    harm(copied / path)
    printed = run(copied, study(), "scores", "--dry-run")
    assert set(jobs(printed)) == rules and re.search(f"{path} is (damaged|missing)", printed)


def test_damaged_subwords_and_training_text_are_made_again_and_cost_no_model(unbroken, copied):
    subwords, text = "results/toy/subwords/da.model", "results/toy/corpus/train.sv"
    for path in (subwords, text):
        os.truncate(copied / path, 200)
    run(copied, study(), WEIGHTS)
    assert "already trained" in training_log(copied)
    assert all(same(copied, unbroken, path) for path in (subwords, text, WEIGHTS))


def test_a_copy_with_a_new_name_and_new_times_reruns_just_what_its_settings_change(copied):
    shutil.copytree(copied / "results/toy", copied / "results/new", copy_function=shutil.copyfile)
    (copied / TRANSLATION.replace("toy", "new")).with_name("notes.md").write_text("Not a result.")
    for folder in copied.glob("results/new/translations/**/.snakemake_timestamp"):
        folder.touch()
    assert not jobs(run(copied, study() | {"name": "new"}, "scores", "--dry-run"))
    planned = jobs(run(copied, study(learning_rate=0.02) | {"name": "new"}, "scores", "--dry-run"))
    assert set(planned) == {"train", "training_tables", "translate", *SCORING}


def test_a_restored_backup_is_judged_by_its_own_settings(unbroken, copied):
    changed, subwords = study() | {"subwords": {"vocabulary": 60}}, "results/toy/subwords/da.model"
    run(copied, changed, subwords)
    (copied / "results").rename(copied / "newer")
    shutil.copytree(unbroken / "results", copied / "results")
    assert jobs(run(copied, changed, subwords, "--dry-run")) == {"subwords": 1}
    for name, source in ("results", copied / "newer"), (".snakemake", unbroken / ".snakemake"):
        shutil.rmtree(copied / name)
        shutil.copytree(source, copied / name)
    assert jobs(run(copied, study(), subwords, "--dry-run")) == {"subwords": 1}


def test_an_input_replaced_by_an_older_file_is_noticed_without_snakemakes_folder(copied):
    shutil.rmtree(copied / ".snakemake")
    danish = copied / "corpus/da.txt"
    danish.write_text(danish.read_text().upper())
    os.utime(danish, (0, 0))
    assert {"split_corpus", "train"} < set(jobs(run(copied, study(), "scores", "--dry-run")))


def test_a_damaged_copy_of_a_pretrained_model_is_refused_before_any_job(tmp_path):
    write_corpus(tmp_path / "corpus", ["fi", "en"], 600)
    save_bart(tmp_path / "cache/models/some--bart", noise=0.02)
    system = {"kind": "finetuned", "pretrained": "some/bart", "language": "en"}
    finetuning, copy = (
        tiny_study(languages=["fi", "en"], systems={"bart": system}),
        "results/toy/pretrained/some--bart",
    )
    run(tmp_path, finetuning, copy)
    damage(tmp_path / copy / "model.safetensors")
    printed = run(tmp_path, finetuning, "models", succeeds=False)
    assert f"Delete {copy}, and it is made again" in printed and not jobs(printed)


def test_a_run_without_hooks_is_refused(copied):
    assert "Leave out --no-hooks" in run(copied, study(), WEIGHTS, "--force", "--no-hooks", succeeds=False)
    assert (copied / WEIGHTS).exists()


def test_force_trains_again(copied):
    run(copied, study(), WEIGHTS, "--force")
    assert "already trained" not in training_log(copied) and "epoch 1:" in training_log(copied)


def test_a_mistyped_source_is_named_though_the_old_splits_are_there(copied):
    mistyped = study() | {"corpus": study()["corpus"] | {"source": "korpus"}}
    printed = run(copied, mistyped, "scores", succeeds=False)
    assert "corpus.source: korpus does not exist" in printed and "Traceback" not in printed


def test_two_studies_share_one_download_which_was_first_cut_short(tmp_path):
    content, requests = b"da,sv\nen,et\n" * 1000, []
    folders = [tmp_path / name for name in ("one", "two")]

    def both_wait():
        return all(any(folder.glob(f"{LOGS}/download/*.log")) for folder in folders)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            while len(requests) > 1 and not both_wait() and not ended.wait(0.05):
                pass
            self.wfile.write(content[:100] if len(requests) == 1 else content)

    ended = threading.Event()
    with HTTPServer(("127.0.0.1", 0), Handler) as server, ThreadPoolExecutor() as pool:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        corpus = {"format": "table", "source": f"http://127.0.0.1:{server.server_port}/corpus.csv"}
        shared = study() | {"corpus": corpus, "cache": str(tmp_path / "the {cache}")}
        for folder in folders:
            folder.mkdir()
        try:
            assert "Cannot download" in run(folders[0], shared, "downloads", succeeds=False)
            shutil.rmtree(folders[0] / LOGS)
            list(pool.map(lambda folder: run(folder, shared, "downloads"), folders))
        finally:
            ended.set()
            server.shutdown()
    (entry,) = (tmp_path / "the {cache}/files").glob("[!.]*")
    assert len(requests) == 2 and entry.read_bytes() == content
    assert [link.resolve() for link in tmp_path.glob("*/results/toy/downloads/files/*")] == [entry] * 2


def test_emptying_the_cache_mends_a_cut_that_the_server_hid_and_costs_no_result(tmp_path):
    write_corpus(tmp_path / "corpus", ["da", "sv"], 600)
    content = Path(shutil.make_archive(str(tmp_path / "whole"), "gztar", tmp_path / "corpus")).read_bytes()
    answers = [content[: len(content) // 2], content, content]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()  # with no length, the end of the connection is the end of the file
            self.wfile.write(answers.pop(0))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/corpus.tar.gz"
        remote = study() | {"corpus": study()["corpus"] | {"source": url}}
        try:
            assert "corpus.tar.gz is cut short" in run(tmp_path, remote, "corpus", succeeds=False)
            shutil.rmtree(tmp_path / "cache")
            run(tmp_path, remote, "results/toy/subwords/da.model")
            shutil.rmtree(tmp_path / "cache")  # now under finished results
            again = jobs(run(tmp_path, remote, "corpus", "downloads", "results/toy/subwords/da.model"))
            assert "download" in again and "subwords" not in again
        finally:
            server.shutdown()
    splits = [path.read_text() for path in tmp_path.glob("results/toy/corpus/*.da")]
    assert set("".join(splits).splitlines()) == set(sentences("da", 600))
