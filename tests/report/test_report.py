import re
from dataclasses import replace

import lxml.html
import numpy as np
import pandas as pd
import pytest

from fake_results import HOSTILE_TEXT, analyse, fake_study, report_arguments, write_stage_files
from mtdifficulty.report.blocks import Plot, Table
from mtdifficulty.report.findings import findings
from null_studies import SCORES, SIMILARITY
from report_parts import blocks, page, said


def test_the_findings_are_what_was_planted(generated):
    text = said(generated("planted")[0])
    assert re.search(
        r"Among these languages, more similar pairs have better chrF. That holds for genetic similarity "
        r"\(\+[\d.]+, from [\d.]+ to [\d.]+; r = 0\.9\d, p = 0\.0[01]\d\)\.",
        text,
    )
    assert "Across families, there are too few to tell (2 families; the test needs 5)" in text
    assert "copying the source held fixed, the relation remains for genetic similarity (r = 0.9" in text
    assert "XMI, which does not depend on decoding, agrees for genetic similarity" in text
    assert "gain over copying" not in text
    assert re.search(r"English sentences marked “long” \(−[789]\.\d\) have a lower chrF", text)
    assert "clearly beats copying in 42 of 42 directions" in text
    assert "too few languages to tell about phonological" in text
    assert "No test is possible for inventory similarity: the measure is the same in every direction." in text
    assert "too few sentences to tell about “short” and “multiple coordination”" in text


def test_fewer_epochs_read_as_better(generated):
    text = said(generated("epochs lead")[0])
    assert ("more similar pairs have fewer epochs to BLEU. That holds for genetic similarity (−") in text


def test_a_warning_stands_beside_its_finding(generated):
    results = generated("planted")[0]
    warnings = pd.DataFrame(
        [
            ("few", HOSTILE_TEXT, "similarity"),
            *(("short", f"Output {n} is short.", "difficulty") for n in range(5)),
        ],
        columns=["kind", "message", "finding"],
    )
    results = replace(results, tables=results.tables | {"warnings": warnings})
    difficulty, _, similarity, sentences = findings(results)
    assert similarity.warnings == [HOSTILE_TEXT] and not sentences.warnings
    assert difficulty.warnings[-1] == "Output 2 is short. tables/warnings.csv has 2 more of this kind."
    assert f"Warning: {HOSTILE_TEXT}" in said(results) and HOSTILE_TEXT in page(results).text_content()


def test_a_relation_the_wrong_way_round_is_told_as_such(imported):
    assert "more similar pairs have worse chrF (order 2)" in said(
        imported(SCORES.assign(value=-SCORES["value"]))
    )


@pytest.mark.parametrize(
    ("metric", "easier", "way", "mark"),
    [
        ("ter", {}, "better (lower) TER", "easiest"),
        ("metricx-24", {}, "better (lower) metricx-24", "easiest"),
        ("mqm", {"MQM": "lower"}, "better (lower) mqm", "easiest"),
        ("loss", {"loss": "higher"}, "worse loss", "hardest"),
        ("mqm", {}, "lower mqm", "lowest"),
        ("1-ter", {}, "lower 1-ter", "lowest"),
    ],
)
def test_an_imported_metric_is_called_easy_only_at_an_end_that_is_known(imported, metric, easier, way, mark):
    # Swedish into Danish has the paper's highest chrF into Danish, and so the lowest value here.
    seeds = [SCORES.assign(metric=metric, seed=seed, value=100 + seed - SCORES["value"]) for seed in (1, 2)]
    results = imported(pd.concat(seeds), analysis={"easier": easier, "permutations": 999})
    text = said(results)
    assert f"more similar pairs have {way}." in text
    assert ("Swedish into Danish" in text) == (mark == "easiest")
    assert ("is not known here" in text) == ("one source is the highest" in text) == (mark == "lowest")
    table = next(t for name, t in blocks(results, Table).items() if name.startswith("scores_")).unrounded()
    assert table.set_index("Source / target").loc["Swedish (sv)", f"da {mark}"] == 1


