"""Beam search against fairseq-generate and CTranslate2 in float32, with the same weights and length limits.

Only the search is timed. Each side searches three times and its quickest counts; the peers try three sizes of
batch. Our first search, which also compiles its kernels, is in the note.
"""

from importlib.util import find_spec
from operator import itemgetter

import direction
import torch
from timing import Timing, timed

from mtdifficulty.models.engine.batches import Sentences, make_batches
from mtdifficulty.models.engine.beam_search import Hypothesis, LengthLimit, translate
from mtdifficulty.models.engine.loss import sentence_bits
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.fairseq.commands import timed_generate
from mtdifficulty.models.fairseq.process import start_fairseq
from mtdifficulty.models.hardware import Hardware, set_up
from mtdifficulty.models.subwords import EOS

BEAM = 5
_BUDGETS = [4000, 8000, 16_000]  # hypotheses times source length
_SECONDS = itemgetter(1)
_LEAST_SAME = 0.97  # of outputs in fp32; rounding decides near ties
_SCORE_TOLERANCE = 0.01  # relative, of the mean log-probability a subword


def compare(model: Transformer, sources: Sentences, limit: LengthLimit, threads: int) -> Timing:
    hardware = set_up("cpu", "auto", threads)

    def ours(hardware: Hardware) -> list[tuple[list[Hypothesis], float]]:
        return [timed(lambda: translate(model, sources, BEAM, hardware, limit)) for _ in _BUDGETS]

    runs = ours(hardware)
    found, seconds = min(runs, key=_SECONDS)
    exact, in_fp32 = min(ours(Hardware(hardware.device, bf16=False)), key=_SECONDS)
    length = sum(len(one.tokens) for one in found) / len(found)
    notes = [f"{len(sources)} sentences to {length:.0f} subwords each, in {hardware.precision}"]
    notes.append(f"the first search takes {runs[0][1]:.2f} s")

    def require_as_likely(outputs: list[list[int]], finder: str) -> None:
        """For searches that round otherwise, or rank outputs at the length limit otherwise."""
        theirs, own = (_mean_bits(model, sources, each) for each in (outputs, [one.tokens for one in exact]))
        if abs(theirs / own - 1) > _SCORE_TOLERANCE:
            raise SystemExit(f"{finder} finds outputs of {theirs} bits a subword, and our fp32 of {own}.")

    require_as_likely([one.tokens for one in found], hardware.precision)
    theirs = None
    if direction.HAS_FAIRSEQ:
        with start_fairseq("cpu", threads) as worker:
            tries = [timed_generate(worker, model, sources, BEAM, limit, budget) for budget in _BUDGETS]
        expected, theirs = min(tries, key=_SECONDS)
        same = _same(exact, [one.tokens for one in expected])
        notes.append(f"in fp32 {same:.1%} of outputs are fairseq's")
        if same < _LEAST_SAME:
            raise SystemExit(f"The searches disagree: {notes[-1]}.")
    if find_spec("ctranslate2"):
        import ctranslate2_peer

        tries = [ctranslate2_peer.timed_search(model, sources, BEAM, limit, n, threads) for n in _BUDGETS]
        outputs, converted = min(tries, key=_SECONDS)
        same = _same(exact, outputs)
        notes.append(
            f"CTranslate2 takes {converted:.2f} s ({converted / seconds:.2f}x; {converted / in_fp32:.2f}x "
            f"our fp32), with {same:.1%} of outputs the same"
        )
        require_as_likely(outputs, "CTranslate2")
    return Timing("fairseq-generate", seconds, theirs, "; ".join(notes), in_fp32)


def _mean_bits(model: Transformer, sources: Sentences, outputs: list[list[int]]) -> float:
    """A subword, by teacher forcing in fp32."""
    targets = [[*output, EOS] for output in outputs]
    bits = sentence_bits(model, make_batches(sources, targets, 4000, torch.device("cpu")))
    return float((bits / torch.tensor(list(map(len, targets)))).mean())


def _same(found: list[Hypothesis], outputs: list[list[int]]) -> float:
    return sum(one.tokens == other for one, other in zip(found, outputs, strict=True)) / len(found)
