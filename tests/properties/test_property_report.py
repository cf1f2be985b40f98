import re

import lxml.html
import pandas as pd
import pytest

from fake_pretrained import (
    LANGUAGES,
    analyse_properties,
    pretrained_study,
    property_table,
    write_pretrained_files,
    write_pretrained_results,
)
from fake_results import analyse, report_inputs
from mtdifficulty.files import read_result
from mtdifficulty.report.blocks import Plot, Table, unfolded
from mtdifficulty.report.findings import as_text, findings
from mtdifficulty.report.page import build_sections, page_html
from mtdifficulty.report.plots.style import render
from mtdifficulty.report.results import read_results
from mtdifficulty.warnings import recorded


def built(results):
    """The tables and the plots by name, and the page's text."""
    sections = build_sections(results)
    blocks = [block for section in sections for block in unfolded(section.blocks)]
    tables, plots = ([b for b in blocks if isinstance(b, kind)] for kind in (Table, Plot))
    assert all(len({b.name for b in kind}) == len(kind) for kind in (tables, plots))
    html = page_html(results, sections, {plot.name: b"" for plot in plots})
    text = " ".join(lxml.html.fromstring(html).xpath("//main//text()"))
    assert not re.search(r"\b(nan|inf|None)\b|<NA>", text)
    return {t.name: t for t in tables}, {p.name: p for p in plots}, text


@pytest.fixture(scope="module")
def report(planted):
    return built(planted[0])


def test_the_findings_are_what_was_planted(planted):
    text = as_text(findings(planted[0]))
    assert re.search(
        r"beam 5 of “wide” rises with log GlotCC size \(\+\d.*?, and falls with head-finality \(−\d", text
    )
    assert re.search(r"beam 7 of “narrow” rises with model coverage \(\+1\d", text)
    assert "log-probability gain from beam 1 to 7 of “wide” rises with" in text
    assert "head-finality for 29. The targets that" not in text.partition("“narrow”")[0]
    assert "In 1 direction of “wide”, the wider beam does not raise the mean probability." in text


def test_every_table_and_figure_of_the_paper_has_a_counterpart(report):
    tables, plots, text = report
    for name in (
        "Tables 1 and 3",
        "Tables 2, 5 and 6",
        "Tables 2, 3 and 5",
        "Figures 6 to 11",
        *(f"Figure {n}" for n in range(1, 6)),
    ):
        assert f"cf. {name} of Hirak et al." in text
    assert "The probability gain is not positive in 1 direction: en to it." in text
    assert tables["regression_score-wide"].cells[-1][3].text == "< 0.001***"
    for name in (
        "spearman_wide-en",
        "beam_increase_wide",
        "beam_curves_wide",
        "systems_against_narrow",
        "targets_wide",
    ):
        assert render(plots[name].draw)["png"].startswith(b"\x89PNG")


def test_a_table_of_many_targets_has_a_row_for_each(planted, report):
    table = report[0]["scores_chrf++"].unrounded().set_index("Target / source")
    expected = planted[0].of("scores").query("source == 'tr' and target == 'fi'")["value"].item()
    assert table.loc["fi", "Turkish (tr)"] == pytest.approx(expected)


def test_a_models_confidence_is_no_measure_of_difficulty(planted):
    for table in "correlations", "extreme_sources", "within_target":
        assert set(planted[0][table]["metric"]) == {"chrf++", "bleu", "comet"}


def test_a_sparse_term_and_a_nominal_one(cli, tmp_path):
    """Head-finality, which has an effect, is known for 12 targets, and 81A follows it in no numeric order."""
    study = pretrained_study(
        sources=("it", "en"), terms=["source", "log_glotcc_size", "81A", "head_finality"]
    )
    table = property_table(LANGUAGES)
    write_pretrained_files(tmp_path, study, table, draws=10)
    table["81A"] = pd.qcut(table["head_finality"], 3, labels=[2, 7, 1]).astype(float)
    table.loc[0, "81A"] = 4
    table.loc[12:, "head_finality"] = None
    table.to_csv(tmp_path / "properties.csv", index=False)
    analyse(cli, tmp_path, study)
    analyse_properties(cli, tmp_path, study)
    results = read_results(study, report_inputs(tmp_path))
    rows = results.where("property_regressions", system="wide", outcome="score")
    terms = rows[rows["level"].isna()].set_index("term")
    assert terms["targets"].to_dict() == {"source": 30, "log_glotcc_size": 30, "81a": 28, "head_finality": 12}
    assert terms.loc["81a", "df"] == 2
    assert "81a" not in set(results["property_correlations"]["property"])
    _, plots, text = built(results)
    assert re.search(r"“wide” rises with log GlotCC size \(.*?\), and differs by WALS feature 81A \(p", text)
    assert "For head-finality that is too few to tell" in text
    assert "its category has under 5 targets or 3 genera" in text
    assert "do not confirm the effect of log GlotCC size and WALS feature 81A" in text
    assert render(plots["targets_wide"].draw)["png"].startswith(b"\x89PNG")

    with recorded() as warnings:
        analyse_properties(cli, tmp_path, pretrained_study(sources=("it", "en"), complete_cases=True))
    rows = read_result(tmp_path / "tables/property_regressions.csv").query(
        "system == 'wide' and outcome == 'score'"
    )
    assert set(rows["targets"].dropna()) == {12}
    assert "“wide” leave out 18 of 30 targets" in warnings[0].message


@pytest.mark.parametrize("languages", [["it", "en"], ["it", "en", "tr", "fi", "de", "ru", "ja", "ar"]])
def test_few_targets_get_no_stars_and_no_claim(cli, tmp_path, languages):
    study = pretrained_study(languages)
    write_pretrained_results(cli, tmp_path, study, property_table(languages), draws=10)
    results = read_results(study, report_inputs(tmp_path))
    tables, _, text = built(results)
    assert not any("*" in cell.text for table in tables.values() for row in table.cells for cell in row)
    assert "rises with" not in text
    assert re.search("too few targets to tell|No property could be tested", text)
