"""Tags a file of one sentence per line with Trankit, as CoNLL-U. It runs in envs/trankit.yaml.

A model is named by its marker, CACHE/<Trankit's name of the language>.ready. `fetch` downloads the model
and writes the marker; `tag` then needs no network.
"""

import argparse
import os
import pickle
import sys
import types
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

EMBEDDING = "xlm-roberta-base"
TENSORS_AND_CONTAINERS = {
    "collections": ["OrderedDict", "Counter"],
    "torch": ["Size", "FloatStorage", "HalfStorage", "DoubleStorage", "LongStorage", "IntStorage"],
    "torch._utils": ["_rebuild_tensor_v2", "_rebuild_parameter"],
}


class TensorUnpickler(pickle.Unpickler):
    """Trankit's models are pickles, fetched over plain HTTP, and its torch has no sound `weights_only`."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in TENSORS_AND_CONTAINERS.get(module, []):
            sys.exit(f"A file of Trankit's model holds {module}.{name}, which is more than tensors.")
        return super().find_class(module, name)


def read_only_tensors() -> None:
    import torch

    restricted = types.SimpleNamespace(
        __name__="restricted",
        Unpickler=TensorUnpickler,
        load=lambda stream, **options: TensorUnpickler(stream, **options).load(),
    )
    torch.load = partial(torch.load, pickle_module=restricted)


def load(marker: Path) -> Any:
    read_only_tensors()
    from trankit import Pipeline

    return Pipeline(marker.stem, cache_dir=str(marker.parent), gpu=False, embedding=EMBEDDING)


def conllu_lines(tokens: list[dict[str, Any]]) -> Iterator[str]:
    for token in tokens:
        if "expanded" in token:  # a multiword token, such as French "du"
            first, last = token["id"]
            yield "\t".join([f"{first}-{last}", token["text"], *"_" * 8])
            yield from conllu_lines(token["expanded"])
        else:
            columns = ("id", "text", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
            yield "\t".join(str(token.get(column, "_")) for column in columns)


def fetch(output: Path) -> None:
    load(output)
    output.touch()


def tag(marker: Path, text: Path, output: Path) -> None:
    marker = marker.resolve()  # a study has a link to it
    # Trankit would download a missing model, and compute nodes often have no network.
    if not (marker.parent / EMBEDDING / marker.stem / f"{marker.stem}.downloaded").exists():
        sys.exit(
            f"Trankit's model is not in {marker.parent}. Delete {marker} and run the target `downloads`."
        )
    os.environ["HF_HUB_OFFLINE"] = "1"
    pipeline = load(marker)
    lines = []
    for line in text.read_text(encoding="utf-8").split("\n"):
        if sentence := " ".join(line.split()):
            lines += [
                f"# text = {sentence}",
                *conllu_lines(pipeline.posdep(sentence, is_sent=True)["tokens"]),
                "",
            ]
    temporary = output.with_name(f".partial-{output.name}")
    temporary.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    if not Path(os.environ.get("MTDIFFICULTY_RUN", ".")).exists():
        sys.exit("A later run of this study has begun, so this job is left to it.")
    temporary.replace(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for function, names in ((fetch, ["output"]), (tag, ["marker", "text", "output"])):
        command = commands.add_parser(function.__name__)
        command.set_defaults(function=function)
        for name in names:
            command.add_argument(f"--{name}", type=Path, required=True)
    arguments = vars(parser.parse_args())
    arguments.pop("function")(**arguments)


if __name__ == "__main__":
    main()
