"""A pretrained BART or mBART, from the folder that transformers saves."""

import json
import pickle
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from mtdifficulty import UserError
from mtdifficulty.files import read_text
from mtdifficulty.models.bart.model import Bart, BartLayout
from mtdifficulty.models.fairseq.weights import from_fairseq

_NORMS = {"bart": "post", "mbart": "pre"}
_TIED = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight")


def read_layout(folder: Path, dropout: float = 0) -> BartLayout:
    path = folder / "config.json"
    try:
        config = json.loads(read_text(path))
        if (kind := config.get("model_type")) not in _NORMS:
            raise UserError(
                f"{folder} holds a model of the type '{kind}'. Only bart and mbart can be fine-tuned; "
                "a model that already translates can be a system of the kind 'hub'."
            )
        for part in ("attention_heads", "ffn_dim"):
            if config[f"encoder_{part}"] != config[f"decoder_{part}"]:
                raise ValueError(f"encoder_{part} differs from decoder_{part}")
        return BartLayout(
            encoder_layers=config["encoder_layers"],
            decoder_layers=config["decoder_layers"],
            width=config["d_model"],
            feed_forward=config["encoder_ffn_dim"],
            heads=config["encoder_attention_heads"],
            norm=_NORMS[kind],  # type: ignore[arg-type]
            tie_output=True,
            dropout=dropout,
            positions=config["max_position_embeddings"],
            activation=config["activation_function"],
            scale_embeddings=config.get("scale_embedding", False),
            initial_deviation=config.get("init_std", 0.02),
        )
    except (KeyError, ValueError, AttributeError) as error:
        raise UserError(f"{path} does not describe a BART that can be fine-tuned: {error}") from error


def weight_files(folder: Path) -> list[Path]:
    if not (paths := sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))):
        raise UserError(f"{folder} has neither model.safetensors nor pytorch_model.bin.")
    return paths


def _read_tensors(path: Path) -> dict[str, Tensor]:
    """PyTorch's own format is read as tensors alone, so that no code in it can run."""
    try:
        return (
            load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        )
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise UserError(f"The weights in {path} are damaged, or hold more than tensors.") from error


class PretrainedBart:
    def __init__(self, folder: Path, dropout: float = 0) -> None:
        self.folder, self.layout = folder, read_layout(folder, dropout)
        stored = [item for path in weight_files(folder) for item in _read_tensors(path).items()]
        self._weights = {name.removeprefix("model."): tensor.float() for name, tensor in stored}
        tables = [self._weights[name] for name in _TIED if name in self._weights]
        if not tables or not all(torch.equal(tables[0], other) for other in tables[1:]):
            raise UserError(f"The model in {folder} lacks BART's one table of embeddings, or has several.")
        self.embeddings = tables[0]

    def model(self, rows: Sequence[int], new_subwords: int = 0) -> Bart:
        """Its vocabulary is these rows of the pretrained one, then new subwords.

        New embeddings are random, with the pretrained ones' mean and standard deviation in each dimension.
        """
        model = Bart(self.layout, len(rows) + new_subwords)
        known = self.embeddings[list(rows)]
        new = torch.randn(new_subwords, known.size(1)) * known.std(0) + known.mean(0)
        bias = self._weights.get("final_logits_bias", torch.zeros(1, len(self.embeddings)))[0, list(rows)]
        weights = {
            "decoder.embeddings": torch.cat([known, new]),
            "output_bias": torch.cat([bias, bias.mean().expand(new_subwords)]),
        }
        try:
            weights |= self._inputs("encoder") | self._inputs("decoder")
            # transformers keeps fairseq's names for the layers and the final norms.
            layers = {k: v for k, v in self._weights.items() if ".layers." in k or ".layer_norm." in k}
            model.load_state_dict(weights | from_fairseq(layers, model.state_dict().keys() - weights.keys()))
        except (KeyError, ValueError, RuntimeError) as error:
            raise UserError(
                f"The weights in {self.folder} do not fit its config.json: {error!s:.300}"
            ) from error
        return model.eval()

    def _inputs(self, stack: str) -> dict[str, Tensor]:
        names = {
            "positions": "embed_positions.weight",
            "norm.weight": "layernorm_embedding.weight",
            "norm.bias": "layernorm_embedding.bias",
        }
        return {f"{stack}_input.{ours}": self._weights[f"{stack}.{theirs}"] for ours, theirs in names.items()}
