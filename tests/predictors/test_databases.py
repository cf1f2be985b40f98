import math

import numpy as np
import pandas as pd
import pytest

from mtdifficulty import WORKFLOW
from mtdifficulty.predictors.similarity import as_table
from mtdifficulty.predictors.typology import databases, diversity, grambank, grambank_data, uriel
from mtdifficulty.warnings import recorded

PAPER = ["da", "nl", "en", "fi", "fr", "it", "sv", "pt"]
PAIR = ["source", "target"]
CHRF = pd.read_csv(WORKFLOW / "reference/ploeger-scores.csv", index_col=PAIR)["value"]
TABLE_6 = pd.read_csv(WORKFLOW / "reference/ploeger-similarity.csv", index_col=["measure", *PAIR])["value"]


@pytest.fixture(scope="module")
def filled(similarity):
    return similarity(*PAPER, "--uriel-fill")


@pytest.fixture(scope="module")
def installed():
    return grambank_data.load(None)


@pytest.fixture(scope="module")
def real_cldf(test_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grambank") / "cldf"
    folder.mkdir()
    wide = pd.read_csv(test_data / "grambank/values_wide.csv.xz", dtype=str)
    values = wide.rename(columns={"Lang_ID": "Language_ID"}).melt(
        "Language_ID", None, "Parameter_ID", "Value"
    )
    values[values["Value"] != "no_cov"].to_csv(folder / "values.csv", index=False)
    return folder.parent


@pytest.mark.parametrize(
    ("measure", "table_4", "lang2vec"),
    [
        ("geographic", 0.41, 0.406),
        ("genetic", 0.56, 0.576),
        ("syntactic", 0.46, 0.455),
        ("featural", -0.08, -0.072),
        ("inventory", -0.18, -0.179),
        ("phonological", -0.04, -0.020),
    ],
)
def test_uriel_gives_table_4(filled, measure, table_4, lang2vec):
    r = filled.loc[measure, "value"].corr(CHRF)
    assert r == pytest.approx(table_4, abs=0.03)
    assert r == pytest.approx(lang2vec, abs=0.001)


def test_genetic_similarity_follows_table_6(filled):
    assert filled.loc["genetic", "value"].corr(TABLE_6["genetic"]) == pytest.approx(0.991, abs=0.001)
    # Danish has six ancestors and Dutch nine, of which they share three.
    assert filled.loc[("genetic", "da", "nl"), "value"] == pytest.approx(3 / 7)
    assert filled.loc[("genetic", "nl", "da"), "value"] == pytest.approx(3 / 10)


@pytest.mark.parametrize(("measure", "tolerance"), [("syntactic", 0.025), ("inventory", 0.0001)])
def test_uriel_gives_lang2vecs_published_distances(test_data, measure, tolerance):
    published = pd.read_csv(test_data / "hirak/distances/distances-eng_Latn.csv", index_col="lang")
    ours = uriel.similarities([("eng_Latn", code) for code in published.index], measure, fill=True)
    assert [1 - row.value for row in ours] == pytest.approx(
        list(published[f"d_{measure[:3]}"]), abs=tolerance
    )


def test_no_data_is_empty_unless_filled(similarity, filled):
    table = similarity(*PAPER)
    known = table.loc["phonological", "value"].dropna()
    assert set(known.index.get_level_values("source")) == {"en", "fi", "fr"}
    assert table.loc["inventory", "value"].count() == 42
    assert table.loc[("inventory", "da", "sv"), "note"] == "URIEL has no inventory data for da"
    assert filled.loc[("phonological", "da", "sv"), ["value", "coverage"]].tolist() == [1, 0]
    assert "filled with ones" in filled.loc[("phonological", "da", "sv"), "note"]


def test_an_isolate_is_unrelated_but_an_unlisted_lineage_is_not(similarity):
    genetic = similarity("eu", "sv", "nn", "nb", "cnr").loc["genetic"]
    assert genetic.loc[("eu", "sv"), "value"] == 0
    assert math.isnan(genetic.loc[("nn", "sv"), "value"])
    assert math.isnan(genetic.loc[("cnr", "sv"), "value"])
    assert genetic.loc[("nb", "sv"), "value"] > 0.5
    assert genetic.loc[("nb", "sv"), "note"] == "nb is read as Norwegian (nor) in URIEL"


def test_a_constant_measure_has_no_scaled_value(similarity):
    genetic = similarity("eu", "fi", "ja").loc["genetic"]
    assert genetic["value"].eq(0).all()
    assert genetic["scaled"].isna().all()
    assert genetic["note"].str.contains("the same in every direction").all()


@pytest.mark.parametrize(
    ("code", "entry", "substituted"),
    [
        ("dan_Latn", "dani1285", False),
        ("pt-BR", "port1283", False),
        ("tl", "taga1270", False),
        ("fil", "fili1244", False),
        ("sh", "sout1528", False),
        ("apc_Arab_nort3139", "nort3139", False),
        ("zho-CN", "mand1415", True),
        ("ar", "stan1318", True),
        ("et", "esto1258", True),
        ("hr", "sout1528", True),
        ("twi_Latn_akua1239", "akan1250", True),
        ("de", "", False),
    ],
)
def test_coverage_records_each_substitution(installed, code, entry, substituted):
    row = databases.coverage_table([code], False, installed).set_index("database").loc["grambank"]
    assert (row["entry"], "is read as" in row["note"]) == (entry, substituted)


@pytest.mark.parametrize(
    ("codes", "message"), [(["da"], "at least two"), (["da", "da"], "twice"), (["sv", "dk"], "mean 'da'")]
)
def test_bad_languages(cli, codes, message):
    result = cli("similarity", *codes)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_installed_grambank_is_near_the_paper(filled):
    assert (filled.loc["grambank", "scaled"] - TABLE_6["grambank"]).abs().max() < 0.041
    assert filled.loc["grambank", "value"].corr(CHRF) == pytest.approx(0.52, abs=0.03)


def test_a_cldf_copy_gives_table_6_and_footnote_4(similarity, real_cldf):
    table = similarity(*PAPER, "--grambank", real_cldf)
    assert (table.loc["grambank", "scaled"] - TABLE_6["grambank"]).abs().max() < 0.008
    statistics = diversity.diversity_table(PAPER, grambank_data.load(real_cldf))
    assert statistics["value"].tolist() == pytest.approx([0.510, 0.781, 0.774, 0.422], abs=0.001)


def test_installed_diversity_is_near_footnote_4(installed):
    statistics = diversity.diversity_table([*PAPER, "de"], installed)
    assert statistics["value"].tolist() == pytest.approx([0.51, 0.79, 0.77, 0.42], abs=0.006)
    assert statistics["note"].eq("without de, for lack of Grambank data").all()
    assert diversity.diversity_table(["da", "de"], installed)["value"].isna().all()


def test_grambank_distance_counts_only_shared_features():
    nan = math.nan
    found = grambank.distances(np.array([[1, 0, 1, nan], [1, 1, nan, 0], [nan, nan, nan, 1]]), 1)
    assert found[0, 1] == pytest.approx(math.sqrt(1 / 2))
    assert found[1, 2] == 1
    assert math.isnan(found[0, 2])


def test_grambank_needs_enough_shared_features(similarity, tmp_path):
    table = similarity("ckb", "hau", "en").loc["grambank"]
    assert table["value"].dropna().index.tolist() == [("en", "hau"), ("hau", "en")]
    assert table.loc[("ckb", "hau"), "coverage"] == pytest.approx(2 / 184)
    assert "Grambank knows under 40 features for both" in table.loc[("ckb", "hau"), "note"]

    # Danish shares 40 features with Swedish and differs in 10; Finnish shares 39 with Danish, and none else.
    known = {"dani1285": range(100, 179), "swed1254": range(100, 140), "finn1318": range(140, 179)}
    rows = [
        f"{code},GB{400 + feature},{int(code == 'swed1254' and feature < 110)}\n"
        for code, features in known.items()
        for feature in features
    ]
    (tmp_path / "values.csv").write_text("Language_ID,Parameter_ID,Value\n" + "".join(rows))
    values = similarity("da", "sv", "fi", "--grambank", tmp_path).loc["grambank", "value"]
    assert values.dropna().to_dict() == {("da", "sv"): 0.5, ("sv", "da"): 0.5}
    overlap = diversity.diversity_table(["da", "sv", "fi"], grambank_data.load(tmp_path)).iloc[1]
    assert overlap["value"] == pytest.approx(0.75)
    assert overlap["note"] == "pairs with under 40 shared features, left out: 2"


@pytest.mark.parametrize(
    ("measure", "pair", "least"),
    [("phonological", ("kk", "tt"), 10), ("syntactic", ("war", "tn"), 21), ("featural", ("kea", "oc"), 58)],
)
def test_uriel_needs_enough_shared_features(measure, pair, least):
    (row,) = uriel.similarities([pair], measure, fill=False)
    assert math.isnan(row.value)
    assert f"URIEL knows under {least} {measure} features for both" in row.note
    with recorded() as warnings:
        uriel.warn_of_filled(as_table([row, *uriel.similarities([("en", "fr")], measure, fill=True)]))
        assert not warnings
        uriel.warn_of_filled(as_table(uriel.similarities([pair], measure, fill=True)))
    assert [measure in warning.message for warning in warnings] == [True]


def test_a_row_with_too_few_features_gives_way_to_the_wider_code():
    own, wider = uriel.similarities([("npi", "en"), ("nep", "en")], "syntactic", fill=False)
    assert own.value == wider.value
    assert own.note == "npi is read as Nepali (nep) in URIEL"


def test_pca_equals_a_singular_value_decomposition(installed):
    table = diversity.pca_table(["da", "de", "hr", "sr"], installed)
    assert table["language"].dropna().tolist() == ["da", "hr", "sr"]
    assert table.set_index("language").loc["da", ["name", "family"]].tolist() == ["Danish", "Indo-European"]
    table = table.drop_duplicates("glottocode")
    features = installed.features.loc[table["glottocode"]]
    u, s, _ = np.linalg.svd(features.fillna(features.mean()) - features.mean(), full_matrices=False)
    assert np.abs(table[["pc1", "pc2"]].to_numpy()) == pytest.approx(np.abs(u[:, :2] * s[:2]), abs=1e-8)
    assert table["pc2_share"].iloc[0] == pytest.approx(s[1] ** 2 / (s**2).sum())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("swed1254,GB020,2", "line 3: the feature cannot have this value"),
        ("dani1285,GB020,0", "line 3: this language and feature were given before"),
        ("swe,GB020,0", "line 3: the language's ID is not a Glottocode"),
    ],
)
def test_a_faulty_cldf_copy(cli, tmp_path, row, message):
    (tmp_path / "values.csv").write_text(f"Language_ID,Parameter_ID,Value\ndani1285,GB020,1\n{row}\n")
    assert message in cli("similarity", "da", "sv", "--grambank", tmp_path).stderr
