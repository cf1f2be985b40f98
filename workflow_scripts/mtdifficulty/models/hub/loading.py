"""Loading a model through transformers so that no code in its files runs, and no weight is left random."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers
from safetensors import SafetensorError
from torch import nn

from mtdifficulty import UserError
from mtdifficulty.models.engine.matmul import Linear


@contextmanager
def loading(folder: Path | str) -> Iterator[None]:
    """Keeps transformers quiet, and turns its complaints about a model's files into one message."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except pickle.UnpicklingError as error:
        raise UserError(f"The weights in {folder} hold more than tensors, or are damaged.") from error
    except (OSError, ValueError, EOFError, RuntimeError, SafetensorError) as error:
        if "trust_remote_code" in str(error):
            raise UserError(
                f"{folder} needs its own code to run. If it is a system that you trust, "
                "set trust_remote_code: true."
            ) from error
        raise UserError(f"Cannot load the model in {folder}: {error}") from error


def load_tokenizer(folder: Path | str, trusted: bool = False) -> Any:
    """Refuses a folder without tokenizer files, for which transformers would build an empty tokenizer."""
    with loading(folder):
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=trusted)
        except (OSError, ValueError):
            raise
        except Exception as error:  # the tokenizers library raises a bare Exception
            raise UserError(
                f"Cannot load the tokenizer in {folder}. Are all its files there? {error}"
            ) from error
    if tokenizer.get_vocab().keys() <= {*tokenizer.get_added_vocab(), *tokenizer.all_special_tokens, "▁"}:
        raise UserError(f"{folder} lacks the tokenizer's files. Save the tokenizer beside the model.")
    return tokenizer


def load_weights(model_class: Any, folder: Path | str, trusted: bool = False, **options: Any) -> Any:
    """For inference. PyTorch's .bin weights are read as tensors alone."""
    with loading(folder):
        model, report = model_class.from_pretrained(
            folder, weights_only=True, trust_remote_code=trusted, output_loading_info=True, **options
        )
    # transformers would initialise them at random. An encoder's pooler is only for classification.
    if missing := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise UserError(f"{folder} lacks {len(missing)} of the model's weights, such as {min(missing)}.")
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = Linear
    return model.eval()
