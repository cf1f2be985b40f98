"""Sentences of similar length, grouped into padded batches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mtdifficulty.models.subwords import EOS, PAD

Sentences = Sequence[Sequence[int]]  # subword ids, each sentence ending in EOS


@dataclass(frozen=True)
class Batch:
    rows: list[int]  # the indices of its sentences in the input
    source: Tensor | None  # [sentences, length]; a language model has none
    previous: Tensor  # [sentences, length]: the target shifted right, starting from EOS
    label_indices: Tensor  # [tokens]: the indices into previous.flatten() that are not padding
    labels: Tensor  # [tokens]: the subword to predict at each of them


def group_by_size(
    order: Sequence[int], sizes: Sequence[int], budget: int, multiple: int = 8
) -> list[list[int]]:
    """Cuts `order` into groups whose sentences times longest size fit the budget, as fairseq does.

    A sentence that is over the budget by itself is a group of one. Tensor cores work in multiples of eight.
    """
    groups: list[list[int]] = []
    group: list[int] = []
    longest = 0
    for row in order:
        while group and (len(group) + 1) * max(longest, sizes[row]) > budget:
            whole = len(group) - len(group) % multiple or len(group)
            groups.append(group[:whole])
            group = group[whole:]
            longest = max((sizes[other] for other in group), default=0)
        group.append(row)
        longest = max(longest, sizes[row])
    whole = len(group) - len(group) % multiple
    return [*groups, *filter(None, (group[:whole], group[whole:]))]


def pad(sentences: Sentences) -> Tensor:
    padded = np.full((len(sentences), max(map(len, sentences))), PAD, dtype=np.int64)
    for row, sentence in zip(padded, sentences, strict=True):
        row[: len(sentence)] = sentence
    return torch.from_numpy(padded)


def make_batches(
    sources: Sentences | None, targets: Sentences, budget: int, device: torch.device, seed: int = 0
) -> list[Batch]:
    """Sorted by source length, then target length; the seed breaks ties. They stay on the device."""
    target_sizes = np.array([len(target) for target in targets])
    source_sizes = target_sizes if sources is None else np.array([len(source) for source in sources])
    ties = np.random.default_rng(seed).permutation(len(targets))
    order = np.lexsort((ties, target_sizes, source_sizes)).tolist()
    batches = []
    for rows in group_by_size(order, np.maximum(source_sizes, target_sizes).tolist(), budget):
        source = None if sources is None else pad([sources[row] for row in rows]).to(device)
        labels = pad([targets[row] for row in rows]).flatten()
        previous = pad([[EOS, *targets[row][:-1]] for row in rows])
        real = (labels != PAD).nonzero().squeeze(1)
        batches.append(Batch(rows, source, previous.to(device), real.to(device), labels[real].to(device)))
    return batches
