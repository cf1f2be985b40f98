"""Type/token ratios of a text, and the words that they count."""

import math
from collections import Counter
from collections.abc import Sequence

import regex

_DELETED = regex.compile(r"[\p{Nd}\-\u2010\u2011\u00ad]")
_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{M}\u200c\u200d]+")


def words(sentences: Sequence[str]) -> list[str]:
    """Lower-case words, cut as by LexicalRichness: digits and hyphens go, and other punctuation separates.

    ICU's dictionaries segment Chinese, Japanese, Thai, Lao, Khmer and Burmese.
    """
    from icu4py.breakers import WordBreaker  # an extra, which treebanks do without

    text = _BETWEEN_WORDS.sub(" ", _DELETED.sub("", " ".join(sentences).lower()))
    return [word for piece in WordBreaker(text, "en") if (word := piece.strip(" \u200c\u200d"))]


def ttr(tokens: Sequence[str]) -> float:
    """Types over tokens (Chotlos, 1944)."""
    return len(set(tokens)) / len(tokens) if tokens else math.nan


def rttr(tokens: Sequence[str]) -> float:
    """Types over the square root of tokens (Guiraud, 1959)."""
    return ttr(tokens) * math.sqrt(len(tokens))


def mattr(tokens: Sequence[str], window: int) -> float:
    """The mean TTR of every run of `window` tokens (Covington and McFall, 2010); NaN for a shorter text."""
    if len(tokens) < window:
        return math.nan
    counts = Counter(tokens[:window])
    types = len(counts)
    for leaving, entering in zip(tokens, tokens[window:], strict=False):
        counts[entering] += 1
        counts[leaving] -= 1
        if not counts[leaving]:
            del counts[leaving]
        types += len(counts)
    return types / window / (len(tokens) - window + 1)


def fertility(subwords: int, tokens: Sequence[str]) -> float:
    """The subwords that a model needs for a text, over the text's words."""
    return subwords / len(tokens) if tokens else math.nan
