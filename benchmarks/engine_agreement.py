"""Do the built-in engine and fairseq reach the same chrF? Trains one direction with each, over three seeds.

    python benchmarks/engine_agreement.py CORPUS_FOLDER fi da [snakemake options]

It runs the workflow in the current folder with `--sdm conda`, and fails where the engines' means lie further
apart than the seeds' spread, or their searches differ on more than 1 % of the sentences.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

import click
import torch
import yaml

from mtdifficulty.arguments import ModelInput
from mtdifficulty.files import read_lines, read_result, write_text
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.engine.run_files import translate_test_set
from mtdifficulty.models.hardware import Hardware

RESULTS = Path("results/engine-agreement")
ENGINES = ["builtin", "fairseq"]
SEEDS = [1, 2, 3]
BEAM = 5
STUDY = {
    "name": RESULTS.name,
    "systems": {engine: {"kind": "scratch", "engine": engine} for engine in ENGINES},
    "seeds": SEEDS,
    "subwords": {"vocabulary": 1000},
    "model": {
        "encoder_layers": 1,
        "decoder_layers": 1,
        "width": 128,
        "feed_forward": 256,
        "heads": 4,
        "norm": "pre",
        "tie_output": True,
        "dropout": 0.1,
    },
    "training": {
        "learning_rate": 0.004,
        "betas": [0.9, 0.98],
        "schedule": "linear",
        "warmup_updates": 100,
        "label_smoothing": 0.1,
        "batch_tokens": 1000,
        "max_epochs": 7,
    },
    "decoding": {"beams": [BEAM]},
    "scoring": {"metrics": ["chrf"]},
}


def same_searches(source: str, target: str, seed: int) -> list[bool]:
    """For each test sentence: does our search, in fp32 on fairseq's weights, give fairseq's output?"""
    weights = RESULTS / f"models/fairseq/seed{seed}/{source}-{target}/model.safetensors"
    given = ModelInput(
        source, RESULTS / f"corpus/test.{source}", RESULTS / f"subwords/{source}.model", weights
    )
    ours = RESULTS / f"builtin-search/seed{seed}"
    theirs = RESULTS / f"translations/fairseq/seed{seed}/beam{BEAM}/{target}"
    cpu = Hardware(torch.device("cpu"), bf16=False)
    translate_test_set(
        [given], RESULTS / f"subwords/{target}.model", partial(translate, beam=BEAM, hardware=cpu), cpu, ours
    )
    lines = (read_lines(folder / f"{source}.txt") for folder in (ours, theirs))
    return [first == second for first, second in zip(*lines, strict=True)]


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("corpus", type=click.Path(exists=True, file_okay=False))
@click.argument("source")
@click.argument("target")
@click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)
def main(corpus: str, source: str, target: str, snakemake_options: tuple[str, ...]) -> None:
    rows = {"format": "lines", "source": corpus, "valid": 300, "test": 1000, "resplit": True}
    study = STUDY | {"languages": [source, target], "targets": [target], "corpus": rows}
    write_text(RESULTS / "study.yaml", yaml.safe_dump(study))
    workflow = [
        sys.executable,
        "-m",
        "mtdifficulty",
        "run",
        "scores",
        "--configfile",
        str(RESULTS / "study.yaml"),
    ]
    if status := subprocess.run([*workflow, "--sdm", "conda", *snakemake_options]).returncode:
        sys.exit(status)

    scores = read_result(RESULTS / "tables/scores.csv").query("metric == 'chrf'")
    chrf = scores[scores.system.isin(ENGINES)].pivot(index="system", columns="seed", values="value")
    means, spreads = chrf.mean(axis=1), chrf.max(axis=1) - chrf.min(axis=1)
    gap = abs(means["builtin"] - means["fairseq"])
    same = [one for seed in SEEDS for one in same_searches(source, target, seed)]
    click.echo(chrf.assign(mean=means, spread=spreads).round(2).to_string())
    click.echo(f"Copying the source: {scores[scores.system == 'copy'].value.item():.2f}")
    click.echo(
        f"The means differ by {gap:.2f}; an engine's seeds spread over {spreads.mean():.2f} on average."
    )
    click.echo(f"From the same weights, the searches agree on {sum(same)} of {len(same)} sentences.")
    if gap > spreads.mean() or sum(same) < 0.99 * len(same):
        sys.exit("The engines do not agree.")


if __name__ == "__main__":
    main()
