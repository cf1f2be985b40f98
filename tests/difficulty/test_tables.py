import math
import re

import numpy as np
import pytest

from mtdifficulty import UserError
from mtdifficulty.analysis.row_scores import read_in_parts
from mtdifficulty.arguments import format_directions, parse_directions
from mtdifficulty.config import load_study
from mtdifficulty.difficulty.tables import write_score_tables
from mtdifficulty.files import write_lines
from mtdifficulty.metrics.measurement import Measurement, write_measurements
from mtdifficulty.warnings import recorded


def measured(*sentences):
    return Measurement(float(np.nanmean(sentences)), "a, b", np.array(sentences), np.array([sentences[0]]))


def write_jobs(folder, jobs):
    for name, found in jobs.items():
        write_measurements(folder / name, found)
    return [folder / name for name in jobs]


def gather(folder, parts, ending="csv", own_corpora=()):
    def keys(part):
        system, seed, beam = re.match(
            r"(\w+)(?:/seed(\d+))?(?:/beam(\d+))?", str(part.relative_to(folder))
        ).groups()
        return system, seed and int(seed), beam and int(beam)

    outputs = [folder / f"{name}.{ending}" for name in "abc"]
    write_lines(epochs := folder / "epochs.csv", ["system,seed,source,target"])
    write_score_tables([(p, *keys(p)) for p in parts], [], own_corpora, epochs, load_study().scoring, outputs)
    return outputs


def test_the_jobs_of_a_run_share_rows_and_gaps_stay_empty(tmp_path):
    jobs = {
        "m/seed10/beam5/surface/sv": {("da", "sv"): {"chrf": measured(7, 8)}},
        "m/seed2/xmi/sv": {("nan", "sv"): {"xmi": measured(-1, 1), "unasked": measured(0, 0)}},
        "m/seed2/beam5/surface/sv": {
            ("nan", "sv"): {"chrf": measured(1 / 3, 2)},
            ("da", "sv"): {"chrf": Measurement(math.nan, note="none")},
        },
        "m/seed2/beam5/bertscore": {("nan", "sv"): {"bertscore": measured(0.5, math.nan)}},
    }
    outputs = gather(tmp_path, write_jobs(tmp_path, jobs))
    scores, sentences, resamples = (path.read_text().splitlines() for path in outputs)
    assert scores[1:3] == ["m,2,5,da,sv,chrf,,,none,corpus", 'm,2,5,nan,sv,bertscore,0.5,"a, b",,corpus']
    assert sentences == [
        "system,seed,beam,source,target,row,chrf,bertscore,xmi,test_set",
        "m,2,5,nan,sv,0,0.33333,0.50000,,corpus",
        "m,2,5,nan,sv,1,2.00000,,,corpus",
        "m,2,,nan,sv,0,,,-1.00000,corpus",
        "m,2,,nan,sv,1,,,1.00000,corpus",
        "m,10,5,da,sv,0,7.00000,,,corpus",
        "m,10,5,da,sv,1,8.00000,,,corpus",
    ]
    assert resamples[1:] == [row for row in sentences if ",sv,0," in row]


def test_short_outputs_and_several_test_sets_are_warned_of(tmp_path):
    ratios = {(s, "sv"): {"length_ratio": Measurement(r)} for s, r in [("da", 0.9), ("fi", 0.55)]}
    parts = write_jobs(tmp_path, {"m/surface/sv": ratios, "copy/surface/sv": ratios})
    with recorded() as warnings:
        gather(tmp_path, parts, own_corpora=[("m", "da", "sv", tmp_path, "own")])
    short, several = warnings
    assert (short.kind, short.system, short.source) == ("short_outputs", "m", "fi")
    assert "in 1 of 2 directions, with these length ratios: fi to sv (0.55)." in short.message
    assert several.kind == "several_test_sets" and "directions of m are" in several.message


def overwrite_the_middle(path):
    with path.open("r+b") as stream:
        stream.seek(path.stat().st_size // 2)
        stream.write(b"\xff" * 9)


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "overwritten": overwrite_the_middle,
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("name", ["sentences.npz", "resamples.npz"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_job_is_named_for_deletion(tmp_path, name, damage):
    parts = write_jobs(
        tmp_path, {f"m/surface/{t}": {("da", t): {"chrf": measured(7, 8)}} for t in ("sv", "fi")}
    )
    DAMAGE[damage](parts[1] / name)
    with pytest.raises(UserError, match=r"m/surface/fi is damaged.*Delete it"):
        gather(tmp_path, parts)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_table_of_sentences_is_named_for_deletion(tmp_path, damage):
    parts = write_jobs(tmp_path, {"m/surface/sv": {("da", "sv"): {"chrf": measured(*range(99))}}})
    DAMAGE[damage](path := gather(tmp_path, parts, "csv.gz")[1])
    with pytest.raises(UserError, match=r"b\.csv\.gz is damaged"):
        list(read_in_parts(path))


def test_directions_may_be_given_as_sources_times_targets(cli, tmp_path):
    for code in ("da", "sv", "fi"):
        (tmp_path / f"test.{code}").write_text("a\n")
    arguments = ["--directions", "da,sv:da,sv fi:sv", "--corpus", tmp_path, "--output", tmp_path / "run"]
    cli("step", "import-translations", *arguments)
    assert {f"{p.stem}:{p.parent.name}" for p in tmp_path.glob("run/*/*")} == {"da:sv", "sv:da", "fi:sv"}


@pytest.mark.parametrize("words", ["da,sv:da,fi,sv", "da:fi,sv fi:da"])
def test_directions_are_written_as_they_are_read(words):
    assert format_directions(parse_directions(words)) == words
