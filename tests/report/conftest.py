from functools import cache

import pytest

from fake_results import (
    CODES,
    HOSTILE_TEXT,
    analyse,
    fake_study,
    report_inputs,
    write_fake_results,
    write_stage_files,
)
from mtdifficulty.config import load_study
from mtdifficulty.report.results import read_results
from null_studies import SCORES, SIMILARITY

QUICK = {"permutations": 999}
ONLY_CHRF = {"metrics": ["chrf"], "early_epoch": 2, "late_epoch": 8}
STUDIES = {
    "planted": lambda: fake_study(7, seeds=[1, 2], analysis=QUICK, report={"note": HOSTILE_TEXT}),
    "two": lambda: fake_study(2),
    "three": lambda: fake_study(3, systems={"first": {}, "日本_語": {}}, decoding={"beams": [5, 1]}),
    "one source": lambda: fake_study(4, sources=["en"]),
    "sparse": lambda: fake_study(20, directions={"partners": 5}, analysis=QUICK, scoring=ONLY_CHRF),
    "pivot": lambda: fake_study(len(CODES), targets=["en"], analysis=QUICK, scoring=ONLY_CHRF),
    "epochs lead": lambda: fake_study(6, analysis=QUICK | {"metric": "epochs_to_bleu"}),
}


@pytest.fixture(scope="session")
def generated(cli, tmp_path_factory):
    """An analysed study of STUDIES, and its folder."""

    @cache
    def build(name):
        study, folder = STUDIES[name](), tmp_path_factory.mktemp("study")
        write_fake_results(folder, study, extra_measures=[HOSTILE_TEXT])
        analyse(cli, folder, study)
        return read_results(study, report_inputs(folder)), folder

    return build


@pytest.fixture
def imported(cli, tmp_path):
    """The results of a study that has only imported scores, by default the paper's."""

    def build(scores=SCORES, similarity=SIMILARITY, spelling=None, **settings):
        spelling = spelling or {}
        languages = [spelling.get(code, code) for code in SCORES["source"].unique()]
        systems = {"paper": {"kind": "scores", "source": "https://me:secret@example.org/a.csv?token=secret"}}
        study = load_study({"name": "imported", "languages": languages, "systems": systems} | settings)
        tables = {
            "tables/scores.csv": scores.assign(system="paper").replace(spelling),
            "tables/similarity.csv": similarity.assign(scaled=similarity["value"]).replace(spelling),
        }
        write_stage_files(tmp_path, study, tables)
        analyse(cli, tmp_path, study)
        return read_results(study, report_inputs(tmp_path))

    return build
