"""Reports of many languages."""

import re

import numpy as np
import pandas as pd
import pytest

from mtdifficulty.report.blocks import Plot, Table
from mtdifficulty.report.cells import MISSING
from mtdifficulty.report.plots import relations
from mtdifficulty.report.plots.matrices import heat_map
from mtdifficulty.report.plots.style import render
from report_parts import blocks, page, said


@pytest.mark.parametrize("study", ["sparse", "pivot"])
def test_no_table_is_mostly_dashes(generated, study):
    results = generated(study)[0]
    for table in blocks(results, Table).values():
        cells = [cell for row in table.cells for cell in row[1:]]
        assert 2 * sum(cell is MISSING for cell in cells) <= len(cells), table.name
    assert not re.search(r"\b(nan|inf|None)\b|<NA>", page(results).xpath("//main")[0].text_content())


def test_a_sparse_design_is_listed_and_drawn(generated):
    results = generated("sparse")[0]
    table = blocks(results, Table)["scores_chrf"].unrounded()
    assert sorted(table["Value"]) == sorted(results.of("intervals")["value"]) and len(table) == 100
    assert render(blocks(results, Plot)["scores_chrf"].draw)["png"]
    assert "With the others held fixed, the relation remains for genetic similarity (it" in said(results)


def test_a_pivot_gets_its_test_and_its_caveat(generated):
    text = said(generated("pivot")[0])
    assert re.search(r"English is in every direction, so the test is across \d+ sources", text)
    assert "It cannot tell similarity to English from whatever else makes a language hard" in text
    assert "That holds for genetic similarity" in text and "difficulty is removed" not in text


def test_a_heat_map_keeps_each_value_with_its_languages_and_relatives_together():
    codes = ["fi", "de", "ja", "es", "hu", "nl", "tr", "fr", "ar", "et", "he", "sv", "it"]
    values = pd.DataFrame(np.arange(169.0).reshape(13, 13), codes, codes)
    panel = heat_map(values, "x").axes[0]
    order = [label.get_text() for label in panel.get_yticklabels()]
    assert order[:6] == ["de", "nl", "sv", "es", "fr", "it"] and set(order[6:9]) == {"fi", "et", "hu"}
    assert (panel.collections[0].get_array() == values.loc[order, order].to_numpy()).all()


def test_many_points_are_drawn_as_their_density():
    pairs = ~np.eye(40, dtype=bool)
    cloud = relations.Cloud(pairs, *np.random.default_rng(1).normal(size=(2, pairs.sum())), 0, 0)
    panel = relations.scatter({"genetic": cloud}, "x", "y", list(map(str, range(40)))).axes[0]
    assert panel.collections[0].get_array().sum() == pairs.sum()
