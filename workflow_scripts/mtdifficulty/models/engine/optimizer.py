"""Adam as fairseq defines it, Muon, and the learning-rate schedules.

These call PyTorch's fused kernel directly: its Optimizer class costs over a second of imports per job.
"""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from mtdifficulty.models.hardware import Hardware

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Training

_EPSILON = 1e-8
_MUON_MOMENTUM = 0.95


def rate_factor(settings: Training, update: int, last_update: int) -> float:
    """The share of the full rate at an update, counted from 1."""
    warmup = settings.warmup_updates
    if update <= warmup:
        return update / warmup
    if settings.schedule == "inverse_sqrt":
        return math.sqrt(warmup / update)
    if settings.schedule == "linear":
        return (last_update + 1 - update) / (last_update - warmup)
    return 1.0


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings each matrix's singular values near 1 by five Newton-Schulz steps (Jordan et al., 2024)."""
    if matrices.size(1) > matrices.size(2):
        return orthogonalise(matrices.mT).mT
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrices, beta=3.4445
        )
    return matrices


class _Adam:
    def __init__(self, parameters: list[Tensor], rate: float, betas: tuple[float, float]) -> None:
        self.parameters, self.rate, self.betas = parameters, rate, betas
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]
        self._steps = [parameter.new_zeros(()) for parameter in parameters]
        self.state = self._means + self._squares + self._steps

    def step(self, gradients: list[Tensor], update: int, factor: float) -> None:
        beta1, beta2 = self.betas
        adam(
            self.parameters,
            gradients,
            self._means,
            self._squares,
            [],
            self._steps,
            fused=True,
            amsgrad=False,
            beta1=beta1,
            beta2=beta2,
            lr=self.rate * factor,
            weight_decay=0.0,
            eps=_EPSILON / math.sqrt(1 - beta2**update),  # fairseq adds it before the bias correction
            maximize=False,
        )


class _Muon:
    """For parameters made of blocks of one shape, which are orthogonalised together."""

    def __init__(self, parameters: list[Tensor], shape: tuple[int, int], rate: float, bf16: bool) -> None:
        self.parameters, self._shape = parameters, shape
        self._rate = rate * math.sqrt(max(1, shape[0] / shape[1]))
        self._dtype = torch.bfloat16 if bf16 else torch.float32
        self.state = [torch.zeros_like(torch.cat(parameters))]

    def step(self, gradients: list[Tensor], update: int, factor: float) -> None:
        gradient = torch.cat(gradients)
        momentum = self.state[0].lerp_(gradient, 1 - _MUON_MOMENTUM)
        nesterov = gradient.lerp_(momentum, _MUON_MOMENTUM).to(self._dtype)
        directions = orthogonalise(nesterov.view(-1, *self._shape)).flatten(0, 1).float()
        for parameter, direction in zip(
            self.parameters, directions.split(list(map(len, self.parameters))), strict=True
        ):
            parameter.add_(direction, alpha=-self._rate * factor)


class Optimizer:
    def __init__(self, model: nn.Module, settings: Training, last_update: int, hardware: Hardware) -> None:
        self._settings, self._last_update = settings, last_update
        by_shape: dict[tuple[int, int], list[Tensor]] = defaultdict(list)
        by_rate: dict[float, list[Tensor]] = defaultdict(list)
        for module in model.modules():
            for parameter in module.parameters(recurse=False):
                if parameter.ndim == 2 and not isinstance(module, nn.Linear):
                    by_rate[settings.embedding_rate or settings.learning_rate].append(parameter)
                elif parameter.ndim == 2 and settings.optimizer == "muon":
                    by_shape[len(parameter) // getattr(module, "parts", 1), parameter.size(1)].append(
                        parameter
                    )
                else:
                    by_rate[settings.learning_rate].append(parameter)
        self._groups: list[_Adam | _Muon] = [
            *(_Adam(group, rate, settings.betas) for rate, group in by_rate.items()),
            *(_Muon(group, shape, settings.muon_rate, hardware.bf16) for shape, group in by_shape.items()),
        ]

    @property
    def state(self) -> dict[str, Tensor]:
        """The live tensors: copying into them restores the optimizer."""
        tensors = [tensor for group in self._groups for tensor in group.state]
        return {str(number): tensor for number, tensor in enumerate(tensors)}

    @torch.no_grad()
    def step(self, update: int) -> None:
        """Applies the gradients and clears them."""
        factor = rate_factor(self._settings, update, self._last_update)
        for group in self._groups:
            group.step([p.grad for p in group.parameters if p.grad is not None], update, factor)
            for parameter in group.parameters:
                parameter.grad = None
