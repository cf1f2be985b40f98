"""Tagging with spaCy, and bringing its English labels to their meaning in Universal Dependencies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtdifficulty import UserError
from mtdifficulty.languages import lookup

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token


def load_model(folder: Path, code: str) -> Language:
    # spaCy's own formats hold no pickle, but it hands this kind of file to the Chinese segmenter pkuseg.
    if pickled := next(folder.rglob("*.pkl"), None):
        raise UserError(
            f"{pickled} is a pickle, which can run code when it is loaded. If you trust the model, tag the "
            "test sentences yourself and give the result in indicators.conllu."
        )
    import spacy

    # An installed model's folder has the data one level down.
    config = next(iter([*folder.glob("config.cfg"), *folder.glob("*/config.cfg")]), None)
    if config is None:
        raise UserError(f"{folder} is not a spaCy model's folder: it has no config.cfg.")
    try:
        model = spacy.load(config.parent, exclude=["ner", "lemmatizer"])
    except (ValueError, ImportError) as error:
        raise UserError(f"Cannot load the spaCy model {folder}: {error}") from error
    language = lookup(code)
    if model.lang != "xx" and lookup(model.lang or "").iso3 not in (language.iso3, *language.stand_ins):
        raise UserError(f"{folder} is a model of the language '{model.lang}', not of '{code}'.")
    return model


def tag(model: Language, lines: Sequence[str]) -> Iterator[str]:
    """The lines of a CoNLL-U file, in which each line of text is one sentence."""
    documents = (_one_sentence(model, line) for line in lines if line.strip())
    # Without this label the parser follows another scheme, in which no compound would ever be found.
    has_compounds = any(label.startswith("compound") for label in model.pipe_labels.get("parser", []))
    for document in model.pipe(documents, batch_size=128):
        if model.lang == "en":
            _relabel_english(document)
        yield f"# text = {document.text}"
        for token in document:
            head = 0 if token.head == token else token.head.i + 1
            tree = (head, token.dep_.lower()) if has_compounds else ("_", "_")
            upos = "X" if token.pos_ == "SPACE" else token.pos_
            cells = (token.i + 1, token.text, "", upos, token.tag_, token.morph, *tree, "", "")
            yield "\t".join(str(cell) or "_" for cell in cells)
        yield ""


def _one_sentence(model: Language, line: str) -> Doc:
    document = model.make_doc(" ".join(line.split()))
    for token in document:
        token.is_sent_start = token.i == 0
    return document


def _relabel_english(document: Doc) -> None:
    """spaCy's English follows OntoNotes. This corrects the labels that the indicators read, and no others."""
    for token in document:
        if token.pos_ == "SCONJ" and token.tag_ == "WRB":
            token.pos_ = "ADV"  # when, why, where, how
        elif token.pos_ in ("ADP", "SCONJ") and token.tag_ == "IN":
            token.pos_ = "SCONJ" if _opens_clause(token) else "ADP"
        elif token.tag_ == "VB" and _is_finite_base_form(token):
            token.set_morph("VerbForm=Fin")  # type: ignore[attr-defined]
        elif token.pos_ == "NOUN" and token.dep_ == "nmod" and token.i < token.head.i:
            token.dep_ = "compound"  # the first noun of "energy and climate policy"


def _opens_clause(token: Token) -> bool:
    """As in "because it rains" and "by voting", but not in "because of rain"."""
    takes_verb = any(child.dep_ == "pcomp" and child.pos_ in ("VERB", "AUX") for child in token.children)
    return token.dep_ == "mark" or takes_verb


def _is_finite_base_form(token: Token) -> bool:
    """An imperative: a main verb with no auxiliary or "to", or its leading "do"."""
    if token.dep_ == "aux":
        return token.lower_ == "do"
    return token.dep_ == "ROOT" and not any(child.dep_ in ("aux", "auxpass") for child in token.children)
