import pytest

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config import load_study, read_config

LINES = {"format": "lines", "source": "somewhere"}


def study(systems=None, **settings):
    system = {"kind": "finetuned", "pretrained": "x", "language": "en", "directions": [["fr", "en"]]}
    system |= {"corpora": {"fr": LINES}} | settings
    return {"name": "x", "languages": ["en", "fr", "ja"], "systems": {"bart": system} | (systems or {})}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            study(directions=None),
            "systems.bart.directions: fr to ja has neither side in the pre-training language, en",
        ),
        (study(directions=[["ja", "fr"]]), "ja to fr has neither side"),
        (study(directions=[["de", "en"]]), "de to en is not one that the study has"),
        (study(directions=[["fr", "en"]] * 2), "fr to en is given twice"),
        (study(language="de"), "language: 'de' is not among languages"),
        (study(corpora={}), "corpora: there is none for 'fr'"),
        (
            study(corpora={"fr": LINES, "ja": LINES}),
            "corpora: 'ja' is not among the languages paired with en",
        ),
        (study(pretokenizers={"fr": "mecab-ko"}), "mecab-ko is only for Korean"),
        (study(pretokenizers={"en": "moses"}), "BART's own tokenizer reads this language"),
        (study(pretokenizers={"fr": "mose"}), "The nearest is 'moses'"),
        (study(subsets=3), "The nearest is 'subset'"),
        (study({"bart-baseline": {"kind": "scores", "source": "x"}}), "belongs to the baseline of 'bart'"),
    ],
)
def test_bad_settings_are_named(given, message):
    with pytest.raises(UserError, match=message):
        load_study(given)


@pytest.mark.parametrize(
    ("subset", "sentences", "message"),
    [(11, 10, "subset is 11"), (10, 21, "cka_sentences is 21"), (10, 20, "")],
)
def test_the_dev_set_must_hold_the_subsets(cli, tmp_path, subset, sentences, message):
    (tmp_path / "valid.fr").write_text("x\n" * 20)
    options = [
        "--system",
        "bart",
        "--subset",
        subset,
        "--cka-sentences",
        sentences,
        "--output",
        tmp_path / "ok",
    ]
    result = cli("step", "check-dev-set", tmp_path / "valid.fr", *options)
    assert message in result.stderr and (tmp_path / "ok").exists() == (not message)


def test_the_shipped_design_has_the_settings_of_table_2():
    full = load_study(read_config(WORKFLOW / "configs/finetune.yaml"))
    for system in full.systems.values():
        recipe = system.recipe(full.precision)
        training = recipe.training
        assert (training.optimizer, training.betas, training.learning_rate) == ("adam", (0.9, 0.98), 0.0005)
        assert (recipe.dropout, training.label_smoothing, training.batch_tokens) == (0.1, 0.1, 4098)
