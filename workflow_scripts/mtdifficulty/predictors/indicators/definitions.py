"""Six translatability indicators (Underwood and Jongejan, 2001), as Ploeger et al. (2025) detect them."""

from collections.abc import Callable, Sequence

import pandas as pd

from mtdifficulty.predictors.treebank import Token

Tokens = Sequence[Token]

# An indicator is empty if the annotation leaves it open in more than this share of the sentences.
MOST_IN_DOUBT = 0.1
_UD_RELATIONS = (
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated "
    "expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum "
    "root vocative xcomp"
)


def _verbs(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if token.upos in ("VERB", "AUX")]


def _length(tokens: Tokens) -> int:
    return sum(token.upos != "PUNCT" for token in tokens)


def _is_finite(verb: Token) -> bool:
    """Some treebanks mark finite verbs by their mood alone."""
    return "Fin" in verb.features.get("VerbForm", "Fin" if "Mood" in verb.features else "")


def _is_compound(token: Token) -> bool:
    return token.upos == "NOUN" and token.universal_relation == "compound"


INDICATORS: dict[str, Callable[[Tokens], bool]] = {
    "no_verb": lambda tokens: not _verbs(tokens),
    "no_finite_verb": lambda tokens: not any(map(_is_finite, _verbs(tokens))),
    "long": lambda tokens: _length(tokens) > 25,
    "short": lambda tokens: _length(tokens) < 3,
    "nominal_compound": lambda tokens: any(map(_is_compound, tokens)),
    "multiple_coordination": lambda tokens: sum(token.upos in ("CCONJ", "SCONJ") for token in tokens) > 1,
}


def undecidable(sentences: Sequence[Tokens]) -> dict[str, str]:
    """The indicators that the annotation of these sentences cannot tell, each with the reason."""
    tokens = [token for sentence in sentences for token in sentence]
    if 2 * sum(token.upos == "X" for token in tokens) > len(tokens):
        return dict.fromkeys(INDICATORS, "every indicator is empty: most words have the part of speech X")
    doubts = {"no_finite_verb": _finiteness_doubt(sentences), "nominal_compound": _compound_doubt(sentences)}
    return {name: f"{name} is empty: {doubt}" for name, doubt in doubts.items() if doubt}


def _finiteness_doubt(sentences: Sequence[Tokens]) -> str:
    """A verb with no VerbForm and no Mood may be finite, since some taggers mark only the other forms."""
    with_verbs = [verbs for verbs in map(_verbs, sentences) if verbs]
    none_finite = [verbs for verbs in with_verbs if not any(map(_is_finite, verbs))]
    in_doubt = sum(any("VerbForm" not in verb.features for verb in verbs) for verbs in none_finite)
    if in_doubt and len(none_finite) == len(with_verbs):
        return "no verb is marked finite, by VerbForm=Fin or by a Mood"
    if in_doubt > MOST_IN_DOUBT * len(with_verbs):
        return f"in {in_doubt} of the sentences it depends on a verb that has no VerbForm and no Mood"
    return ""


def _compound_doubt(sentences: Sequence[Tokens]) -> str:
    used = [{token.universal_relation for token in tokens} for tokens in sentences]
    # One word is no compound, and has no relation but root.
    longer = [relations for relations, tokens in zip(used, sentences, strict=True) if len(tokens) > 1]
    unparsed = sum(relations <= {"_", "dep", "root"} for relations in longer)
    if unparsed > MOST_IN_DOUBT * len(longer):
        return f"there are no dependency relations in {unparsed} of the sentences"
    every = set().union(*used)
    if "compound" not in every and (foreign := every - {"_", *_UD_RELATIONS.split()}):
        return f"no word has the relation compound, and relations such as '{min(foreign)}' are not UD's"
    return ""


def indicator_table(sentences: Sequence[Tokens]) -> pd.DataFrame:
    """One row per sentence: 0 or 1 for each indicator, or missing where the annotation cannot tell."""
    unknown = undecidable(sentences)
    columns = {
        name: [None if name in unknown else int(holds(tokens)) for tokens in sentences]
        for name, holds in INDICATORS.items()
    }
    return pd.DataFrame(columns, dtype="Int64")
