"""A linear layer's matrix multiplications, through oneDNN on x86 processors.

PyTorch's own choice for fp32 is MKL, which runs at under half the speed on recent AMD processors. In either
precision oneDNN also adds the bias and applies ReLU in the same pass.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtdifficulty.models.operators import has_onednn_linear, onednn_linear, onednn_pack, relu_backward

_packed: ContextVar[dict[tuple[Tensor, torch.dtype], Tensor] | None] = ContextVar("packed", default=None)


def matmul_dtype(states: Tensor) -> torch.dtype:
    """The precision of matmuls on this tensor's device: autocast's, where that is on."""
    device = states.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else states.dtype


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def bucket_size(count: int, bits: int = 4, widest_step: int = 64) -> int:
    """Rounded up to its leading bits. oneDNN compiles a kernel for each shape, so few shapes are quicker."""
    return round_up(count, min(widest_step, 1 << max(0, count.bit_length() - bits)))


@contextmanager
def fixed_weights() -> Iterator[None]:
    """A block in which no weight changes, so that each is cast and packed for oneDNN only once."""
    token = _packed.set({})
    try:
        with torch.no_grad():
            yield
    finally:
        _packed.reset(token)


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor | None, relu: bool) -> Tensor:
        weight = weight.to(states.dtype)
        output = onednn_linear(states, weight, bias, relu)
        ctx.save_for_backward(states, weight, output if relu else None)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None, None]:
        states, weight, relu_output = ctx.saved_tensors
        if relu_output is not None:
            gradient = relu_backward(gradient, relu_output)
        bias_gradient = gradient.sum(0) if ctx.needs_input_grad[2] else None
        if gradient.dtype == torch.bfloat16:  # for which PyTorch chooses oneDNN by itself
            return gradient @ weight, gradient.T @ states, bias_gradient, None
        # oneDNN copies a transposed first operand, so the narrower one goes first.
        if gradient.size(1) > states.size(1):
            weight_gradient = onednn_linear(states.T, gradient.T).T
        else:
            weight_gradient = onednn_linear(gradient.T, states.T)
        return onednn_linear(gradient, weight.T), weight_gradient, bias_gradient, None


def linear(states: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    """`functional.linear`, then ReLU if asked for. Where gradients are needed, states are [rows, width]."""
    if not states.is_cpu or not has_onednn_linear(dtype := matmul_dtype(states)):
        output = functional.linear(states, weight, bias)
        return output.relu() if relu else output
    if (packed := _packed.get()) is None:
        return _OneDnnLinear.apply(states.to(dtype), weight, bias, relu)
    if (weight, dtype) not in packed:
        packed[weight, dtype] = onednn_pack(weight.to(dtype))
    return onednn_linear(states.to(dtype), packed[weight, dtype], bias, relu)


class Linear(nn.Linear):
    def forward(self, states: Tensor, relu: bool = False) -> Tensor:
        return linear(states, self.weight, self.bias, relu)
