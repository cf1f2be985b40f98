import math
import re

import pytest

from null_studies import RealLanguages, planned_and_real_power


@pytest.fixture
def plan(cli, tmp_path):
    def run(config, *options):
        (tmp_path / "study.yaml").write_text(config)
        result = cli("plan", "--configfile", tmp_path / "study.yaml", *options)
        assert result.exit_code == 0, result.stderr
        return re.sub(" +", " ", result.stdout)

    return run


def test_the_papers_study(plan):
    text = plan("name: paper")
    assert f"geographic 56 of 56 {1 / 40320:.2g} {8 / 40320:.2g}" in text
    assert "phonological 6 of 56 too few languages to tell" in text
    assert "URIEL has no inventory data for da" in text
    assert "en: spacy" in text
    assert "can show a relation to 8 of its predictors" in text


def test_five_languages_cannot_pass_the_correction_but_one_measure_can(plan):
    languages = "languages: [da, sv, fi, it, fr]\n"
    assert "cannot show a relation to any predictor" in plan(languages)
    text = plan(languages + "predictors: {measures: [word_order]}")
    assert "can show a relation to 1 of its predictors: after Holm's correction over 1 of them" in text
    assert f"word_order 20 of 20 {1 / 120:.2g}" in text


def test_constant_and_missing_predictors_and_absent_files(plan):
    text = plan("languages: [eu, de, es, ja]\nsources: [eu, ja]\nindicators: {conllu: {ja: nowhere.conllu}}")
    assert "genetic 6 of 6 constant" in text
    assert "grambank 2 of 6 too few languages" in text
    assert "ja: conllu (tagged by you), but nowhere.conllu does not exist" in text
    assert "eu: none" in text


def test_a_measure_that_cannot_tell_languages_apart_has_a_higher_floor(plan):
    text = plan("languages: [en, de, fi, tr, ja, ko, zh, ar]\npredictors: {measures: [genetic]}")
    assert f"genetic 56 of 56 {720 / 40320:.2g}" in text  # the six unrelated languages trade labels freely


def test_one_source_and_few_genera_leave_nothing_to_test(plan):
    assert "no predictor can be tested" in plan("sources: [en]")


def test_only_the_directions_of_an_imported_table_count(plan, tmp_path):
    others = ["da", "sv", "fi", "it", "fr", "nl"]
    rows = [
        f"{s},{t},chrf,{30 + n}" for n, code in enumerate(others) for s, t in [("en", code), (code, "en")]
    ]
    (tmp_path / "scores.csv").write_text("\n".join(["source,target,metric,value", *rows]))
    text = plan(f"name: p\nsystems: {{s: {{kind: scores, source: {tmp_path / 'scores.csv'}}}}}")
    assert "7 languages, 12 directions (the primary system lacks the other 30)" in text
    assert "no predictor can be tested" in text


def test_only_the_files_of_imported_translations_count(plan, tmp_path):
    (tmp_path / "out").mkdir()
    for name in "da-sv.txt", "sv-fi.txt":
        (tmp_path / "out" / name).touch()
    text = plan(f"name: p\nsystems: {{s: {{kind: translations, source: {tmp_path / 'out'}}}}}")
    assert "3 languages, 2 directions" in text


WIDE = "languages: [en, de, fr, ru, hi, fa, el, fi, hu, tr, ar, he, ja, ko, zh, vi, th, id, ta, sw]\n"
ONE_MEASURE = "predictors: {measures: [geographic]}\n"


def detectable(text):
    return float(re.search(r"geographic \d+ of \d+ \S+ \S+ (0\.\d\d)", text)[1])


def test_the_detectable_r_is_near_the_textbook_one(plan):
    # 190 pairs whose directions share half of their noise are worth 380 / 1.5, less 39 fixed effects.
    expected = math.tanh((1.96 + 0.84) / math.sqrt((380 - 39) / 1.5))
    assert detectable(plan(WIDE + ONE_MEASURE)) == pytest.approx(expected, abs=0.025)
    assert detectable(plan(WIDE + ONE_MEASURE + "directions: {partners: 4}")) > 1.7 * expected
    assert detectable(plan(WIDE + "predictors: {measures: [geographic, genetic, syntactic]}")) > expected


def test_one_source_is_tested_across_its_targets(plan):
    text = plan(WIDE + ONE_MEASURE + "sources: [en]")
    assert "tested across targets" in text and "can test 1 of its predictors across languages" in text
    assert detectable(text) > 0.55


def test_a_number_of_models_gets_designs_within_it(plan):
    text = plan(WIDE + ONE_MEASURE + "seeds: [1, 2]", "--models", 240)
    designs = [
        tuple(map(int, row)) for row in re.findall(r"^ (\d+) (\d+) (\d+) 0\.\d\d$", text, re.MULTILINE)
    ]
    assert designs == [(11, 10, 220), (12, 10, 240), (20, 6, 240)]
    assert "Recommended: " in text
    assert "List more under `languages`" in plan(ONE_MEASURE, "--models", 300)
    assert "No design detects any effect" in plan(ONE_MEASURE, "--models", 6)


def test_the_planned_power_is_that_of_real_subsamples(test_data):
    found = planned_and_real_power(RealLanguages(test_data), "50, 6 partners", "syntactic", 25)
    assert found["planned"] == pytest.approx(found["real"], abs=0.2)


def test_a_measure_that_one_pair_dominates_has_little_power(plan):
    """Spanish and Portuguese would be outliers, and the relation must hold without them."""
    languages = "languages: [es, pt, en, fi, tr, ar, ja, ko, vi, th]\n"
    text = plan(languages + "predictors: {measures: [genetic]}")
    assert re.search(r"genetic 90 of 90 \S+ \S+ (none|0\.[6-9])", text)
    assert detectable(plan(languages + ONE_MEASURE)) < 0.5


def test_designs_are_not_compared_for_chosen_targets(cli, tmp_path):
    (tmp_path / "study.yaml").write_text("targets: [en]")
    result = cli("plan", "--configfile", tmp_path / "study.yaml", "--models", 50)
    assert result.exit_code and "Remove `sources` and `targets`" in result.stderr
