"""chrF at both character orders, chrF++ and BLEU, equal to sacreBLEU's.

sacreBLEU tokenizes, scores the corpus and signs. The counting, and the scores of thousands of sentences and
resamples, are done here on arrays.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from mtdifficulty.metrics.bootstrap import resampled_sums
from mtdifficulty.metrics.measurement import Measurement, Outputs
from mtdifficulty.metrics.ngrams import Symbols, characters, ngram_counts, word_reader

_CHINESE = {"Hans", "Hant", "Hani"}
# No spaces, or as in Korean, spaces between whole phrases.
_BY_CHARACTER = {"Jpan", "Kore", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Yiii"}
_NO_REFERENCE = [[""]]  # a metric needs one to sign with "nrefs:1"


def bleu_tokenizer(code: str | None) -> str:
    """sacreBLEU's default splits at spaces, which would make one word of a Japanese sentence."""
    if code is None:
        return "13a"
    from mtdifficulty.languages import lookup

    script = lookup(code).usual_script
    return "zh" if script in _CHINESE else "char" if script in _BY_CHARACTER else "13a"


def chrf(counts: np.ndarray) -> np.ndarray:
    """Popović (2015): F2 of the mean precision and recall, over the orders that both sides have."""
    output, reference, shared = counts.transpose(2, 0, 1)
    orders = np.maximum(((output > 0) & (reference > 0)).sum(1), 1)
    precision, recall = ((shared / np.maximum(side, 1)).sum(1) / orders for side in (output, reference))
    return 100 * 5 * precision * recall / np.where(recall > 0, 4 * precision + recall, 1)


def bleu(counts: np.ndarray, effective_order: bool) -> np.ndarray:
    """Papineni et al. (2002). The kth order with no match counts as 1/2^k matches, as in mteval-v13a.

    An order that the output is too short for makes the score 0, or with `effective_order` is left out.
    """
    output, reference, shared = counts.transpose(2, 0, 1)
    smoothed = np.where(shared > 0, shared, 0.5 ** (shared == 0).cumsum(1))
    present = output > 0
    mean_log = (np.log(smoothed / np.maximum(output, 1)) * present).sum(1) / np.maximum(present.sum(1), 1)
    brevity = np.minimum(1 - reference[:, 0] / np.maximum(output[:, 0], 1), 0)
    return 100 * np.exp(mean_log + brevity) * (shared.any(1) & (effective_order | present.all(1)))


def corpus_bleu(hypotheses: Sequence[str], references: Sequence[str], language: str) -> float:
    metric = _bleu_metric(language)
    read = _bleu_reader(metric)
    return _corpus_score(metric, ngram_counts(read(hypotheses), read(references), 4))


class SurfaceScorer:
    """Reads the references once, and each output once for the corpus, sentence and bootstrap scores."""

    def __init__(self, references: Sequence[str], language: str | None) -> None:
        chrf_plus, self._bleu = CHRF(word_order=2, references=_NO_REFERENCE), _bleu_metric(language)
        self._chrf = {
            "chrf": CHRF(references=_NO_REFERENCE),
            "chrf_order2": CHRF(char_order=2, references=_NO_REFERENCE),
            "chrf++": chrf_plus,
        }
        readers = (
            (characters, 6),
            (word_reader(chrf_plus._remove_punctuation), 2),
            (_bleu_reader(self._bleu), 4),
        )
        self._units = [(read, read(references), orders) for read, orders in readers]

    def measure(self, hypotheses: Sequence[str], resamples: int = 0) -> dict[str, Measurement]:
        # The orders: chrF's characters 1 to 6, chrF++'s words 1 and 2, BLEU's words 1 to 4.
        counts = np.hstack([ngram_counts(read(hypotheses), wanted, n) for read, wanted, n in self._units])
        # chrF leaves out an output's n-grams of an order that its reference is too short for.
        counts[:, :8, 0] *= counts[:, :8, 1] > 0
        sums = resampled_sums(counts.reshape(len(counts), -1), resamples).reshape(-1, *counts.shape[1:])

        def measured(metric: Metric, own: np.ndarray, each: np.ndarray, drawn: np.ndarray) -> Measurement:
            return Measurement(_corpus_score(metric, own), metric.get_signature().format(), each, drawn)

        found = {}
        for name, metric in self._chrf.items():
            own = counts[:, : metric.order]
            found[name] = measured(metric, own, chrf(own), chrf(sums[:, : metric.order]))
        own = counts[:, 8:]
        return found | {"bleu": measured(self._bleu, own, bleu(own, True), bleu(sums[:, 8:], False))}


_scorer_for = lru_cache(maxsize=1)(SurfaceScorer)  # a target's sources are scored one after another


def surface_scores(outputs: Outputs) -> dict[str, Measurement]:
    scorer = _scorer_for(tuple(outputs.references), outputs.language)
    return scorer.measure(outputs.hypotheses, outputs.resamples)


def _bleu_metric(language: str | None) -> BLEU:
    return BLEU(tokenize=bleu_tokenizer(language), references=_NO_REFERENCE)


def _bleu_reader(metric: BLEU) -> Callable[[Sequence[str]], Symbols]:
    if metric.tokenizer_signature == "13a":  # none of its rules looks past a space, or splits plain letters
        return word_reader(lambda word: [word] if word.isalnum() else metric.tokenizer(word).split())
    read = word_reader(str.split)
    return lambda sentences: read(map(metric._preprocess_segment, sentences))


def _corpus_score(metric: Metric, counts: np.ndarray) -> float:
    """By sacreBLEU, from the counts in its own layout."""
    total = counts.sum(0)
    output, reference, shared = total.T.tolist()
    layout = (
        [output[0], reference[0], *shared, *output] if isinstance(metric, BLEU) else total.ravel().tolist()
    )
    return float(metric._compute_score_from_stats(layout).score)
