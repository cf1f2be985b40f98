import io
import math
import random
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import kendalltau
from sentencepiece import SentencePieceTrainer

from mtdifficulty import UserError
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.predictors.text.word_alignment import align, split_words
from mtdifficulty.predictors.text.word_order import MOST_ROWS, reordering, rows_to_learn_from


def test_subword_overlap_is_shared_types_over_the_sum(cli, tmp_path):
    # Character models make the types countable: ▁ a b c д against ▁ b c d e ж. Neither model knows д or ж.
    arguments = ["--sources", "da,sv", "--targets", "da,sv", "--corpus", tmp_path]
    for code, known, text in ("da", "abc", "abc cab д"), ("sv", "bcde", "bcde ж"):
        model = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter([known]), model_writer=model, model_type="char", minloglevel=2
        )
        (tmp_path / f"{code}.model").write_bytes(model.getvalue())
        write_lines(tmp_path / f"test.{code}", [text])
        arguments += ["--subword-model", code, tmp_path / f"{code}.model"]
    cli("step", "measure-similarity", "subword_overlap", *arguments, "--output", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["value"].tolist() == pytest.approx([3 / 11, 3 / 11])


def test_reordering_is_the_normalised_kendall_distance():
    order = random.Random(1).sample(range(20), 20)
    assert reordering([list(enumerate(order))]) == pytest.approx((1 - kendalltau(range(20), order)[0]) / 2)


def test_sentences_count_equally_and_shared_words_not_at_all():
    assert reordering([[(0, 1), (1, 0)], [(0, 0), (0, 1), (1, 2)], []]) == (1 + 0) / 2
    assert math.isnan(reordering([[(0, 0)], [(0, 0), (0, 1)]]))


def test_words_keep_their_marks_and_lose_punctuation():
    assert split_words(["L'été, c'est-à-dire!", "हिन्दी भाषा।", "한국어 문장", "…"]) == [
        ["L", "été", "c", "est", "à", "dire"],
        ["हिन्दी", "भाषा"],
        ["한국어", "문장"],
        [],
    ]


@pytest.mark.parametrize(
    ("letters", "length"), [(range(0x4E00, 0x4F00), 2), (range(0xE01, 0xE2E), 4)], ids=["Han", "Thai"]
)
def test_unspaced_text_is_cut_into_its_words(letters, length):
    generator = random.Random(1)
    vocabulary = ["".join(map(chr, generator.sample(letters, length))) for _ in range(40)]
    sentences = [generator.sample(vocabulary, 8) for _ in range(200)]
    found = split_words(["".join(words) + "。Wi-Fi" for words in sentences])
    assert all(words[-2:] == ["Wi", "Fi"] for words in found)
    assert sum(word in vocabulary for words in found for word in words) > 0.7 * 8 * 200


@pytest.fixture
def word_order(cli, tmp_path):
    def run(ours, runs=2, test_rows=None, **partners):
        """The lines after `test_rows` are only to learn from."""
        arguments = []
        for code, lines in {"en": ours, **partners}.items():
            write_lines(tmp_path / code, lines[:test_rows])
            arguments += ["--language" if code == "en" else "--partner", code, tmp_path / code]
            if test_rows:
                write_lines(tmp_path / f"train.{code}", lines[test_rows:])
                arguments += ["--learn-from", code, tmp_path / f"train.{code}"]
        arguments += [
            "--settings",
            f'{{"runs": {runs}, "samplers": 1}}',
            "--links",
            tmp_path / "links.csv.gz",
        ]
        assert cli("step", "word-order", *arguments, "--output", tmp_path / "out.csv").exit_code == 0
        table = pd.read_csv(tmp_path / "out.csv", index_col=["measure", "source", "target"])
        return table.sort_index(), pd.read_csv(
            tmp_path / "links.csv.gz", index_col=["source", "target", "row"]
        )

    return run


def test_a_planted_order_is_found(word_order):
    generator = random.Random(1)
    rows = [generator.sample(range(25), 5) for _ in range(800)]
    english = [" ".join(f"e{word}" for word in row) for row in rows]
    same = [" ".join(f"s{word}" for word in row) for row in rows]
    moved = [" ".join(f"j{word}" for word in row[1:] + row[:1]) for row in rows]  # 4 of 10 pairs cross
    table, links = word_order(
        [*english, "long " * 1024, "?"], sv=[*same, "s1", "s2"], ja=[*moved, "j1", "j2"]
    )
    assert table.loc[("word_order", "en", "sv"), "value"] == pytest.approx(1, abs=0.02)
    assert table.loc[("word_order", "ja", "en"), "value"] == pytest.approx(0.6, abs=0.02)
    assert table["coverage"].tolist() == pytest.approx([800 / 802] * 8)
    assert table["note"].str.endswith("left out: 2").all()
    assert table["spread"].between(0, 0.03).all()
    assert links.loc[("en", "ja", slice(None)), "run1"].mode()[0] == "0-4 1-0 2-1 3-2 4-3"
    assert links.loc[("ja", "en", slice(None)), "run2"].mode()[0] == "0-1 1-2 2-3 3-4 4-0"


def sentences(prefix, rows):
    return [" ".join(f"{prefix}{word}" for word in row) for row in rows]


@pytest.fixture
def warnings_of_gathering(cli, tmp_path):
    def gather():
        options = ["--sources", "en", "--targets", "ja", "--measures", "word_order"]
        files = [tmp_path / "out.csv", "--output", tmp_path / "similarity.csv"]
        cli("step", "--warnings", tmp_path / "warnings.csv", "gather-similarity", *options, *files)
        return pd.read_csv(tmp_path / "warnings.csv")["message"].tolist()

    return gather


def test_links_are_learnt_from_all_rows_and_measured_on_the_test_rows(word_order, warnings_of_gathering):
    """Hardly a word recurs within the test rows, which alone are reordered in all."""
    generator = random.Random(1)
    rows = [generator.sample(range(400), 4) for _ in range(4000)]
    moved = [row[::-1] for row in rows[:30]] + [generator.sample(row, 4) for row in rows[30:]]
    table, links = word_order(sentences("e", rows), runs=1, test_rows=30, ja=sentences("j", moved))
    assert table["value"].tolist() == pytest.approx([0] * 4, abs=0.05)
    assert len(links) == 2 * 30
    assert warnings_of_gathering() == []


def test_little_text_gives_a_warning_and_less_no_value(word_order, warnings_of_gathering):
    generator = random.Random(1)
    rows = [generator.sample(range(25), 3) for _ in range(800)]
    word_order(sentences("e", rows), runs=1, test_rows=100, ja=sentences("j", rows))
    (message,) = warnings_of_gathering()
    assert "only 800 rows" in message
    table, _ = word_order(sentences("e", rows), test_rows=100, ja=[*sentences("j", rows[:-1]), ""])
    assert table["value"].isna().all()
    assert table["note"].str.startswith("the aligner needs 800 rows").all()
    assert warnings_of_gathering() == []


def test_a_large_corpus_is_sampled_throughout():
    lines = list(map(str, range(3 * (MOST_ROWS - 400))))
    assert rows_to_learn_from(lines, 400) == lines[::3]
    assert rows_to_learn_from(lines[:5], 400) == lines[:5]
    assert rows_to_learn_from(lines, MOST_ROWS + 1) == []


def test_nothing_to_align_is_empty(word_order):
    table, _ = word_order(["!", *["yes"] * 800], runs=1, test_rows=2, sv=["ja"] * 801)
    assert table["value"].isna().all()
    assert table["note"].str.startswith("no test row has two aligned words").all()


def test_real_text_ranks_languages_and_averages_directions(word_order, test_data):
    english, swedish, korean = (
        random.Random(0).sample(read_lines(test_data / f"massive/{code}.txt.xz"), 8400)
        for code in ("en", "sv", "ko")
    )
    table, _ = word_order(english, runs=1, test_rows=400, sv=swedish, ko=korean)
    mean, directed = table.loc["word_order", "value"], table.loc["word_order_directed", "value"]
    assert mean["en", "sv"] > 0.9
    assert mean["en", "ko"] == pytest.approx(0.38, abs=0.05)
    assert mean["ko", "en"] == pytest.approx((directed["en", "ko"] + directed["ko", "en"]) / 2)
    assert table["spread"].isna().all()


@pytest.mark.parametrize("written", [None, "0-0 1-1\n0-0 1"], ids=["nothing", "cut short"])
def test_links_of_an_eflomal_that_died_are_not_used(monkeypatch, written):
    def die(self, source, target, *outputs):
        for path in outputs if written else ():
            Path(path).write_text(written)

    monkeypatch.setattr("eflomal.Aligner.align", die)
    with pytest.raises(UserError, match="eflomal stopped"):
        align([["a", "b"]] * 2, [["x", "y"]] * 2, 1)
