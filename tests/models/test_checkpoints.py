import pickle
from pathlib import Path

import pytest
import torch

from mtdifficulty import UserError
from mtdifficulty.config.systems import Model
from mtdifficulty.models.engine.checkpoints import ResumeStore, load_model, save_model
from mtdifficulty.models.engine.transformer import Transformer

CPU = torch.device("cpu")
SETTINGS = Model(
    encoder_layers=1,
    decoder_layers=1,
    width=4,
    feed_forward=4,
    heads=2,
    norm="pre",
    tie_output=True,
    dropout=0,
)


def edit(path, old, new):
    """Within the file's header, where our own JSON is a string."""
    old, new = (text.replace('"', '\\"').encode() for text in (old, new))
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.fixture
def weights(tmp_path):
    save_model(tmp_path / "model.safetensors", Transformer(SETTINGS, 8, 8))
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"heads": 2', '"heads": 1', "is damaged"),
        ('"vocabularies"', '"vocabularief"', "is damaged"),
        ('"format_version": 1', '"format_version": 2', "has the format 2, .* up to 1. Upgrade"),
    ],
)
def test_one_changed_byte_of_the_header_is_noticed(weights, old, new, cause):
    edit(weights, old, new)
    with pytest.raises(UserError, match=cause):
        load_model(weights, (8, 8), CPU)


@pytest.mark.parametrize("size", [0, 7, 100, -1])
def test_weights_that_are_cut_short_are_named(weights, size):
    weights.write_bytes(weights.read_bytes()[:size])
    with pytest.raises(UserError, match=r"model\.safetensors is damaged"):
        load_model(weights, (8, 8), CPU)


def test_a_pickle_in_place_of_the_weights_is_not_unpickled(weights):
    mark = weights.with_name("unpickled")

    class Marking:
        def __reduce__(self):
            return Path.touch, (mark,)

    weights.write_bytes(pickle.dumps(Marking()))
    with pytest.raises(UserError, match="is damaged"):
        load_model(weights, (8, 8), CPU)
    assert not mark.exists()


@pytest.mark.parametrize(("old", "new"), [('"epochs": 3', '"epochs": 7'), ('"identity"', '"identitx"')])
def test_damaged_state_is_not_resumed(tmp_path, caplog, old, new):
    store = ResumeStore(tmp_path, {"seed": 1})
    store.save({"model": {"weight": torch.ones(2)}}, {"epochs": 3})
    assert store.load()[1] == {"epochs": 3}
    edit(tmp_path / "state.safetensors", old, new)
    assert store.load() is None and "cannot be read. Training starts afresh" in caplog.text
