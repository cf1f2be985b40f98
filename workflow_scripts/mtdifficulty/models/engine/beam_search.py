"""Batched beam search with fairseq's rules.

Each step takes a sentence's 2k best continuations. Those among the first k that are EOS finish; the k best
others continue. A sentence is done when k have finished, and the best log-probability per subword wins.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from mtdifficulty.models.engine.batches import Sentences, group_by_size, pad
from mtdifficulty.models.engine.decoder_state import DecoderState
from mtdifficulty.models.engine.matmul import bucket_size, fixed_weights
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.subwords import BOS, EOS, PAD

_BATCH_TOKENS = 60_000  # hypotheses times source length
_CPU_BATCH_VALUES = 8_000_000  # that times the width; a CPU gains nothing from more
_BLOCK = 64


class LengthLimit(NamedTuple):
    """An output may have `ratio` subwords per source subword, plus `extra`."""

    ratio: int
    extra: int


LENGTH_LIMIT = LengthLimit(3, 20)


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # without EOS
    log_probability: float  # in nats, with EOS, not length-normalised
    cut_off: bool  # it reached the length limit


def translate(
    model: Transformer, sources: Sentences, beam: int, hardware: Hardware, limit: LengthLimit = LENGTH_LIMIT
) -> list[Hypothesis]:
    """The best hypothesis for each source, in input order."""
    sizes = [len(source) for source in sources]
    order = sorted(range(len(sources)), key=sizes.__getitem__)
    found: dict[int, Hypothesis] = {}
    on_cpu = hardware.device.type == "cpu"
    budget = min(_BATCH_TOKENS, _CPU_BATCH_VALUES // model.settings.width) if on_cpu else _BATCH_TOKENS
    with hardware.autocast(), torch.inference_mode(on_cpu), fixed_weights():
        for rows in group_by_size(order, sizes, budget // beam, multiple=1):
            source = pad([sources[row] for row in rows]).to(hardware.device)
            limits = (limit.ratio * (source != PAD).sum(1) + limit.extra).clamp(max=model.longest - 1)
            found.update(zip(rows, search(model, source, limits, beam), strict=True))
    return [found[row] for row in range(len(sources))]


@torch.no_grad()
def search(model: Transformer, source: Tensor, limits: Tensor, beam: int) -> list[Hypothesis]:
    """`source` is [sentences, length], and `limits` is each output's maximum length without EOS."""
    model.eval()
    state = DecoderState(model.encode(source))
    best: dict[int, tuple[float, Hypothesis]] = {}
    active_rows = torch.arange(len(source), device=source.device)
    finished = torch.zeros_like(active_rows)
    scores = torch.zeros(len(source), 1, device=source.device)  # [sentences, hypotheses]
    tokens = torch.full_like(active_rows, EOS).unsqueeze(1)  # the same shape
    history = tokens[:, :0]  # [sentences * hypotheses, step]
    for step in range(int(limits.max()) + 1):
        at_limit = limits == step
        totals, parents, tokens = _continuations(model.step(tokens, state), scores, at_limit, step, beam)
        ends = tokens == EOS
        finishing = ends[:, :beam] & (totals[:, :beam] > -math.inf)
        if len(rows := finishing.any(1).nonzero().squeeze(1)):
            first = finishing[rows].byte().argmax(1)  # of equal length, so the first is the best
            columns = active_rows[rows], history[parents[rows, first]], totals[rows, first], at_limit[rows]
            for row, output, total, cut_off in zip(*(column.tolist() for column in columns), strict=True):
                if row not in best or total / (step + 1) > best[row][0]:
                    best[row] = total / (step + 1), Hypothesis(output, total, cut_off)
            finished += finishing.sum(1)

        done = (finished >= beam) | (limits <= step)
        if not (unfinished := len(done) - int(done.sum())):
            break
        scores, ranks = totals.masked_fill_(ends | done.unsqueeze(1), -math.inf).topk(min(beam, ends.size(1)))
        parents, tokens = parents.gather(1, ranks), tokens.gather(1, ranks)
        sentences = None
        if (needed := bucket_size(unfinished, bits=2, widest_step=16)) < len(done):
            # Until then, finished sentences stay in the batch with a score of -inf.
            sentences = done.byte().argsort(stable=True)[:needed]
            kept = (part[sentences] for part in (active_rows, finished, limits, scores, parents, tokens))
            active_rows, finished, limits, scores, parents, tokens = kept
        state.select(parents, sentences)
        history = torch.cat([history.index_select(0, parents.flatten()), tokens.view(-1, 1)], dim=1)
    return [best[row][1] for row in range(len(source))]


def _continuations(
    logits: Tensor, scores: Tensor, at_limit: Tensor, step: int, beam: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Each sentence's 2k best, best first: total score, the hypothesis continued, and the subword."""
    sentences, hypotheses = scores.shape
    vocabulary = logits.size(1)
    totals = logits.log_softmax(1, dtype=torch.float32).unflatten(0, scores.shape).add_(scores.unsqueeze(2))
    totals[:, :, BOS : (EOS if step else EOS + 1)] = -math.inf  # no BOS or padding, and no empty output
    if at_limit.any():
        totals[at_limit, :, EOS + 1 :] = -math.inf
    totals, indices = largest(totals.flatten(1), min(2 * beam, hypotheses * vocabulary))
    offsets = torch.arange(sentences, device=scores.device).unsqueeze(1) * hypotheses
    return totals, indices // vocabulary + offsets, indices % vocabulary


def largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`values.topk(count)`. On the CPU, only the blocks with the largest maxima need its slow search."""
    whole = values.size(1) // _BLOCK * _BLOCK
    if not values.is_cpu or whole < 3 * count * _BLOCK:
        return values.topk(count)
    blocks = values[:, :whole].unflatten(1, (-1, _BLOCK)).amax(2).topk(count).indices
    inside = torch.add(torch.arange(_BLOCK), blocks.unsqueeze(2), alpha=_BLOCK).flatten(1)
    indices = torch.cat([inside, torch.arange(whole, values.size(1)).expand(len(values), -1)], dim=1)
    found, ranks = values.gather(1, indices).topk(count)
    return found, indices.gather(1, ranks)
