"""An encoder-decoder Transformer; with no source vocabulary, a language model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtdifficulty.models.engine.attention import Padded, arrange, attend
from mtdifficulty.models.engine.batches import Batch
from mtdifficulty.models.engine.decoder_state import DecoderState, Source
from mtdifficulty.models.engine.layers import Attend, Dropout, Layer, LayerNorm
from mtdifficulty.models.engine.matmul import linear, working_type
from mtdifficulty.models.subwords import PAD

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Model


@lru_cache(maxsize=8)
def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """fairseq's positions: a half of sines, a half of cosines, and the first token at position 2."""
    half = width // 2
    rates = torch.exp(torch.arange(half) * -(math.log(10000) / (half - 1)))
    angles = torch.arange(2, length + 2).unsqueeze(1) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)


class Stack(nn.Module):
    """The embeddings, layers and final norm of the encoder or the decoder."""

    def __init__(self, settings: Model, vocabulary: int, layers: int, reads_source: bool) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(vocabulary, settings.width) * settings.width**-0.5)
        self.embeddings.detach()[PAD] = 0
        self.dropout = Dropout(settings.dropout)
        self.layers = nn.ModuleList(Layer(settings, reads_source) for _ in range(layers))
        self.norm = LayerNorm(settings.width) if settings.norm == "pre" else nn.Identity()


def _self_attention(rows: Padded, mask: Tensor, projections: Tensor) -> Tensor:
    query, key, value = rows.split(projections, "qkv")
    return rows.join(attend(query, key, value, mask))


class Transformer(nn.Module):
    longest = 2**31  # subwords in a sentence; sinusoids never run out

    def __init__(self, settings: Model, source_vocabulary: int | None, target_vocabulary: int) -> None:
        super().__init__()
        self.settings, self.vocabularies = settings, (source_vocabulary, target_vocabulary)
        if source_vocabulary is not None:
            self.encoder = Stack(settings, source_vocabulary, settings.encoder_layers, reads_source=False)
        self.decoder = Stack(
            settings, target_vocabulary, settings.decoder_layers, source_vocabulary is not None
        )
        if not settings.tie_output:
            self.output = nn.Parameter(torch.randn(target_vocabulary, settings.width) * settings.width**-0.5)

    def forward(self, batch: Batch) -> Tensor:
        """The logits of a batch's labels: [tokens, vocabulary]."""
        return self.logits(self.read(batch))[: len(batch.labels)]

    def read(self, batch: Batch) -> Tensor:
        """The decoder's last states, given the references: a row a label, and perhaps some filler."""
        source = None if batch.source is None else self.encode(batch.source)
        rows = arrange(batch.previous, self.settings.heads)
        states = self._input(self.decoder, rows.tokens, rows.places, rows.length)
        mask = rows.future_mask().to(states.dtype)
        to_self = [partial(_self_attention, rows, mask)] * len(self.decoder.layers)
        return rows.without_padding(self._decode(states, rows, to_self, source), batch.positions)

    def encode(self, subwords: Tensor) -> Source:
        """`subwords` is [sentences, length]."""
        rows = arrange(subwords, self.settings.heads)
        states = self._input(self.encoder, rows.tokens, rows.places, rows.length)
        mask = rows.padding_mask().to(states.dtype)
        for layer in self.encoder.layers:
            states = layer(states, partial(_self_attention, rows, mask))
        states = self.encoder.norm(states)
        pairs = [rows.split(layer.source_projections(states), "kv") for layer in self.decoder.layers]  # type: ignore[operator]
        return Source(pairs, mask)

    def step(self, subwords: Tensor, state: DecoderState) -> Tensor:
        """From the newest subwords, [sentences, hypotheses], to the next one's logits, a row a hypothesis."""
        rows = Padded(subwords, self.settings.heads)  # a sentence's hypotheses ask as its places would
        state.advance()
        states = self._input(
            self.decoder, rows.tokens, rows.tokens.new_full([1], state.length - 1), state.length
        )
        to_self = [partial(state.attend, number, rows) for number in range(len(self.decoder.layers))]
        return self.logits(self._decode(states, rows, to_self, state.source))

    def logits(self, states: Tensor) -> Tensor:
        return linear(states, self.decoder.embeddings if self.settings.tie_output else self.output)

    def _embed(self, stack: Stack, tokens: Tensor, places: Tensor, end: int) -> Tensor:
        """`end` is beyond all `places`."""
        width = self.settings.width
        positions = sinusoids(1024 * (end // 1024 + 1), width, tokens.device).index_select(0, places)
        # In two steps, so that it rounds as in fairseq.
        return functional.embedding(tokens, stack.embeddings, PAD).mul_(math.sqrt(width)).add_(positions)

    def _input(self, stack: Stack, tokens: Tensor, places: Tensor, end: int) -> Tensor:
        states = self._embed(stack, tokens, places, end)
        # On the CPU, converting states before every product would cost a tenth of the time.
        return stack.dropout(states.to(working_type(states)) if states.is_cpu else states)

    def _decode(
        self, states: Tensor, rows: Padded, to_self: Sequence[Attend], source: Source | None
    ) -> Tensor:
        for number, layer in enumerate(self.decoder.layers):
            states = layer(states, to_self[number], source and partial(source.attend, number, rows))
        return self.decoder.norm(states)
