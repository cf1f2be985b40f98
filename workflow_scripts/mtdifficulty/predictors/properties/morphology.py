"""Morphological complexity of a treebank, after Çöltekin and Rama (2023)."""

import itertools
import random
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

from mtdifficulty.predictors.properties.lexical_richness import ttr
from mtdifficulty.predictors.properties.measured import Measured, entropy
from mtdifficulty.predictors.treebank import Token

SAMPLE_WORDS = 20_000
LEAST_WORDS = 10_000  # these measures grow or shrink with the sample, so a far smaller one does not compare
_SAMPLES = 10
_BYTES = 255

Words = Sequence[Token]


def word_structure(sample: Words) -> float:
    """WS: the text's compression ratio, minus that with each word type replaced by random letters.

    A character takes one byte in any script; beyond the 255 commonest, all take that of the space.
    """
    forms = _forms(sample)
    letters = [letter for letter, _ in Counter("".join(forms)).most_common(_BYTES)]
    codes = {letter: code for code, letter in enumerate(letters, 1)}
    spelled = {form: bytes(codes.get(letter, 0) for letter in form) for form in forms}
    pool, draw = b"".join(map(spelled.__getitem__, forms)).replace(b"\0", b""), random.Random(0)
    scrambled = {form: bytes(draw.choices(pool, k=len(form))) for form in spelled}
    original, distorted = (b"\0".join(map(spelling.__getitem__, forms)) for spelling in (spelled, scrambled))
    return len(original) / len(zlib.compress(original, 9)) - len(distorted) / len(zlib.compress(distorted, 9))


def mean_size_of_paradigm(sample: Words) -> float:
    """MSP: word forms over lemmas (Xanthos et al., 2011)."""
    return len(set(_forms(sample))) / len(set(_lemmas(sample)))


def inflectional_synthesis(sample: Words) -> float:
    """IS: how many inflectional categories occur on verbs."""
    return len({name for word in sample if word.upos == "VERB" for name in word.features})


def feature_entropy(sample: Words) -> float:
    """MFH: the mean of two entropies, of feature-value pairs and of parts of speech.

    The paper describes the first alone, but its published values are this mean.
    """
    features = entropy(pair for word in sample for pair in word.features.items())
    return (features + entropy(word.upos for word in sample)) / 2


def _forms(sample: Words) -> list[str]:
    return [word.form.lower() for word in sample]


def _lemmas(sample: Words) -> list[str]:
    return [word.lemma.lower() for word in sample]


_MEASURES: dict[str, Callable[[Words], float]] = {
    "treebank_ttr": lambda sample: ttr(_forms(sample)),
    "ws": word_structure,
    "wh": lambda sample: entropy(_forms(sample)),
    "lh": lambda sample: entropy(_lemmas(sample)),
    "msp": mean_size_of_paradigm,
    "is": inflectional_synthesis,
    "mfh": feature_entropy,
}


def complexity(sentences: Sequence[Words]) -> dict[str, Measured]:
    """Each measure's mean over samples of 20,000 words, in which no sentence occurs twice."""
    kept = [[word for word in sentence if _is_counted(word)] for sentence in sentences]
    words = list(itertools.chain.from_iterable(kept))
    if len(words) < LEAST_WORDS:
        why = f"the treebank has {len(words):,} words, and this needs {LEAST_WORDS:,}"
        return dict.fromkeys(_MEASURES, Measured(note=why))
    draw = random.Random(0)
    samples = [
        list(itertools.chain.from_iterable(draw.sample(kept, len(kept))))[:SAMPLE_WORDS]
        for _ in range(_SAMPLES)
    ]
    note = (
        f"from {len(words):,} words, where others have {SAMPLE_WORDS:,}" if len(words) < SAMPLE_WORDS else ""
    )
    found = {name: Measured(fmean(map(measure, samples)), note) for name, measure in _MEASURES.items()}
    if fmean(word.lemma == "_" for word in words) > 0.05:
        found |= dict.fromkeys(["lh", "msp"], Measured(note="the treebank lacks lemmas"))
    if fmean(word.form == "_" for word in words) > 0.05:
        found |= dict.fromkeys(
            ["treebank_ttr", "ws", "wh", "msp"], Measured(note="the treebank lacks word forms")
        )
    if not any(word.features for word in words):
        found |= dict.fromkeys(["is", "mfh"], Measured(note="the treebank has no features"))
    return found


def _is_counted(word: Token) -> bool:
    return word.upos not in ("PUNCT", "X") and (word.upos != "NUM" or word.form.isalpha())
