"""The same weights, under fairseq's names and under ours."""

import re
from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

# A module or matrix of ours, and those of fairseq that it stacks.
_PARTS = {
    "embeddings": ["embed_tokens.weight"],
    "output": ["decoder.output_projection.weight"],
    "norm": ["layer_norm"],
    "self_projections": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self_attention.output": ["self_attn.out_proj"],
    "self_norm": ["self_attn_layer_norm"],
    "source_query": ["encoder_attn.q_proj"],
    "source_projections": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "source_attention.output": ["encoder_attn.out_proj"],
    "source_norm": ["encoder_attn_layer_norm"],
    "feed_forward.0": ["fc1"],
    "feed_forward.2": ["fc2"],
    "feed_forward_norm": ["final_layer_norm"],
}
_NAME = re.compile(r"^((?:encoder\.|decoder\.)?(?:layers\.\d+\.)?)(.+?)(\.weight|\.bias|)$")


def _fairseq_names(name: str) -> list[str]:
    ((stack, module, ending),) = _NAME.findall(name)
    return [stack + part + ending for part in _PARTS[module]]


def to_fairseq(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    converted: dict[str, Tensor] = {}
    for name, tensor in weights.items():
        parts = _fairseq_names(name)
        converted.update(zip(parts, tensor.chunk(len(parts)), strict=True))
    return converted


def from_fairseq(weights: Mapping[str, Tensor], our_names: Iterable[str]) -> dict[str, Tensor]:
    parts = {name: _fairseq_names(name) for name in our_names}
    if unmatched := set(weights).symmetric_difference(part for names in parts.values() for part in names):
        raise ValueError(f"fairseq's model and ours differ in {', '.join(sorted(unmatched))}")
    return {name: torch.cat([weights[part] for part in names]) for name, names in parts.items()}
