"""An encoder-decoder Transformer; with no source vocabulary, a language model."""

from __future__ import annotations

import math
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtdifficulty.models.engine.attention import Padded, arrange
from mtdifficulty.models.engine.batches import Batch
from mtdifficulty.models.engine.decoder_state import DecoderState, EncoderOutput
from mtdifficulty.models.engine.layers import Dropout, Layer, LayerNorm
from mtdifficulty.models.engine.matmul import linear, matmul_dtype
from mtdifficulty.models.subwords import PAD

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Model


@lru_cache(maxsize=8)
def sinusoids(length: int, width: int, device: torch.device) -> Tensor:
    """fairseq's positional encodings: half sines, half cosines, and the first token at position 2."""
    half = width // 2
    rates = torch.exp(torch.arange(half) * -(math.log(10000) / (half - 1)))
    angles = torch.arange(2, length + 2).unsqueeze(1) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1).to(device)


class Stack(nn.Module):
    """The embeddings, layers and final norm of the encoder or the decoder."""

    def __init__(self, settings: Model, vocabulary: int, layers: int, cross_attention: bool) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(vocabulary, settings.width) * settings.width**-0.5)
        self.embeddings.detach()[PAD] = 0
        self.dropout = Dropout(settings.dropout)
        self.layers = nn.ModuleList(Layer(settings, cross_attention) for _ in range(layers))
        self.norm = LayerNorm(settings.width) if settings.norm == "pre" else nn.Identity()


class Transformer(nn.Module):
    longest = 2**31  # subwords in a sentence; sinusoids never run out

    def __init__(self, settings: Model, source_vocabulary: int | None, target_vocabulary: int) -> None:
        super().__init__()
        self.settings, self.vocabularies = settings, (source_vocabulary, target_vocabulary)
        if source_vocabulary is not None:
            self.encoder = Stack(settings, source_vocabulary, settings.encoder_layers, cross_attention=False)
        self.decoder = Stack(
            settings, target_vocabulary, settings.decoder_layers, source_vocabulary is not None
        )
        if not settings.tie_output:
            self.output = nn.Parameter(torch.randn(target_vocabulary, settings.width) * settings.width**-0.5)

    def forward(self, batch: Batch) -> Tensor:
        """The logits of a batch's labels: [tokens, vocabulary]."""
        return self.logits(self.decoder_states(batch))[: len(batch.labels)]

    def decoder_states(self, batch: Batch) -> Tensor:
        """The final decoder states under teacher forcing: one row per label, then any filler rows."""
        source = None if batch.source is None else self.encode(batch.source)
        layout = arrange(batch.previous, self.settings.heads)
        states = self._input(self.decoder, layout.tokens, layout.positions, layout.length)
        states = self._decode(states, layout, layout.future_mask().to(states.dtype), source)
        return layout.without_padding(states, batch.label_indices)

    def encode(self, subwords: Tensor) -> EncoderOutput:
        """`subwords` is [sentences, length]."""
        layout = arrange(subwords, self.settings.heads)
        states = self._input(self.encoder, layout.tokens, layout.positions, layout.length)
        mask = layout.padding_mask().to(states.dtype)
        for layer in self.encoder.layers:
            states = layer(states, layout, mask)
        states = self.encoder.norm(states)
        pairs = [layout.split_heads(layer.source_projections(states), "kv") for layer in self.decoder.layers]  # type: ignore[operator]
        return EncoderOutput(pairs, mask)

    def step(self, subwords: Tensor, state: DecoderState) -> Tensor:
        """From the newest subwords, [sentences, hypotheses], to the next logits, one row per hypothesis."""
        layout = Padded(subwords, self.settings.heads)  # a sentence's hypotheses are its query positions
        state.advance()
        position = subwords.new_full([1], state.length - 1)
        states = self._input(self.decoder, layout.tokens, position, state.length)
        return self.logits(self._decode(states, layout, state.mask, state.source, state))

    def logits(self, states: Tensor) -> Tensor:
        return linear(states, self.decoder.embeddings if self.settings.tie_output else self.output)

    def _embed(self, stack: Stack, tokens: Tensor, positions: Tensor, length: int) -> Tensor:
        """`length` is greater than all `positions`."""
        width = self.settings.width
        encodings = sinusoids(1024 * (length // 1024 + 1), width, tokens.device).index_select(0, positions)
        # In two steps, so that it rounds as in fairseq.
        return functional.embedding(tokens, stack.embeddings, PAD).mul_(math.sqrt(width)).add_(encodings)

    def _input(self, stack: Stack, tokens: Tensor, positions: Tensor, length: int) -> Tensor:
        states = self._embed(stack, tokens, positions, length)
        # On the CPU, casting the states before every matmul would cost a tenth of the time.
        return stack.dropout(states.to(matmul_dtype(states)) if states.is_cpu else states)

    def _decode(
        self,
        states: Tensor,
        layout: Padded,
        mask: Tensor,
        source: EncoderOutput | None,
        state: DecoderState | None = None,
    ) -> Tensor:
        for number, layer in enumerate(self.decoder.layers):
            memory = None if source is None else (*source.layers[number], source.mask)
            cache = None if state is None else partial(state.update, number)
            states = layer(states, layout, mask, memory, cache)
        return self.decoder.norm(states)
