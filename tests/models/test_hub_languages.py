import pytest
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES as M2M
from transformers.models.mbart50.tokenization_mbart50 import FAIRSEQ_LANGUAGE_CODES as MBART
from transformers.models.nllb.tokenization_nllb import FAIRSEQ_LANGUAGE_CODES as NLLB

import tiny_hub_models as tiny
from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config import load_study, read_config
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.models.hub.language_codes import model_code, prompt_name
from mtdifficulty.models.hub.pretrained import Pretrained
from toy_corpus import tiny_study

KNOWN = {"nllb": NLLB, "m2m": M2M["m2m100"], "mbart": MBART}
PAPER = load_study(read_config(WORKFLOW / "configs/pretrained.yaml"))


@pytest.mark.parametrize(
    ("code", "family", "expected"),
    [
        ("da", "nllb", "dan_Latn"),
        ("pt-BR", "nllb", "por_Latn"),
        ("zh", "nllb", "zho_Hans"),
        ("zh-TW", "nllb", "zho_Hant"),
        ("ar", "nllb", "arb_Arab"),
        ("ko", "nllb", "kor_Hang"),
        ("no", "nllb", "nob_Latn"),
        ("fil_Latn", "nllb", "tgl_Latn"),
        ("sat_Olck", "nllb", "sat_Beng"),
        ("sr-Latn", "nllb", None),
        ("kl", "nllb", None),
        ("arb_Arab", "m2m", "ar"),
        ("cmn_Hans", "m2m", "zh"),
        ("cmn_Hant", "m2m", None),
        ("ary_Arab", "m2m", None),
        ("eng_Latn", "mbart", "en_XX"),
        ("ar", "mbart", "ar_AR"),
        ("ja", "mbart", "ja_XX"),
        ("da", "mbart", None),
    ],
)
def test_a_language_finds_the_models_code_only_in_its_own_script(code, family, expected):
    assert model_code(code, KNOWN[family]) == expected


def test_nllb_has_all_the_papers_languages_and_three_under_other_codes():
    renamed = {code: model_code(code, NLLB) for code in PAPER.languages if code not in NLLB}
    assert renamed == {"cmn_Hans": "zho_Hans", "cmn_Hant": "zho_Hant", "ekk_Latn": "est_Latn"}


def test_the_papers_languages_have_distinct_everyday_names():
    names = {code: prompt_name(code) for code in PAPER.languages}
    assert len(set(names.values())) == 125
    assert [names[code] for code in ("deu_Latn", "arb_Arab", "kor_Hang", "cmn_Hant", "ace_Arab")] == [
        "German",
        "Arabic",
        "Korean",
        "Chinese (Traditional)",
        "Acehnese (Arabic script)",
    ]


def pretrained(tmp_path, family, options=None, **settings):
    folder = tiny.save(family, tmp_path / "model", **options or {})
    return Pretrained(folder, HubSystem(kind="hub", model="tiny", **settings))


def test_a_code_of_the_users_is_checked_too(tmp_path):
    model = pretrained(tmp_path, tiny.nllb, codes={"nb": "dan_Latn", "fi": "fin_Latin"})
    assert model.wording("nb", "sv").source_code == "dan_Latn"
    with pytest.raises(UserError, match="no language code for 'fin_Latin'; the nearest are fin_Latn"):
        model.wording("sv", "fi")


def test_a_model_is_asked_for_the_script_of_the_references(tmp_path):
    scripts = {"zh-Hant": "Hans", "sr": "Latn", "sv": "Cyrl"}
    nllb = Pretrained(tiny.save(tiny.nllb, tmp_path / "a"), HubSystem(kind="hub", model="tiny"), scripts)
    assert (
        nllb.wording("da", "zh-Hant").target_code == nllb.wording("zh-Hant", "da").source_code == "zho_Hans"
    )
    assert nllb.wording("sv", "da").source_code == "swe_Latn"
    with pytest.raises(UserError, match="no language code for 'sv-Cyrl', the script of the sv test set"):
        nllb.wording("da", "sv")
    chat = Pretrained(tiny.save(tiny.llama, tmp_path / "b"), HubSystem(kind="hub", model="tiny"), scripts)
    assert chat.wording("da", "sr").after == "\nSerbian (Latin script):"


