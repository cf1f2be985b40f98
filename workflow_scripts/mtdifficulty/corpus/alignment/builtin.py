"""The aligner: align, learn from the most confident links, and align again."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mtdifficulty.corpus.alignment.documents import Document, Links
from mtdifficulty.corpus.alignment.lexicon import learn_lexicon
from mtdifficulty.corpus.alignment.search import SHAPES, Model, length_gap, search
from mtdifficulty.corpus.alignment.tokens import Side, encode

# In the order of SHAPES.
_PRIORS = np.array([0.8, 0.02, 0.02, 0.06, 0.06, 0.012, 0.008, 0.008, 0.002, 0.002, 0.002, 0.002, 0.0005])
_SPREAD = 1.3
_PRIOR_LINKS = 30  # the weight, in links, of these two priors against the counts in the text
_ROUNDS = 2
_LEARNING_SENTENCES = 4000  # a larger text is sampled
_MIN_POSTERIOR = 0.7  # only links with at least this posterior are learned from
_SURE = 0.9


def align(sources: Sequence[Document], translations: Iterable[Sequence[Document]]) -> Iterator[Links]:
    """For each translation, the links between `sources[n]` and its document n. One model serves all n."""
    source = encode(sources)
    everything = np.arange(len(sources))
    sample = everything[:: max(1, round(source.document_start[-1] / _LEARNING_SENTENCES))].copy()
    for documents in translations:
        target = encode(documents)
        model = _estimate(source, target, np.empty((0, 3), np.int64), np.empty(0))
        for _ in range(_ROUNDS):
            model = _estimate(source, target, *search(source, target, model, sample))
        links, posteriors = search(source, target, model, everything)
        sizes = SHAPES[links[:, 2]]
        yield Links(links[:, 0], links[:, 1], sizes[:, 0], sizes[:, 1], posteriors >= _SURE)


def _estimate(source: Side, target: Side, links: np.ndarray, posteriors: np.ndarray) -> Model:
    sure = (links[:, 2] == 0) & (posteriors >= _MIN_POSTERIOR)
    i, j = links[sure, 0], links[sure, 1]
    source_lengths, target_lengths = np.diff(source.characters), np.diff(target.characters)
    # Whole texts give the ratio until links do; a long omission would mislead them.
    share = _PRIOR_LINKS / max(len(source_lengths), _PRIOR_LINKS)
    ratio = (target_lengths[j].sum() + share * target_lengths.sum() + 1) / (
        source_lengths[i].sum() + share * source_lengths.sum() + 1
    )
    gaps = np.abs(length_gap(source_lengths[i], target_lengths[j], ratio))
    spread = (1.2 * gaps.sum() + _PRIOR_LINKS * _SPREAD) / (len(gaps) + _PRIOR_LINKS)
    shapes = np.bincount(links[:, 2], minlength=len(SHAPES)) + _PRIOR_LINKS * _PRIORS
    return Model(
        learn_lexicon(source, target, i, j),
        learn_lexicon(target, source, j, i),
        np.log((shapes / shapes.sum() + _PRIORS) / 2),
        float(ratio),
        float(max(spread, _SPREAD / 2)),
    )
