"""Scores translations with COMET (Rei et al., 2020). It runs in envs/comet.yaml.

`fetch` makes a folder with the model, and with its encoder's tokenizer, which COMET would otherwise
download on the compute node. `score` then needs no network.
"""

import argparse
import hashlib
import json
import os
import shutil
import sys
import uuid
from functools import cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

FILES = ["hparams.yaml", "checkpoints/model.ckpt"]
BATCH_SIZE = 32


def beside(path: Path) -> Path:
    return path.with_name(f".partial-{uuid.uuid4().hex[:8]}-{path.name}")


def fetch(model: str, output: Path) -> None:
    import yaml
    from huggingface_hub import snapshot_download
    from transformers import AutoConfig, AutoTokenizer

    temporary = beside(output)
    (temporary / "checkpoints").mkdir(parents=True)
    try:
        if Path(model).is_dir():
            for name in FILES:
                shutil.copyfile(Path(model, name), temporary / name)
        else:
            snapshot_download(model, local_dir=temporary, allow_patterns=FILES)
        encoder = yaml.safe_load((temporary / FILES[0]).read_text(encoding="utf-8"))["pretrained_model"]
        for part in (AutoConfig, AutoTokenizer):
            part.from_pretrained(encoder, trust_remote_code=False).save_pretrained(temporary / "encoder")
        with (temporary / FILES[1]).open("rb") as stream:
            checksum = hashlib.file_digest(stream, "sha256").hexdigest()
        (temporary / "signature.txt").write_text(f"model:{model}|sha256:{checksum[:16]}", encoding="utf-8")
        temporary.replace(output)
    except (OSError, ValueError) as error:
        sys.exit(
            f"Cannot fetch the COMET model '{model}': {error}\nA folder with {' and '.join(FILES)} works too."
        )
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


@cache
def load(folder: Path) -> Any:
    # The checkpoint is a pickle. Read as tensors and plain values alone, no code in it can run.
    os.environ.update(HF_HUB_OFFLINE="1", TORCH_FORCE_WEIGHTS_ONLY_LOAD="1")
    os.environ.pop("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", None)
    import yaml
    from comet.models import str2model

    settings = yaml.safe_load((folder / FILES[0]).read_text(encoding="utf-8"))
    # As comet.load_from_checkpoint does, which cannot be told where the encoder is.
    patch = (
        {"layer_transformation": "softmax"}
        if settings.get("layer_transformation") == "sparsemax_patch"
        else {}
    )
    return str2model[settings["class_identifier"]].load_from_checkpoint(
        folder / FILES[1],
        map_location="cpu",
        strict=False,
        load_pretrained_weights=False,
        pretrained_model=str(folder / "encoder"),
        **patch,
    )


def predict(folder: Path, samples: list[dict[str, str]], device: str, threads: int) -> list[float]:
    model = load(folder)
    import torch

    torch.set_num_threads(threads)
    gpus = int(device == "cuda" or (device == "auto" and torch.cuda.is_available()))
    return model.predict(samples, batch_size=BATCH_SIZE, gpus=gpus, num_workers=0, progress_bar=False).scores


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = beside(path)
    temporary.write_text(json.dumps(value, allow_nan=False, indent=0), encoding="utf-8")
    if not Path(os.environ.get("MTDIFFICULTY_RUN", ".")).exists():
        sys.exit("A later run of this study has begun, so this job is left to it.")
    temporary.replace(path)


def score(
    model: Path,
    directions: str,
    translations: Path,
    corpus: Path,
    resume: Path,
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Each direction is kept under a hash of its text and the model, so a rerun scores only what is new."""
    signature = f"{(model / 'signature.txt').read_text(encoding='utf-8')}|comet:{version('unbabel-comet')}"
    scores = {}
    words = ([side.split(",") for side in word.split(":")] for word in directions.split())
    for source, target in (pair for sides in words for pair in product(*sides)):
        files = [
            corpus / f"test.{source}",
            translations / target / f"{source}.txt",
            corpus / f"test.{target}",
        ]
        if not files[1].exists():  # a language into itself, or a direction that an imported system lacks
            continue
        rows = zip(*map(read_lines, files), strict=True)
        samples = [{"src": src, "mt": mt, "ref": ref} for src, mt, ref in rows]
        kept = resume / f"{hashlib.sha256(json.dumps([signature, samples]).encode()).hexdigest()}.json"
        try:
            found = json.loads(kept.read_bytes())
        except (FileNotFoundError, ValueError):  # the latter where it is cut short
            write_json(kept, found := predict(model, samples, device, threads))
        scores[f"{source}:{target}"] = found
    write_json(output, {"signature": signature, "scores": scores})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for function in (fetch, score):
        command = commands.add_parser(function.__name__)
        command.set_defaults(function=function)
        for name, kind in function.__annotations__.items():
            if name != "return":
                command.add_argument(f"--{name}", type=kind, required=True)
    arguments = vars(parser.parse_args())
    arguments.pop("function")(**arguments)


if __name__ == "__main__":
    main()
