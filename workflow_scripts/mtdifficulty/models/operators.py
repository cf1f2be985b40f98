"""Every private PyTorch operator that the CPU's fast paths use, and a probe for each path.

A later PyTorch may drop or change one. The probe then fails, and the caller uses PyTorch's public function.
Probes run on first use: at import they would start oneDNN before `hardware.set_up` has sized its cache.
"""

import logging
import platform
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

log = logging.getLogger(__name__)


def onednn_linear(states: Tensor, weight: Tensor, bias: Tensor | None = None, relu: bool = False) -> Tensor:
    activation = "relu" if relu else "none"
    return torch.ops.mkldnn._linear_pointwise.default(states, weight, bias, activation, [], "")


def onednn_pack(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, 1024)


def relu_backward(gradient: Tensor, output: Tensor) -> Tensor:
    return torch.ops.aten.threshold_backward.default(gradient, output, 0)


def softmax_backward(gradient: Tensor, output: Tensor) -> Tensor:
    return torch._softmax_backward_data(gradient, output, -1, output.dtype)


def layer_norm(states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> tuple[Tensor, Tensor, Tensor]:
    """The output, and each row's mean and inverse standard deviation."""
    return torch.native_layer_norm(states, weight.shape, weight, bias, epsilon)


def layer_norm_backward(gradient: Tensor, states: Tensor, *saved: Tensor) -> Tensor:
    """The gradient of the states only. `saved` is the mean, inverse standard deviation, weight and bias."""
    backward = torch.ops.aten.native_layer_norm_backward.default
    return backward(gradient, states, states.shape[1:], *saved, [True, False, False])[0]


def cpu_has_bf16() -> bool:
    try:
        return torch.cpu._is_avx512_bf16_supported()
    except Exception:
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _probe(check: Callable[..., bool]) -> Callable[..., bool]:
    @cache
    def works(*arguments: object) -> bool:
        try:
            with torch.no_grad(), torch.autocast("cpu", enabled=False):
                return check(*arguments)
        except Exception as error:
            log.warning("A CPU fast path is off: %s failed (%.200s).", check.__name__, error)
            return False

    return works


def _require_close(found: Tensor, expected: Tensor) -> bool:
    if found.shape != expected.shape or not torch.allclose(found.float(), expected, rtol=0.02, atol=0.02):
        raise ValueError("an operator gives a wrong result")
    return True


def _example() -> Tensor:
    """Not random, since drawing numbers would change the dropout masks."""
    return torch.tensor([[1.0, -2.0, 0.0], [2.0, 1.0, -3.0], [-1.0, 3.0, 1.0]])


@_probe
def has_onednn_linear(dtype: torch.dtype) -> bool:
    if platform.machine() != "x86_64" or not torch.backends.mkldnn.is_available():
        return False
    if dtype != torch.float32 and not (
        dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    ):
        return False
    x, states = _example(), _example().to(dtype)
    expected = functional.linear(x, x, x[0]).relu()
    _require_close(onednn_linear(states, onednn_pack(states), x[0], relu=True), expected)
    _require_close(onednn_linear(states, states.T), x @ x)
    return _require_close(relu_backward(states, states.T), x * (x.T > 0))


@_probe
def has_softmax_backward() -> bool:
    x, p = _example(), _example().softmax(1)
    return _require_close(softmax_backward(x, p), p * (x - (x * p).sum(1, keepdim=True)))


@_probe
def has_layer_norm() -> bool:
    x, states, weight, bias = _example(), _example().bfloat16(), torch.ones(3), torch.zeros(3)
    output, mean, scale = layer_norm(states, weight, bias, 1e-5)
    y = functional.layer_norm(x, [3])
    _require_close(torch.stack([output, (x - mean) * scale]), torch.stack([y, y]))
    expected = scale * (x.T - x.T.mean(1, keepdim=True) - y * (x.T * y).mean(1, keepdim=True))
    return _require_close(layer_norm_backward(states.T, states, mean, scale, weight, bias), expected)
