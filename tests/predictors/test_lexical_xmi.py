import math
import random
from collections import Counter, defaultdict

import pytest

from mtdifficulty.config.systems import Subwords
from mtdifficulty.files import write_lines
from mtdifficulty.predictors.evidence import Evidence
from mtdifficulty.predictors.text.lexical_xmi import as_text, lexical_xmi, similarities
from toy_corpus import sentences

WORDS = 16


def rows(seed, count=3000, length=8):
    draw = random.Random(seed)
    return [draw.choices(range(WORDS), k=length or draw.randrange(7)) for _ in range(count)]


def saved(sources, targets, test=200):
    return lexical_xmi(*(as_text(side[test:], side[:test], WORDS) for side in (sources, targets)))


def test_a_word_for_word_translation_saves_nearly_all_bits_in_either_order_and_noise_saves_none():
    sources = rows(1)
    renamed = [[(word * 5) % WORDS for word in row] for row in sources]
    most = 8 * math.log2((0.9 + 0.1 / WORDS) * WORDS)
    assert saved(sources, renamed) == pytest.approx(most, rel=0.02)
    assert saved(sources, [row[::-1] for row in renamed]) == pytest.approx(most, rel=0.02)
    assert abs(saved(sources, rows(2))) < 0.1


def test_the_test_rows_are_never_learnt_from():
    sources = rows(1, 600)
    assert abs(saved(sources, sources[:300] + rows(2, 300), test=300)) < 0.5


def plainly(sources, targets, test):
    """The definition, with dictionaries."""

    def links(source, target):
        columns = [8, *(int((i + 0.5) / len(source) * 8) for i in range(len(source)))]
        for j, word in enumerate(target):
            cells = [(int((j + 0.5) / len(target) * 8), column) for column in columns]
            norm = sum(positions[cell] for cell in cells)
            pairs = zip([None, *source], cells, strict=True)
            yield word, norm, [(s, cell, positions[cell] * table[word, s] / norm) for s, cell in pairs]

    table, positions = defaultdict(lambda: 1), defaultdict(lambda: 1)
    for _ in range(6):
        counts, totals, aligned, offered = Counter(), Counter(), Counter(), Counter()
        for source, target in zip(sources[test:], targets[test:], strict=True):
            for word, norm, choices in links(source, target):
                for s, cell, weight in choices:
                    share = weight / sum(choice[2] for choice in choices)
                    counts[word, s] += share
                    totals[s] += share
                    aligned[cell] += share
                    offered[cell] += 1 / norm
        table = Counter({pair: count / totals[pair[1]] for pair, count in counts.items()})
        positions = defaultdict(lambda: 1, {c: (aligned[c] + 1e-3) / (offered[c] + 1e-3) for c in offered})
    unigram = Counter([*range(WORDS), *(word for row in targets[test:] for word in row)])
    held_out = (link for pair in zip(sources[:test], targets[:test], strict=True) for link in links(*pair))
    ratios = (sum(c[2] for c in choices) * unigram.total() / unigram[word] for word, _, choices in held_out)
    return sum(math.log2(0.9 * ratio + 0.1) for ratio in ratios) / test


def test_it_equals_the_definition_on_sentences_of_any_length_even_none():
    sources = rows(1, 60, length=None)
    targets = [[*row[1:], *extra[:2]] for row, extra in zip(sources, rows(2, 60, length=None), strict=True)]
    assert saved(sources, targets, 20) == pytest.approx(plainly(sources, targets, 20))


@pytest.mark.parametrize("training_rows", [400, 0])
def test_from_a_corpus(tmp_path, training_rows):
    for code in ("da", "sv"):
        write_lines(tmp_path / f"train.{code}", sentences(code, training_rows))
        write_lines(tmp_path / f"test.{code}", sentences(code, 30, seed=5))
    settings = Subwords(vocabulary=100, character_coverage=1)
    (found,) = similarities(Evidence([("da", "sv")], tmp_path, subwords=settings))
    assert found.value > 5 if training_rows else math.isnan(found.value) and "no training text" in found.note
