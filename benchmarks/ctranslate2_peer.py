"""One of our models, searched by CTranslate2 in float32."""

import math
import tempfile
import time

import ctranslate2
import torch
from ctranslate2.specs import TransformerSpec

from mtdifficulty.models.engine.batches import Sentences, group_by_size
from mtdifficulty.models.engine.beam_search import LengthLimit
from mtdifficulty.models.engine.transformer import Transformer, sinusoids
from mtdifficulty.models.subwords import BOS, EOS, PAD, UNK


def timed_search(
    model: Transformer, sources: Sentences, beam: int, limit: LengthLimit, budget: int, threads: int
) -> tuple[list[list[int]], float]:
    """It has one length limit a batch, which is that of the longest source."""
    with tempfile.TemporaryDirectory() as folder:
        _specification(model).save(folder)
        translator = ctranslate2.Translator(folder, compute_type="float32", intra_threads=threads)
    sizes, outputs = list(map(len, sources)), {}
    started = time.perf_counter()
    for rows in group_by_size(sorted(range(len(sizes)), key=sizes.__getitem__), sizes, budget // beam):
        results = translator.translate_batch(
            [list(map(str, sources[row])) for row in rows],
            beam_size=beam,
            max_decoding_length=limit.ratio * sizes[rows[-1]] + limit.extra,
            suppress_sequences=[[str(BOS)], [str(PAD)]],
        )
        outputs |= {row: list(map(int, one.hypotheses[0])) for row, one in zip(rows, results, strict=True)}
    return [outputs[row] for row in range(len(sources))], time.perf_counter() - started


def _specification(model: Transformer) -> TransformerSpec:
    settings = model.settings
    layers, pre_norm = (settings.encoder_layers, settings.decoder_layers), settings.norm == "pre"
    spec = TransformerSpec.from_config(layers, settings.heads, pre_norm=pre_norm)

    def linear(part, module) -> None:
        part.weight, part.bias = module.weight.detach(), module.bias.detach()

    def norm(part, module) -> None:
        part.gamma, part.beta = module.weight.detach(), module.bias.detach()

    spec.encoder.embeddings[0].weight = model.encoder.embeddings.detach()
    spec.decoder.embeddings.weight = model.decoder.embeddings.detach()
    spec.decoder.projection.weight = (
        model.decoder.embeddings if settings.tie_output else model.output
    ).detach()
    for side, stack in (spec.encoder, model.encoder), (spec.decoder, model.decoder):
        side.scale_embeddings = math.sqrt(settings.width)
        side.position_encodings.encodings = sinusoids(2048, settings.width, torch.device("cpu"))
        if pre_norm:
            norm(side.layer_norm, stack.norm)
        for theirs, ours in zip(side.layer, stack.layers, strict=True):
            linear(theirs.self_attention.linear[0], ours.self_projections)
            linear(theirs.self_attention.linear[1], ours.self_attention.output)
            norm(theirs.self_attention.layer_norm, ours.self_norm)
            linear(theirs.ffn.linear_0, ours.feed_forward[0])
            linear(theirs.ffn.linear_1, ours.feed_forward[2])
            norm(theirs.ffn.layer_norm, ours.feed_forward_norm)
            if stack is model.decoder:
                modules = ours.source_query, ours.source_projections, ours.source_attention.output
                for part, module in zip(theirs.attention.linear, modules, strict=True):
                    linear(part, module)
                norm(theirs.attention.layer_norm, ours.source_norm)
    spec.register_source_vocabulary(list(map(str, range(model.vocabularies[0]))))
    spec.register_target_vocabulary(list(map(str, range(model.vocabularies[1]))))
    config = spec.config
    config.bos_token, config.eos_token, config.unk_token = str(BOS), str(EOS), str(UNK)
    config.decoder_start_token = str(EOS)
    spec.validate()
    spec.optimize()
    return spec
