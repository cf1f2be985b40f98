import io
import json
import subprocess
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from mtdifficulty.difficulty.single_file import read_with_reference
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.metrics.bootstrap import resampled_sums
from mtdifficulty.metrics.diagnostics import failure_rates
from mtdifficulty.metrics.measurement import Outputs
from mtdifficulty.metrics.surface import SurfaceScorer, bleu_tokenizer, corpus_bleu

REFERENCES = [
    "Hän söi päärynän, ja lähti kotiin.",
    "The cat sat on the mat today.",
    "Ok",
    "Il a gagné 3,5 € hier !",
]
OUTPUTS = ["Hän söi omenan, ja lähti kotiin.", "A cat sat on the mat .", "", "Il a gagné 3,5 € aujourd'hui!"]


@pytest.fixture
def files(tmp_path):
    write_lines(tmp_path / "output", OUTPUTS)
    write_lines(tmp_path / "reference", REFERENCES)
    return tmp_path / "output", tmp_path / "reference"


@pytest.mark.parametrize(
    ("metric", "options"),
    [("chrf", "-m chrf"), ("chrf_order2", "-m chrf -cc 2"), ("chrf++", "-m chrf -cw 2"), ("bleu", "-m bleu")],
)
def test_score_agrees_with_sacrebleus_command(cli, files, metric, options):
    command = [sys.executable, "-m", "sacrebleu", files[1], "-i", files[0], "-w", "8", *options.split()]
    theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    ours = pd.read_csv(
        io.StringIO(cli("score", files[0], "--reference", files[1]).stdout), index_col="metric"
    )
    assert ours.loc[metric, "value"] == pytest.approx(theirs["score"], abs=1e-7)
    assert ours.loc[metric, "signature"] == theirs["signature"]


def test_the_way_a_file_was_saved_changes_no_score(cli, files):
    clean = cli("score", files[0], "--reference", files[1]).stdout
    text = (
        unicodedata.normalize("NFD", "\r\n".join(OUTPUTS))
        .replace(" sat ", "\u2028sat\r")
        .replace(" ja ", "\x85ja\f")
    )
    files[0].write_bytes(text.encode("utf-8-sig"))
    assert cli("score", files[0], "--reference", files[1]).stdout == clean


def test_unequal_files_are_refused_with_their_counts(cli, files):
    write_lines(files[0], OUTPUTS[:3])
    result = cli("score", files[0], "--reference", files[1])
    assert result.exit_code == 1 and "has 3 lines" in result.stderr and not result.stdout


@pytest.mark.parametrize("blank", [(0, 2), (2, 0), (1, 2)])
def test_blank_lines_at_the_end_are_no_sentences(files, blank):
    for path, lines, count in zip(files, (OUTPUTS, REFERENCES), blank, strict=True):
        write_lines(path, [*lines, *[" "] * count])
    assert read_with_reference(*files) == (OUTPUTS, REFERENCES)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("▁a ▁{}", "SentencePiece"),
        ("a@@ {}", "BPE"),
        ("a ##b {}", "WordPiece"),
        ("aĠb {}", "byte-level"),
        ("H-1\t-0.5\t{}", "tabs"),
        ("0 ||| {} ||| -0.5", "|||"),
        ("<pad> {}</s>", "special tokens"),
        ("{}<|im_end|>", "special tokens"),
        ("{}<end_of_turn>", "special tokens"),
        ("fra_Latn {}", "language tag"),
        ("__fr__ {}", "language tag"),
        ('{{"translation": "{}"}}', "JSON"),
        ("[{{'translation_text': '{}'}}]", "JSON"),
        ('"\\u00e9 {}"', "JSON"),
        ("b'{}'", "bytes"),
        ("l&apos; {}", "Moses"),
        ('<seg id="1">{}</seg>', "XML"),
    ],
)
def test_a_toolkits_raw_output_is_not_scored(cli, files, form, cause):
    write_lines(files[0], map(form.format, OUTPUTS))
    result = cli("score", files[0], "--reference", files[1])
    assert result.exit_code == 1 and cause in result.stderr
    assert cli("score", files[0], "--reference", files[0]).exit_code == 0


