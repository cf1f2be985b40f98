"""The setting `directions`."""

from collections import Counter

import numpy as np
import pytest

from mtdifficulty import UserError
from mtdifficulty.analysis.basis import effects_basis
from mtdifficulty.config import load_study
from mtdifficulty.config.design import Partners
from mtdifficulty.config.study import Study
from toy_corpus import tiny_study


@pytest.mark.parametrize("size", [3, 4, 5, 8, 9, 12, 50])
def test_partners_are_balanced_connected_and_nested_up_to_all_pairs(size):
    codes, smaller = [f"l{number}" for number in range(size)], set()
    for partners in range(2, size):
        directions = Partners(partners=partners).directions(codes)
        for side in zip(*directions, strict=True):
            assert Counter(side) == dict.fromkeys(codes, partners)
        assert smaller < directions == Partners(partners=partners).directions(codes[::-1])
        pairs = np.array([[(source, target) in directions for target in codes] for source in codes])
        # In a connected design, all effects but one common constant can be told apart.
        assert not pairs.diagonal().any() and effects_basis(pairs).rank == 2 * size - 1
        assert partners >= size / 2 or not (pairs & pairs.T).any()
        smaller = directions


def test_a_design_stays_the_same_in_later_releases_and_follows_its_seed():
    codes = ["da", "sv", "fi", "en", "it"]
    assert sorted(target for source, target in Partners(partners=2).directions(codes) if source == "da") == [
        "en",
        "sv",
    ]
    assert Partners(partners=2, seed=2).directions(codes) != Partners(partners=2).directions(codes)


def test_an_added_language_gets_its_partners_and_changes_no_other_direction():
    codes, design = [f"l{number}" for number in range(12)], Partners(partners=3)
    new = design.directions([*codes, "it"], ["it"]) - design.directions(codes)
    assert design.directions(codes) < design.directions([*codes, "it"], ["it"])
    assert [side.count("it") for side in zip(*new, strict=True)] == [3, 3] and len(new) == 6


def test_a_list_decides_sources_and_targets_and_survives_the_trip_to_a_job():
    study = load_study(tiny_study(directions=[["fi", "sv"], ["da", "sv"]]))
    assert study.directions == (("da", "sv"), ("fi", "sv"))
    assert (study.source_languages, study.target_languages) == (["da", "fi"], ["sv"])
    assert (study.sources_into("sv"), study.sources_into("da")) == (["da", "fi"], [])
    assert Study.model_validate_json(str(study)).directions == study.directions


@pytest.mark.parametrize(
    ("directions", "message"),
    [
        ([["da", "it"]], "directions: 'it' is not among languages"),
        ([["da", "da"]], r"directions: \[da, da\] has one language on both sides"),
        ([["da", "sv"], ["da", "sv"]], r"directions: \[da, sv\] is given twice"),
        ([["da"]], "directions: .*should be a source and a target"),
        ([["da", "sv", "fi"]], "directions: .*should be a source and a target"),
        (["da-sv"], "directions: should be a list in brackets"),
        ([], "leave no direction"),
        ({"partners": 3}, "directions.partners: each of 3 languages has only 2 others"),
        ({"partners": 1}, "directions.partners: should be greater than or equal to 2"),
        ({"partner": 2}, "directions.partner: unknown key. The nearest is 'partners'"),
    ],
)
def test_a_fault_is_named(directions, message):
    with pytest.raises(UserError, match=message):
        load_study(tiny_study(directions=directions))