def test_the_findings_name_a_pair_that_alone_would_make_a_relation(imported):
    scores = np.random.default_rng(1).normal(40, 0.5, 56)
    scores[SCORES["source"].isin(["da", "sv"]) & SCORES["target"].isin(["da", "sv"])] += 15
    text = said(imported(SCORES.assign(value=scores)))
    assert "more similar" not in text
    assert "depends on the outlying pair Danish–Swedish" in text


def test_the_findings_name_the_languages_on_which_a_verdict_depends(imported):
    assert re.search(r"would make the test fail for .*genetic similarity \([^)]*Danish", said(imported()))


def test_a_users_own_measure_is_not_called_a_similarity(imported):
    own = SIMILARITY.query("measure == 'genetic'").assign(measure="distance", value=lambda t: -t["value"])
    assert "pairs with a higher value have worse chrF" in said(imported(similarity=own))


def test_imported_scores_are_not_compared_with_copying(cli, tmp_path):
    study = fake_study(5, systems={"paper": {"kind": "scores", "source": "scores.csv"}})
    rows = SCORES[SCORES["source"].isin(study.languages) & SCORES["target"].isin(study.languages)]
    scores = pd.concat([rows.assign(system="paper"), rows.assign(system="copy", value=rows["value"] / 2)])
    write_stage_files(tmp_path, study, {"tables/scores.csv": scores, "tables/similarity.csv": SIMILARITY})
    analyse(cli, tmp_path, study)
    assert all(pd.read_csv(tmp_path / f"tables/{name}.csv").empty for name in ("gains", "copy_correlations"))


@pytest.mark.parametrize(
    ("study", "reason"),
    [
        ("two", "too few languages to tell"),
        ("three", "too few languages to tell"),
        ("one source", "a test across targets needs 8 genera"),
    ],
)
def test_small_studies_claim_nothing_either_way(generated, study, reason):
    results = generated(study)[0]
    answer = " ".join(findings(results)[1].sentences)
    assert reason in answer
    assert "no clear evidence" not in answer
    assert "more similar" not in answer
    assert not re.search(r"\b(nan|inf|None)\b|<NA>", page(results).xpath("//main")[0].text_content())


def test_every_table_and_figure_of_the_paper_has_a_counterpart(generated):
    have = {b.counterpart for kind in (Table, Plot) for b in blocks(generated("planted")[0], kind).values()}
    assert have >= {*(f"Table {n}" for n in range(1, 7)), *(f"Figure {n}" for n in (1, *range(3, 11)))}


def test_users_text_stays_text_and_the_page_needs_no_other_file(generated):
    document = page(generated("planted")[0])
    assert not document.xpath("//script | //link")
    assert all(link.startswith(("#", "data:")) for _, _, link, _ in document.iterlinks())
    assert document.xpath("//header/p[@class='note']")[0].text == HOSTILE_TEXT
    assert document.xpath("//table[@class='example']//td")[1].text.endswith(HOSTILE_TEXT)


def test_an_example_shows_one_row_throughout(generated):
    example = page(generated("planted")[0]).xpath("//table[@class='example']")[0]
    row = int(example.getprevious().getprevious().text.split()[-1]) - 1
    assert example.getprevious().text_content() == f"Reference: da sentence {row}"
    assert [cell.text for cell in example.xpath(".//td")[:2]] == [
        f"nl sentence {row}",
        f"nl to da {row} {HOSTILE_TEXT}",
    ]


def test_counts_are_whole_numbers(generated):
    assert not re.search(r"\d\.0 (directions|permutations)", page(generated("planted")[0]).text_content())


def test_what_is_missing_is_told(generated):
    text = page(generated("planted")[0]).text_content()
    assert "could not fill a vocabulary of 8,000 subwords: Dutch has 7,001" in text
    assert "were dropped in 6 directions, at most 7 pairs in each" in text
    assert "Phonological is missing for 36 directions: URIEL has no data" in text


