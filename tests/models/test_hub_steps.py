"""The steps as the rules call them."""

import datetime
import json
import re
import shutil

import pandas as pd
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import tiny_hub_models as tiny
from mtdifficulty import UserError
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.downloads import download_model, model_files
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.models.hub import ctranslate2_search
from mtdifficulty.models.hub.outputs import lay_out, write_decoded
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.search import Batcher
from mtdifficulty.models.hub.sweep import Sweep
from toy_corpus import sentences

SENTENCES = sentences("da", 4)


@pytest.fixture(scope="module")
def saved_nllb(tmp_path_factory):
    return tiny.save(tiny.nllb, tmp_path_factory.mktemp("nllb"))


@pytest.fixture
def model(saved_nllb, tmp_path):
    return shutil.copytree(saved_nllb, tmp_path / "model")


@pytest.fixture
def translate(cli, tmp_path):
    def run(model, targets="sv", beams=(1,), lines=SENTENCES, converted="-", source="da", **settings):
        write_lines(tmp_path / "text", lines)
        system = HubSystem(**{"kind": "hub", "model": "tiny", "max_length": 6} | settings)
        return cli(
            *["step", "translate-hub", tmp_path / "text", "--source", source, "--device", "cpu"],
            *["--model", model, converted, targets, "--resume", tmp_path / "store"],
            *["--settings", system.model_dump_json()],
            *[word for beam in beams for word in ("--beam", beam, tmp_path / f"beam{beam}.json")],
        )

    return run


@pytest.fixture
def searches(monkeypatch):
    """The beam sizes of each direction that is really decoded. The fourth is killed."""
    beams, real = [], Batcher.translate

    def counted(self, task, beam):
        beams.append(beam)
        if len(beams) == 4:
            raise KeyboardInterrupt
        return real(self, task, beam)

    monkeypatch.setattr(Batcher, "translate", counted)
    return beams


def test_finished_directions_survive_a_killed_job(translate, model, searches):
    assert translate(model, "sv fi", (1,)).exit_code == 0
    assert translate(model, "sv fi", (1, 2, 3)).exit_code == 1
    assert translate(model, "sv fi", (1, 2, 3)).exit_code == 0
    assert searches == [[1], [1], [2, 3], [2, 3], [2, 3]]


@pytest.mark.parametrize(
    ("change", "decodes"),
    [
        ({"batch_tokens": 5}, 0),
        ({"targets": "fi sv"}, 1),
        ({"beams": (3, 1)}, 1),
        ({"lines": SENTENCES[::-1]}, 1),
        ({"codes": {"da": "eng_Latn"}}, 1),
        ({"prompt": "ba {text}"}, 1),
        ({"max_length": 5}, 1),
        ({"precision": "bf16"}, 1),
    ],
)
def test_only_what_is_new_is_decoded(translate, model, searches, change, decodes):
    translate(model)
    assert translate(model, **change).exit_code == 0
    assert len(searches) == 1 + decodes


def test_other_weights_are_decoded_anew_and_outdate_a_conversion(cli, translate, model, searches, tmp_path):
    cli("step", "convert-hub-model", model, "--output", tmp_path / "converted")
    assert translate(model, converted=tmp_path / "converted", precision="int8").exit_code == 0
    translate(model, converted=tmp_path / "converted")
    translate(model)  # the other back end repeats nothing
    weights = load_file(model / "model.safetensors")
    save_file({name: 2 * values for name, values in weights.items()}, model / "model.safetensors")
    translate(model)
    assert len(searches) == 3
    assert "has changed since it was converted" in translate(model, converted=tmp_path / "converted").stderr


def test_an_unknown_language_is_refused_before_any_decoding(translate, model, searches):
    assert "no language code for 'kl'" in translate(model, "sv kl").stderr
    assert searches == []


def test_transformers_serves_where_ctranslate2_cannot(cli, translate, tmp_path):
    model, converted = tiny.save(tiny.olmo, tmp_path / "olmo"), tmp_path / "converted"
    cli("step", "convert-hub-model", model, "--output", converted)
    assert translate(model, converted=converted).exit_code == 0
    assert len(json.loads((tmp_path / "beam1.json").read_text())["sv"]) == len(SENTENCES)
    assert "OlmoConfig" in translate(model, converted=converted, backend="ctranslate2").stderr


def test_a_gpu_without_ctranslate2s_library_is_noticed_before_decoding(cli, model, tmp_path, monkeypatch):
    monkeypatch.setattr(ctranslate2_search, "_CUBLAS", "libabsent.so")
    cli("step", "convert-hub-model", model, "--output", tmp_path / "converted")

    def sweep(device, **settings):
        pretrained = Pretrained(model, HubSystem(kind="hub", model="tiny", **settings))
        return Sweep(pretrained, tmp_path / "converted", tmp_path / "store", 0, device, 1)

    assert (sweep("cpu")._backend, sweep("cuda")._backend) == ("ctranslate2", "transformers")
    with pytest.raises(UserError, match="nvidia-cublas-cu12"):
        sweep("cuda", precision="int8")


