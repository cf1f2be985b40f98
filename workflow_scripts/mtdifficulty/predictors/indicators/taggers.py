"""Which tagger reads each source language. The rules import this, so it stays light."""

from typing import Literal, NamedTuple

from mtdifficulty.config.study import Study
from mtdifficulty.languages import Language, lookup

ENGLISH_MODEL = "en_core_web_sm-3.8.0"

# The languages of Trankit 1.1.2. It calls a model by the language's English name, but for these few.
_TRANKIT_LANGUAGES = (
    "af ar be bg ca cs da de el en es et eu fa fi fr ga gd gl grc he hi hr hu hy id it ja kk ko ku la lt lv "
    "lzh mr nb nl nn pl pt ro ru sk sl sr sv ta te tr ug uk ur vi zh"
)
_TRANKIT_NAMES = {
    "ku": "kurmanji",
    "lzh": "classical-chinese",
    "nb": "norwegian-bokmaal",
}


class Tagger(NamedTuple):
    kind: Literal["conllu", "spacy", "trankit", "none"]
    source: str | None  # the user's file or model folder, or Trankit's name of the language
    note: str


def choose_taggers(study: Study) -> dict[str, Tagger]:
    return {code: _choose(code, study) for code in study.source_languages}


def _choose(code: str, study: Study) -> Tagger:
    settings, language = study.indicators, lookup(code)
    if study.corpus is None:
        return Tagger("none", None, "the study has no corpus")
    if code in settings.conllu:
        return Tagger("conllu", settings.conllu[code], "tagged by you")
    if code in settings.models:
        return Tagger("spacy", settings.models[code], "your own model")
    if settings.tagger == "none":
        return Tagger("none", None, "indicators.tagger is none")
    if settings.tagger == "spacy" and language.iso3 == "eng":
        return Tagger("spacy", None, ENGLISH_MODEL)
    if settings.tagger == "trankit" and (name := _trankit_name(language)):
        return Tagger("trankit", name, f"{name}, xlm-roberta-base")
    lack = "Trankit has no model" if settings.tagger == "trankit" else "only English has a default model"
    return Tagger("none", None, f"{lack}; give one in indicators.models, or your tags in indicators.conllu")


def _trankit_name(language: Language) -> str | None:
    codes = [language.short, *(lookup(code).short for code in language.stand_ins)]
    code = next((code for code in codes if code in _TRANKIT_LANGUAGES.split()), None)
    if code == "zh" and (
        language.script == "Hant" or (not language.script and language.region in ("TW", "HK"))
    ):
        return "traditional-chinese"
    return code and _TRANKIT_NAMES.get(code, lookup(code).name.lower().replace(" ", "-"))
