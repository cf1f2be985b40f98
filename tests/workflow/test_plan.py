"""The typed plan, without Snakemake."""

from pathlib import Path

import pytest

from mtdifficulty.config import load_study
from mtdifficulty.workflow.plan import Plan
from toy_corpus import tiny_study

SYSTEMS = {
    "small": {},
    "nllb": {"kind": "hub", "model": "lab/nllb", "targets": ["sv"]},
    "bart": {
        "kind": "finetuned",
        "pretrained": "lab/bart",
        "language": "da",
        "directions": [["da", "sv"], ["fi", "da"]],
        "corpora": {"fi": {"format": "lines", "source": "fi-da"}},
    },
    "mine": {"kind": "translations", "source": "mine"},
    "theirs": {"kind": "scores", "source": "theirs.csv"},
}


def plan(**changes):
    return Plan.of(load_study(tiny_study(systems=SYSTEMS, seeds=[7], decoding={"beams": [1, 5]}, **changes)))


def test_every_kind_of_system_yields_runs_with_their_own_directions_and_test_set():
    runs = {name: run for name, run in plan().scoring.runs.items() if run.beam != 1}
    study, own = Path("results/toy/corpus"), Path("results/toy/finetuning/bart/fi/corpus")
    assert {name: (len(run.directions), run.corpus) for name, run in runs.items()} == {
        "small/seed7/beam5": (6, study),
        "nllb/beam5": (2, study),
        "bart/seed7/beam5": (1, study),
        "bart/seed7/beam5/with-fi": (1, own),
        "bart-baseline/seed7/beam5": (1, study),
        "bart-baseline/seed7/beam5/with-fi": (1, own),
        "mine": (6, study),
        "copy": (6, study),
    }


def test_comet_scores_every_system_with_translations_but_not_the_copy():
    parts = plan(scoring={"metrics": ["comet"]}).scoring.parts
    scored = {part.system for part in parts if part.folder.name == "comet"}
    assert scored == {"small", "nllb", "bart", "bart-baseline", "mine"}


def test_a_path_under_an_unknown_user_is_only_a_path_that_does_not_exist():
    source = plan(scoring={"comet": {"model": "~nobody-here/model"}}).scoring.comet_source
    with pytest.raises(SystemExit, match=r"scoring\.comet\.model: ~nobody-here/model does not exist"):
        source.as_input()


def test_the_examples_are_of_the_primary_system_and_beam():
    assert plan().scoring.quoted_run.name == "small/seed7/beam1"
    examples = plan(analysis={"system": "nllb", "beam": 5}).scoring.examples
    assert examples == [Path("results/toy/translations/nllb/beam5/sv")]