def test_opus_mt_gets_its_target_token_or_serves_one_target(tmp_path):
    several = pretrained(tmp_path / "a", tiny.marian, {"targets": ["swe", "fin"]})
    assert several.wording("da", "sv").before == ">>swe<< "
    with pytest.raises(UserError, match="no language code for 'it'"):
        several.wording("da", "it")
    with pytest.raises(UserError, match="same input for sv and fi"):
        pretrained(tmp_path / "b", tiny.marian).wordings([("da", "sv"), ("sv", "fi")])


def test_opus_mt_serves_only_its_own_pair_or_group(tmp_path):
    model = pretrained(tmp_path, tiny.marian)
    model.tokenizer.source_lang, model.tokenizer.target_lang = "en", "de"
    assert model.wording("eng_Latn", "de").before == ""
    for direction, message in (
        (("de", "en"), "source of tiny is en, not de"),
        (("en", "fr"), "is de, not fr"),
    ):
        with pytest.raises(UserError, match=message):
            model.wording(*direction)
    for group in ("gmq", "roa", "mul", "ROMANCE"):
        model.tokenizer.source_lang = group
        assert model.wording("da", "de").before == ""


def test_two_targets_share_a_code_only_where_the_user_says_so(tmp_path):
    directions = [("da", "sv-SE"), ("da", "sv-FI")]
    with pytest.raises(UserError, match="same input for sv-SE and sv-FI"):
        pretrained(tmp_path, tiny.nllb).wordings(directions)
    assert len(pretrained(tmp_path, tiny.nllb, codes={"sv-FI": "swe_Latn"}).wordings(directions)) == 2


def test_t5_is_not_asked_for_a_pair_that_it_never_learnt(tmp_path):
    model = pretrained(tmp_path, tiny.t5)
    model.config.task_specific_params = {"translation_en_to_de": {"prefix": "translate English to German: "}}
    assert model.wording("en", "deu_Latn").before == "translate English to German: "
    with pytest.raises(UserError, match="not with 'translate English to Danish: '"):
        model.wording("en", "da")


def test_a_line_of_which_the_model_reads_nothing_is_named(tmp_path):
    model = pretrained(tmp_path, tiny.marian)
    with pytest.raises(UserError, match=r"Line 2 of the da test set, '\\u200b', has nothing"):
        model.task(["ba", "\u200b"], model.wording("da", "sv"))


def test_a_chat_template_sees_the_same_date_every_day(tmp_path, monkeypatch):
    dates = "{{ strftime_now('%d %b %Y') }}; {% if strftime_now is defined %}{{ strftime_now('%Y-%m-%d') }}"
    monkeypatch.setattr(tiny, "CHAT", dates + "{% endif %}" + tiny.CHAT)
    model = pretrained(tmp_path, tiny.llama, prompt="{text}")
    expected = "26 Jul 2024; 2024-07-26<s><user>ba<end><assistant>"
    assert model.task(["ba"], model.wording("da", "sv")).inputs == [model.tokenizer.encode(expected)]


@pytest.mark.parametrize("start", ["\n", "  {% if true %}{% endif %}", " "])
def test_a_chat_template_keeps_its_leading_space(tmp_path, monkeypatch, start):
    monkeypatch.setattr(tiny, "CHAT", start + tiny.CHAT)
    model, chat = pretrained(tmp_path, tiny.llama), [{"role": "user", "content": "ba"}]
    expected = model.tokenizer.apply_chat_template(chat, chat_template=tiny.CHAT, tokenize=False)
    assert model.tokenizer.apply_chat_template(chat, tokenize=False) == expected


def test_an_input_is_never_cut(tmp_path):
    model = pretrained(tmp_path, tiny.nllb)
    with pytest.raises(UserError, match=r"Line 2 of the dan_Latn test set .* has room for 128"):
        model.task(["ba", "ba " * 200], model.wording("da", "sv"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prompt": "Into {target_name}:"}, "needs {text}"),
        ({"prompt": "{tgt_lang}: {text}"}, "unknown placeholder {tgt_lang}"),
        ({"prompt": "{text} {text}"}, "needs {text} once"),
        ({"prompt": "{text"}, "stray brace"),
        ({"prompt": r"{target_name}:\n{text}"}, "a backslash and an n"),
        ({"targets": ["it"]}, "systems.m.targets: 'it' is not among"),
        ({"targets": []}, "no direction"),
        ({"precision": "int8", "backend": "transformers"}, "go with none of"),
        ({"revision": "../x"}, "revision"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(UserError, match=message):
        load_study(tiny_study(systems={"m": {"kind": "hub", "model": "a/b"} | settings}))