def test_only_clear_extremes_are_marked(generated, imported):
    results = generated("planted")[0]
    table = blocks(results, Table)["scores_chrf"]
    bold = {
        (row[0].text[-3:-1], t)
        for row in table.cells
        for t, c in zip(table.header, row, strict=True)
        if c.bold
    }
    clear = results.of("extreme_sources").query("clear and end == 'highest'")
    assert bold == set(zip(clear["source"], clear["target"], strict=True)) != set()
    assert not any(cell.bold for row in blocks(imported(), Table)["scores_chrf_order2"].cells for cell in row)


def test_the_published_figures_are_found_under_any_spelling(imported):
    tables = blocks(imported(spelling={"da": "dan_Latn", "pt": "pt-PT", "fi": "fin"}), Table)
    scores = tables["beside_published_scores"].unrounded().set_index("Source / target")
    assert tuple(scores.loc["Swedish (sv)", ["dan_Latn", "dan_Latn paper"]]) == (75.1, 75.1)
    beside = (
        tables["beside_published_correlations"].unrounded().set_index("Measure").iloc[:, :2].astype(float)
    )
    assert beside.dropna().diff(axis=1).iloc[:, 1].abs().to_dict() == pytest.approx(
        dict.fromkeys(["Grambank", "Genetic", "Word order", "Subword overlap"], 0), abs=0.005
    )


@pytest.mark.parametrize("settings", [{"spelling": {"da": "de"}}, {"report": {"published": False}}])
def test_other_studies_do_without_the_published_figures(imported, settings):
    assert "beside_published_scores" not in blocks(imported(**settings), Table)


def test_imported_scores_with_gaps_and_no_measures(imported):
    text = page(imported(SCORES[1:].assign(metric="../My score"), SIMILARITY[:0])).text_content()
    assert "paper has no ../My score for da to nl" in text
    assert "This study has no measure of similarity." in text
    assert "secret" not in text
    assert "report_tables/scores__y_score-" in text


@pytest.mark.filterwarnings("ignore:Glyph")
def test_the_step_writes_every_file(cli, generated, tmp_path):
    results, folder = generated("three")
    result = cli("step", "write-report", *report_arguments(folder, results.study, tmp_path))
    assert result.exit_code == 0, result.stderr
    plots = blocks(results, Plot)
    assert len(lxml.html.parse(tmp_path / "report.html").xpath("//img")) == len(plots) > 8
    for name in plots:
        assert (tmp_path / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (tmp_path / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert {path.stem for path in (tmp_path / "tables").glob("*.tex")} == {"all", *blocks(results, Table)}
    scores = pd.read_csv(folder / "tables" / "scores.csv")
    wanted = scores.query(
        "system == 'first' and beam == 5 and metric == 'chrf' and source == 'nl' and target == 'da'"
    )
    assert pd.read_csv(tmp_path / "tables" / "scores_chrf.csv")["da"][1] == pytest.approx(
        wanted["value"].item()
    )
    assert (tmp_path / "findings.txt").read_text() == said(results)


def test_hard_sources_are_named_by_the_primary_metric_and_targets_by_xmi(generated):
    results = generated("planted")[0]
    rows = [("fi", -5, True), ("nl", -6, False), ("da", 2, True), ("sv", 9, True)]
    table = pd.concat(
        pd.DataFrame(rows, columns=["language", "effect", "clear"]).assign(role=role, metric=metric, low=0)
        for role, metric in (("source", "chrf"), ("target", "chrf"), ("target", "xmi"))
    )
    said = findings(replace(results, tables=results.tables | {"languages": table}))[1].sentences
    assert said[0] == (
        "As a source, 3 of 4 languages clearly differ from the average in chrF. The hardest: Finnish (−5). "
        "The easiest: Swedish (+9) and Danish (+2)."
    )
    assert "in XMI" in said[1] and "chrF does not compare across targets" in said[2]