def test_pytorch_weights_load_only_where_they_are_all_tensors_and_all_there(
    translate, model, tmp_path, monkeypatch
):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")  # as users of fairseq often have it
    translate(model)
    expected = (tmp_path / "beam1.json").read_text()
    weights = load_file(model / "model.safetensors")
    (model / "model.safetensors").unlink()
    torch.save(weights, model / "pytorch_model.bin")
    assert translate(model).exit_code == 0 and (tmp_path / "beam1.json").read_text() == expected
    torch.save(weights | {"day": datetime.date(2020, 1, 1)}, model / "pytorch_model.bin")
    assert "more than tensors" in translate(model).stderr
    del weights["model.encoder.layer_norm.weight"]
    torch.save(weights, model / "pytorch_model.bin")
    assert "lacks 1 of the model's weights" in translate(model).stderr


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_weights_that_are_cut_short_are_named(translate, model, name, share):
    torch.save(load_file(model / "model.safetensors"), model / "pytorch_model.bin")
    content = (model / name).read_bytes()
    (model / "model.safetensors").unlink()
    (model / name).write_bytes(content[: int(share * len(content))])
    assert f"Cannot load the model in {model}" in translate(model).stderr


@pytest.mark.parametrize("kind", ["t5", "mbart", "gemma2", "m2m_100", "marian"])
def test_a_model_without_its_tokenizer_is_refused(translate, tmp_path, kind):
    transformers.AutoConfig.for_model(kind).save_pretrained(tmp_path / "checkpoint")
    assert re.search(
        "lacks the tokenizer's files|Cannot load the tokenizer", translate(tmp_path / "checkpoint").stderr
    )


@pytest.mark.parametrize(
    ("text", "cause"), [("{}", "decoder_start_token_id"), ("{", "Cannot load the model")]
)
def test_faulty_generation_settings_are_named(translate, model, text, cause):
    (model / "generation_config.json").write_text(text)
    assert cause in translate(model).stderr


def test_a_models_own_code_runs_only_when_asked(translate, tmp_path, monkeypatch):
    monkeypatch.setattr(transformers.dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "modules"))
    model, mark = tiny.save(tiny.llama, tmp_path / "own"), tmp_path / "ran"
    (model / "own.py").write_text(
        f"from transformers import LlamaConfig, LlamaForCausalLM\nopen({str(mark)!r}, 'w').close()\n"
        "class OwnConfig(LlamaConfig):\n    model_type = 'own'\n"
        "class Own(LlamaForCausalLM):\n    config_class = OwnConfig\n"
    )
    classes = {"AutoConfig": "own.OwnConfig", "AutoModelForCausalLM": "own.Own"}
    config = json.loads((model / "config.json").read_text()) | {"model_type": "own", "auto_map": classes}
    (model / "config.json").write_text(json.dumps(config))
    assert "set trust_remote_code: true" in translate(model).stderr and not mark.exists()
    assert translate(model, trust_remote_code=True).exit_code == 0 and mark.exists()


def test_an_output_of_several_lines_stays_one_row(tmp_path):
    texts = ["\nOne.\n\nTwo.\r\n", "", "a\u2028b\x85c", " plain "]
    write_decoded(tmp_path / "da.json", {"sv": [(text, -1.5, not text) for text in texts]})
    lay_out({"da": tmp_path / "da.json"}, ["sv", "fi"], tmp_path / "run")
    assert read_lines(tmp_path / "run/sv/da.txt") == ["One. Two.", "", "a b c", "plain"]
    details = pd.read_csv(tmp_path / "run/sv/da.csv").to_dict("list")
    assert details == {"log_probability": [-1.5] * 4, "cut_off": [0, 1, 0, 0], "several_lines": [1, 0, 1, 0]}


def test_a_download_takes_one_set_of_weights_and_code_only_when_asked():
    rest = ["config.json", "source.spm", "chat_template.jinja"]
    offered = ["pytorch_model-1.bin", *rest, "own.py", "training_args.bin", "onnx/config.json", "tf_model.h5"]
    assert model_files(offered, False) == ["pytorch_model-1.bin", *rest]
    assert model_files([*offered, "model.safetensors"], True) == ["model.safetensors", *rest, "own.py"]
    assert model_files(rest, False) == []


@pytest.mark.external
def test_a_real_chat_model_gives_the_same_in_both_back_ends(cli, translate, tmp_path):
    model, commit = tmp_path / "smol", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
    download_model(f"HuggingFaceTB/SmolLM2-135M-Instruct@{commit}", model)
    assert read_lines(model / "commit.txt") == [commit]
    cli("step", "convert-hub-model", model, "--output", tmp_path / "converted")
    lines, found = ["Bonjour, mon ami.", "Le chat est noir et le chien est blanc."], []
    for converted, backend in (("-", "transformers"), (tmp_path / "converted", "ctranslate2")):
        translate(model, "en", (3,), lines, converted, "fr", max_length=24, backend=backend)
        found.append(json.loads((tmp_path / "beam3.json").read_text())["en"])
    print(found)
    plain, fast = (list(zip(*outputs, strict=True)) for outputs in found)
    assert fast[0] == plain[0] and fast[1] == pytest.approx(plain[1], abs=0.01)
    assert "friend" in fast[0][0] and "black" in fast[0][1]
