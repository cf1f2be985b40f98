"""What each layer makes of a sentence, and how fine-tuning changed that (Kim and Komachi, section 4.2)."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mtdifficulty.models.bart.cka import compare
from mtdifficulty.models.bart.pairs import sample_rows
from mtdifficulty.models.bart.steps import Direction
from mtdifficulty.models.bart.weights import PretrainedBart
from mtdifficulty.models.engine.attention import arrange
from mtdifficulty.models.engine.batches import Sentences, make_batches
from mtdifficulty.models.engine.layers import Layer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.subwords import PAD

Place = tuple[str, int]  # a part of the model, and a layer; 0 is the embeddings
_BATCH_TOKENS = 4000


def _taps(model: Transformer) -> Iterator[tuple[Place, nn.Module, bool]]:
    """Where each place's states pass: a module, and whether they are its input or else its output."""
    for part, stack in ("encoder", model.encoder), ("decoder", model.decoder):
        yield (part, 0), stack.layers[0], True
        yield from (((part, number), layer, False) for number, layer in enumerate(stack.layers, start=1))
    yield ("decoder_self_attention", 0), model.decoder.layers[0], True
    for number, layer in enumerate(model.decoder.layers, start=1):
        assert isinstance(layer, Layer)
        module = layer.source_norm if layer.pre_norm else layer.self_norm
        yield ("decoder_self_attention", number), module, layer.pre_norm


@torch.no_grad()
def pooled_states(
    model: Transformer, sources: Sentences, targets: Sentences, device: torch.device
) -> dict[Place, np.ndarray]:
    """Each place's mean over a sentence's subwords, without padding: [sentences, width]."""
    states: dict[Place, Tensor] = {}
    means: dict[Place, list[Tensor]] = defaultdict(list)

    def keep(
        place: Place, is_input: bool, module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor
    ) -> None:
        states[place] = inputs[0] if is_input else output

    batches = make_batches(sources, targets, _BATCH_TOKENS, device)
    with ExitStack() as hooks:
        for place, module, is_input in _taps(model):
            hooks.enter_context(module.register_forward_hook(partial(keep, place, is_input)))
        for batch in batches:
            model.eval().decoder_states(batch)
            for place, found in sorted(states.items(), key=lambda item: (item[0][0] != "encoder", item[0])):
                subwords = batch.source if place[0] == "encoder" else batch.previous
                assert subwords is not None
                (by_sentence,) = arrange(subwords, heads=1).split_heads(found, "q")
                real = (subwords != PAD).unsqueeze(2)
                means[place].append((by_sentence[:, 0, : real.size(1)] * real).sum(1) / real.sum(1))
    order = np.argsort([row for batch in batches for row in batch.rows])
    return {place: torch.cat(parts).cpu().double().numpy()[order] for place, parts in means.items()}


def similarity_to_pretrained(
    direction: Direction,
    pretrained: Path,
    trained: dict[str, Path],
    training_seed: int,
    sentences: int,
    seed: int,
    alpha: float,
    device: torch.device,
) -> Iterator[dict[str, Any]]:
    """A row for each place of the `trained` models, and of `untuned`, from which fine-tuning started.

    The original model knows one language, so its encoder and its decoder both read that side of the sampled
    dev sentences. Any other model reads the source, and the reference in its decoder.
    """
    joint = direction.joint
    sides = {code: direction.encoded("valid", code) for code in (direction.source, direction.target)}
    rows = sample_rows(len(sides[joint.language]), sentences, seed)
    sides = {code: [side[row] for row in rows] for code, side in sides.items()}
    own = sides[joint.language]
    torch.manual_seed(training_seed)
    untuned = PretrainedBart(pretrained).model(joint.rows, joint.new).to(device)
    before = pooled_states(untuned, own, own, device)  # no new subword occurs in its own language
    for name in (*trained, "untuned"):
        model = direction.trained(trained[name], device) if name in trained else untuned
        after = pooled_states(model, sides[direction.source], sides[direction.target], device)
        for (part, layer), states in after.items():
            keys = {"model": name, "part": part, "layer": layer, "sentences": len(rows)}
            yield keys | compare(before[part, layer], states, alpha, seed)
