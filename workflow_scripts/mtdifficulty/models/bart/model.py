"""Our Transformer in BART's layout (Lewis et al., 2020), or with pre-norm layers in mBART's."""

import math
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtdifficulty.config.section import Count, Positive
from mtdifficulty.config.systems import Model
from mtdifficulty.models.engine.layers import Layer
from mtdifficulty.models.engine.matmul import linear
from mtdifficulty.models.engine.transformer import Stack, Transformer
from mtdifficulty.models.subwords import PAD

_FIRST_POSITION = 2  # as in fairseq


class BartLayout(Model):
    positions: Count
    activation: Literal["gelu", "relu"]
    scale_embeddings: bool
    initial_deviation: Positive


class LearnedPositions(nn.Module):
    """Adds a learned position embedding to each token embedding, and normalises the sum."""

    def __init__(self, layout: BartLayout) -> None:
        super().__init__()
        self.scale = math.sqrt(layout.width) if layout.scale_embeddings else 1.0
        self.positions = nn.Parameter(torch.empty(_FIRST_POSITION + layout.positions, layout.width))
        self.norm = nn.LayerNorm(layout.width)

    def forward(self, embedded: Tensor, positions: Tensor) -> Tensor:
        learned = functional.embedding(positions + _FIRST_POSITION, self.positions)
        return self.norm(torch.add(learned, embedded, alpha=self.scale))


class Bart(Transformer):
    """One table of embeddings, the decoder's, serves both languages and the output.

    It needs `randomise` or `load_state_dict` before use.
    """

    output_bias: Tensor

    def __init__(self, layout: BartLayout, vocabulary: int) -> None:
        super().__init__(layout, vocabulary, vocabulary)
        del self.encoder.embeddings
        self.layout, self.longest = layout, layout.positions
        self.encoder_input, self.decoder_input = LearnedPositions(layout), LearnedPositions(layout)
        self.register_buffer("output_bias", torch.zeros(vocabulary))
        for module in self.modules():
            if isinstance(module, Layer) and layout.activation == "gelu":
                module.feed_forward[1] = nn.GELU()

    @torch.no_grad()
    def randomise(self) -> None:
        """As BART was before its pre-training: normal matrices and zero biases."""
        for name, parameter in self.named_parameters():
            if parameter.ndim == 2:
                parameter.normal_(std=self.layout.initial_deviation)
            elif name.endswith("bias"):
                parameter.zero_()
        self.decoder.embeddings[PAD] = 0

    def logits(self, states: Tensor) -> Tensor:
        return linear(states, self.decoder.embeddings, self.output_bias)

    def _embed(self, stack: Stack, tokens: Tensor, positions: Tensor, length: int) -> Tensor:
        add_positions = self.encoder_input if stack is self.encoder else self.decoder_input
        return add_positions(functional.embedding(tokens, self.decoder.embeddings, PAD), positions)
