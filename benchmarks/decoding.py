"""Beam search against fairseq-generate and CTranslate2 in float32, with the same weights and length limits.

Only the search is timed. Each side searches three times and its quickest counts; the peers try three sizes of
batch. Our first search, which also compiles its kernels, is in the note.
"""

from importlib.util import find_spec
from operator import itemgetter

import direction
from timing import Timing, timed

from mtdifficulty.models.batches import Sentences
from mtdifficulty.models.beam_search import Hypothesis, LengthLimit, translate
from mtdifficulty.models.fairseq_commands import timed_generate
from mtdifficulty.models.fairseq_process import start_fairseq
from mtdifficulty.models.hardware import Hardware, set_up
from mtdifficulty.models.transformer import Transformer

BEAM = 5
_BUDGETS = [4000, 8000, 16_000]  # hypotheses times source length
_SECONDS = itemgetter(1)
_LEAST_SAME = 0.97  # of outputs in fp32; rounding decides near ties
_LEAST_AS_CONVERTED = 0.9  # CTranslate2 treats ended hypotheses a little differently
_SCORE_TOLERANCE = 0.01  # relative, of the mean log-probability a subword in bf16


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
    if abs(_mean_score(found) / _mean_score(exact) - 1) > _SCORE_TOLERANCE:
        raise SystemExit(
            f"bf16 finds outputs that score {_mean_score(found)}, and fp32 {_mean_score(exact)}."
        )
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
        if same < _LEAST_AS_CONVERTED:
            raise SystemExit(f"The searches disagree: {notes[-1]}.")
    return Timing("fairseq-generate", seconds, theirs, "; ".join(notes), in_fp32)


def _mean_score(found: list[Hypothesis]) -> float:
    return sum(one.log_probability / (len(one.tokens) + 1) for one in found) / len(found)


def _same(found: list[Hypothesis], outputs: list[list[int]]) -> float:
    return sum(one.tokens == other for one, other in zip(found, outputs, strict=True)) / len(found)
