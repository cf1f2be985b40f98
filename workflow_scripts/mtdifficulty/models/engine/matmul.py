"""A linear layer's matrix products, through oneDNN on x86 processors.

PyTorch's own choice for fp32 is MKL, which runs at under half the speed on recent AMD processors. In either
precision oneDNN also adds the bias and applies ReLU in the same pass.
"""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_ONEDNN_TYPES: set[torch.dtype] = set()
if platform.machine() == "x86_64" and torch.backends.mkldnn.is_available():
    _ONEDNN_TYPES = {torch.float32, *[torch.bfloat16] * torch.ops.mkldnn._is_mkldnn_bf16_supported()}
_prepared: ContextVar[dict[tuple[Tensor, torch.dtype], Tensor] | None] = ContextVar("prepared", default=None)


def working_type(states: Tensor) -> torch.dtype:
    """The precision of products on this tensor's device: autocast's, where that is on."""
    device = states.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else states.dtype


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def bucket_size(count: int, bits: int = 4, widest_step: int = 64) -> int:
    """Rounded up to its leading bits. oneDNN compiles a kernel for each shape, so few shapes are quicker."""
    return round_up(count, min(widest_step, 1 << max(0, count.bit_length() - bits)))


@contextmanager
def fixed_weights() -> Iterator[None]:
    """A block in which no weight changes, so that each is converted and laid out for its kernel only once."""
    token = _prepared.set({})
    try:
        with torch.no_grad():
            yield
    finally:
        _prepared.reset(token)


def _product(states: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(
        states, weight, bias, "relu" if relu else "none", [], ""
    )


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor | None, relu: bool) -> Tensor:
        weight = weight.to(states.dtype)
        output = _product(states, weight, bias, relu)
        ctx.save_for_backward(states, weight, output if relu else None)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None, None]:
        states, weight, rectified = ctx.saved_tensors
        if rectified is not None:
            gradient = torch.ops.aten.threshold_backward.default(gradient, rectified, 0)
        of_bias = gradient.sum(0) if ctx.needs_input_grad[2] else None
        if gradient.dtype == torch.bfloat16:  # for which PyTorch chooses oneDNN by itself
            return gradient @ weight, gradient.T @ states, of_bias, None
        # The first factor is copied where it is transposed, so that is the narrower one.
        wide = gradient.size(1) > states.size(1)
        of_weight = _product(states.T, gradient.T).T if wide else _product(gradient.T, states.T)
        return _product(gradient, weight.T), of_weight, of_bias, None


def linear(states: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    """`functional.linear`, then ReLU if asked for. Where gradients are needed, states are [rows, width]."""
    if not states.is_cpu or (dtype := working_type(states)) not in _ONEDNN_TYPES:
        output = functional.linear(states, weight, bias)
        return output.relu() if relu else output
    if (prepared := _prepared.get()) is None:
        return _Linear.apply(states.to(dtype), weight, bias, relu)
    if (weight, dtype) not in prepared:
        prepared[weight, dtype] = torch.ops.mkldnn._reorder_linear_weight(weight.to(dtype), 1024)
    return _product(states.to(dtype), prepared[weight, dtype], bias, relu)


class Linear(nn.Linear):
    def forward(self, states: Tensor, relu: bool = False) -> Tensor:
        return linear(states, self.weight, self.bias, relu)