@pytest.mark.parametrize("form", ["<unk> {}", "{{name}} {}", '"{}"', "[Applause] {}", "Il-Ġimgħa {}"])
def test_a_poor_output_is_not_taken_for_a_raw_one(cli, files, form):
    write_lines(files[0], map(form.format, OUTPUTS))
    assert cli("score", files[0], "--reference", files[1]).exit_code == 0


def assert_equal_to_sacrebleu(outputs, references, language, resamples):
    """For the corpus, each sentence and each resample."""
    found = SurfaceScorer(references, language).measure(outputs, resamples)
    tokenizer, pairs = bleu_tokenizer(language), np.array([outputs, references], object)
    draws = resampled_sums(np.eye(len(outputs)), resamples).astype(int)
    assert (draws.sum(1) == len(outputs)).all()
    samples = [pairs.repeat(times, axis=1).tolist() for times in draws]
    for name, metric in {
        "chrf": sacrebleu.CHRF(),
        "chrf_order2": sacrebleu.CHRF(char_order=2),
        "chrf++": sacrebleu.CHRF(word_order=2),
        "bleu": sacrebleu.BLEU(tokenize=tokenizer),
    }.items():
        single = sacrebleu.BLEU(tokenize=tokenizer, effective_order=True) if name == "bleu" else metric
        assert found[name].value == metric.corpus_score(outputs, [references]).score
        assert found[name].sentences == pytest.approx(
            [single.sentence_score(h, [r]).score for h, r in pairs.T]
        )
        assert found[name].resamples == pytest.approx([metric.corpus_score(h, [r]).score for h, r in samples])
    assert corpus_bleu(outputs, references, language) == found["bleu"].value
    return found


def test_an_empty_output_scores_zero_and_resamples_differ():
    found = assert_equal_to_sacrebleu(OUTPUTS, REFERENCES, "en", 70)
    assert [metric.sentences[2] for metric in found.values()] == [0, 0, 0, 0]
    assert len(set(found["chrf"].resamples)) > 5


PIECES = [*"aab  5.,-'(字😀\t\xa0", "a a ", "&amp;", "&", "<skipped>"]
SENTENCES = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


@settings(max_examples=150, deadline=None, database=None, derandomize=True)
@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=4), st.sampled_from(["en", "zh", "ja"]))
def test_any_text_scores_as_in_sacrebleu(pairs, language):
    outputs = [output + reference[::2] + reference[:9] * len(output) for output, reference in pairs]
    assert_equal_to_sacrebleu(outputs, [reference for _, reference in pairs], language, 2)
    assert_equal_to_sacrebleu(*map(list, zip(*pairs, strict=True)), language, 0)


@pytest.mark.parametrize(("output", "reference", "language"), [("dan", "swe", "sv"), ("jpn", "zho-CN", "zh")])
def test_real_text_scores_as_in_sacrebleu(test_data, output, reference, language):
    texts = (read_lines(test_data / f"ntrex/{name}.txt.xz")[:300] for name in (output, reference))
    assert assert_equal_to_sacrebleu(*texts, language, 0)["chrf"].value > 5


@pytest.mark.parametrize(
    ("code", "tokenizer"),
    [
        ("da", "13a"),
        ("ko", "char"),
        ("ja", "char"),
        ("tha_Thai", "char"),
        ("zho-CN", "zh"),
        ("cmn", "zh"),
        ("yue", "zh"),
    ],
)
def test_bleu_does_not_assume_spaces(code, tokenizer):
    assert bleu_tokenizer(code) == tokenizer


def test_rates_of_failed_output():
    rates = failure_rates(
        Outputs(["x", "a  b", "c", "y"], ["", "a b", "c", "d"], [], "sv", 0, {"cut_off": [0, 1, 1, 1]})
    )
    assert {name: rate.value for name, rate in rates.items()} == {
        "empty_rate": 0.25,
        "copied_rate": 0.5,
        "cut_off_rate": 0.75,
    }
