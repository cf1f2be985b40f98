"""What each layer makes of a sentence, and how fine-tuning changed that (Kim and Komachi, section 4.2)."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mtdifficulty.arguments import Machine
from mtdifficulty.files import write_rows
from mtdifficulty.models.bart.cka import compare
from mtdifficulty.models.bart.pairs import sample_rows
from mtdifficulty.models.bart.steps import PreparedDirection
from mtdifficulty.models.bart.weights import PretrainedBart
from mtdifficulty.models.engine.attention import arrange
from mtdifficulty.models.engine.batches import Sentences, make_batches
from mtdifficulty.models.engine.layers import Layer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.subwords import PAD

Site = tuple[str, int]  # a part of the model, and a layer; 0 is the embeddings
_BATCH_TOKENS = 4000


def _taps(model: Transformer) -> Iterator[tuple[Site, nn.Module, bool]]:
    """Where each site's states pass: a module, and whether they are its input or else its output."""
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
) -> dict[Site, np.ndarray]:
    """Each site's mean over a sentence's subwords, without padding: [sentences, width]."""
    states: dict[Site, Tensor] = {}
    means: dict[Site, list[Tensor]] = defaultdict(list)

    def keep(
        site: Site, is_input: bool, module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor
    ) -> None:
        states[site] = inputs[0] if is_input else output

    batches = make_batches(sources, targets, _BATCH_TOKENS, device)
    with ExitStack() as hooks:
        for site, module, is_input in _taps(model):
            hooks.enter_context(module.register_forward_hook(partial(keep, site, is_input)))
        for batch in batches:
            model.eval().decoder_states(batch)
            for site, found in sorted(states.items(), key=lambda item: (item[0][0] != "encoder", item[0])):
                subwords = batch.source if site[0] == "encoder" else batch.previous
                assert subwords is not None
                (by_sentence,) = arrange(subwords, heads=1).split_heads(found, "q")
                real = (subwords != PAD).unsqueeze(2)
                means[site].append((by_sentence[:, 0, : real.size(1)] * real).sum(1) / real.sum(1))
    order = np.argsort([row for batch in batches for row in batch.rows])
    return {site: torch.cat(parts).cpu().double().numpy()[order] for site, parts in means.items()}


@dataclass(frozen=True, kw_only=True)
class CkaJob(Machine):
    system: str
    seed: int  # of the trained models
    pretrained: Path
    models: Mapping[str, Path]  # the weights of "finetuned" and of "baseline"
    sentences: int
    sample_seed: int
    alpha: float


def compare_with_pretrained(job: CkaJob, direction: PreparedDirection, output: Path) -> None:
    """Compares each layer of the pretrained model with that of the fine-tuned one, and of the baseline."""
    keys = {"system": job.system, "seed": job.seed, "source": direction.source, "target": direction.target}
    rows = [keys | row for row in similarity_to_pretrained(job, direction)]
    write_rows(output, list(rows[0]), (row.values() for row in rows))


def similarity_to_pretrained(job: CkaJob, direction: PreparedDirection) -> Iterator[dict[str, Any]]:
    """One row per layer of the job's models, and of `untuned`, from which fine-tuning started.

    The original model knows one language, so its encoder and its decoder both read that side of the sampled
    dev sentences. Any other model reads the source, and the reference in its decoder.
    """
    joint, device = direction.joint, set_up(job.device, "fp32", job.threads).device
    sides = {code: direction.encoded("valid", code) for code in (direction.source, direction.target)}
    rows = sample_rows(len(sides[joint.language]), job.sentences, job.sample_seed)
    sides = {code: [side[row] for row in rows] for code, side in sides.items()}
    own = sides[joint.language]
    torch.manual_seed(job.seed)
    untuned = PretrainedBart(job.pretrained).model(joint.rows, joint.new).to(device)
    before = pooled_states(untuned, own, own, device)  # no new subword occurs in its own language
    for name in (*job.models, "untuned"):
        model = direction.trained(job.models[name], device) if name in job.models else untuned
        after = pooled_states(model, sides[direction.source], sides[direction.target], device)
        for (part, layer), states in after.items():
            keys = {"model": name, "part": part, "layer": layer, "sentences": len(rows)}
            yield keys | compare(before[part, layer], states, job.alpha, job.sample_seed)
