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
    kept = [[word for word in sentence if _counts(word)] for sentence in sentences]
    every = list(itertools.chain.from_iterable(kept))
    if len(every) < LEAST_WORDS:
        why = f"the treebank has {len(every):,} words, and this needs {LEAST_WORDS:,}"
        return dict.fromkeys(_MEASURES, Measured(note=why))
    draw = random.Random(0)
    samples = [
        list(itertools.chain.from_iterable(draw.sample(kept, len(kept))))[:SAMPLE_WORDS]
        for _ in range(_SAMPLES)
    ]
    note = f"from {len(every):,} words, where others have {SAMPLE_WORDS:,}" * (len(every) < SAMPLE_WORDS)
    found = {name: Measured(fmean(map(measure, samples)), note) for name, measure in _MEASURES.items()}
    unannotated = {
        "the treebank lacks lemmas": ("lh", "msp") * (fmean(word.lemma == "_" for word in every) > 0.05),
        "the treebank lacks word forms": ("treebank_ttr", "ws", "wh", "msp")
        * (fmean(word.form == "_" for word in every) > 0.05),
        "the treebank has no features": ("is", "mfh") * (not any(word.features for word in every)),
    }
    return found | {name: Measured(note=why) for why, names in unannotated.items() for name in names}


def _counts(word: Token) -> bool:
    return word.upos not in ("PUNCT", "X") and (word.upos != "NUM" or word.form.isalpha())
