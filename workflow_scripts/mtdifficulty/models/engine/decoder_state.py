"""The decoder's key-value cache during beam search."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from mtdifficulty.models.engine.attention import KEY_MULTIPLE
from mtdifficulty.models.engine.matmul import round_up


@dataclass(frozen=True)
class EncoderOutput:
    """The source as each decoder layer's cross-attention keys and values, and its padding mask."""

    layers: list[tuple[Tensor, ...]]
    mask: Tensor

    def select(self, sentences: Tensor) -> "EncoderOutput":
        layers = [tuple(part.index_select(0, sentences) for part in pair) for pair in self.layers]
        return EncoderOutput(layers, self.mask.index_select(0, sentences))


class DecoderState:
    """A sentence's hypotheses share one cache of past keys and values, and each sees only its own ancestors.

    So when the beam is reordered, a small mask moves and the cache stays where it is.
    """

    def __init__(self, source: EncoderOutput) -> None:
        self.source, self.length = source, 0
        key = source.layers[0][0]
        sentences, heads, _, size = key.shape
        # A layer's keys, then its values: [sentences, heads, slots, size].
        self._past = [key.new_zeros(sentences, heads, 0, size) for _ in range(2 * len(source.layers))]
        self._mask = key.new_zeros(sentences, 1, 0)  # [sentences, hypotheses, slots]
        self._newest = slice(0, 0)  # the slots of the present step

    def advance(self) -> None:
        """Gives each hypothesis a slot for its next subword."""
        _, hypotheses, slots = self._mask.shape
        start = self._newest.stop if self._newest.stop + hypotheses <= slots else self._make_room()
        self._newest = slice(start, start + hypotheses)
        self._mask[:, :, self._newest].diagonal(dim1=1, dim2=2).zero_()
        self.length += 1

    def _make_room(self) -> int:
        """Drops the slots of abandoned hypotheses, and adds empty ones. Returns the first empty slot."""
        sentences, hypotheses, slots = self._mask.shape
        seen = (self._mask == 0).any(1)
        used = int(seen.sum(1).max())
        wanted = round_up(used + 4 * hypotheses, KEY_MULTIPLE)
        kept = seen.logical_not().byte().argsort(stable=True)[:, :used]
        self._mask = functional.pad(
            self._mask.gather(2, kept.unsqueeze(1).expand(-1, hypotheses, -1)),
            (0, wanted - used),
            value=-math.inf,
        )
        _, heads, _, size = self._past[0].shape
        starts = torch.arange(sentences * heads, device=kept.device).view(sentences, heads, 1) * slots
        rows = (starts + functional.pad(kept, (0, wanted - used)).unsqueeze(1)).flatten()
        for number, past in enumerate(self._past):
            moved = past.view(-1, size).index_select(0, rows) if slots else past.new_zeros(len(rows), size)
            self._past[number] = moved.view(sentences, heads, wanted, size)
        return used

    @property
    def mask(self) -> Tensor:
        return self._mask.unsqueeze(1)

    def update(self, layer: int, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """Stores this step's keys and values, and returns those of all steps."""
        keys, values = self._past[2 * layer : 2 * layer + 2]
        keys[:, :, self._newest], values[:, :, self._newest] = key, value
        return keys, values

    def select(self, parents: Tensor, sentences: Tensor | None) -> None:
        """Reorders the beam by `parents`, [sentences, hypotheses], and keeps only `sentences` if given."""
        self._mask = self._mask.flatten(0, 1).index_select(0, parents.flatten()).unflatten(0, parents.shape)
        if sentences is not None:
            self.source = self.source.select(sentences)
            for number, past in enumerate(self._past):
                self._past[number] = past.index_select(0, sentences)
