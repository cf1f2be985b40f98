"""How much fine-tuning changed each layer."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from mtdifficulty.report.blocks import Block, Folded, Gap, Plot, Row, Table
from mtdifficulty.report.cells import figure, with_interval
from mtdifficulty.report.comparisons import OTHER_MODELS, cka_over_seeds, labelled
from mtdifficulty.report.plots.finetuning import PARTS, cka_maps, layer_name
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import file_name, kim, listed


def cka_blocks(results: Results) -> Iterator[Block]:
    yield (
        "Linear CKA compares how two models arrange the same dev sentences: 1 is alike. The original model "
        "reads the pre-training language's side in encoder and decoder, and the trained model its real "
        "source and reference. The plain estimate is the paper's. With few sentences and many dimensions it "
        "is high even for unrelated states, as its floor under shuffled pairing shows; the debiased one is "
        "then near 0."
    )
    noted = labelled(results, results["finetuning_cka"]).dropna(subset="note")
    for note, own in noted.groupby("note"):
        yield Gap(f"Some values of {listed(own['comparison'].unique())} are missing: {note}.")
    maps = {
        "cka": "Fine-tuned,\nplain",
        "floor": "Shuffled,\nplain",
        "debiased": "Fine-tuned,\ndebiased",
        "untuned": "Before fine-tuning,\ndebiased",
        "baseline": "Baseline,\ndebiased",
    }
    for system, own in cka_over_seeds(results).groupby("system", sort=False):
        name = f"cka_{file_name(str(system))}"
        sentences = f"{own['sentences'].max():.0f} dev sentences"
        about = f"CKA with the original {system}, on {sentences}, averaged over seeds."
        tables = {title: own.assign(value=own[column]) for column, title in maps.items()}
        draw = partial(cka_maps, tables, list(own["direction"].unique()))
        yield Plot(name, f"{about} The first row is the paper's measure.", draw, kim("Figures 4 and 5"))
        caption = (
            f"{about} Below the debiased estimate is its {results.confidence} jackknife interval over "
            "sentences. A floor is the mean under shuffled pairing."
        )
        header = ["Direction", "Part", "Layer", "Plain", "Plain floor", "Debiased", "Debiased floor"]
        header += ["Before fine-tuning", "Baseline"]
        yield Folded(f"CKA of {system}, with intervals", [Table(name, caption, header, _cells(own))])


def _cells(rows: pd.DataFrame) -> list[Row]:
    return [
        [
            *(row["direction"], PARTS[row["part"]], layer_name(row["layer"])),
            *(figure(row[column]) for column in ("cka", "floor")),
            with_interval(row["debiased"], row["low"], row["high"], 2),
            *(figure(row[column]) for column in ("debiased_floor", *OTHER_MODELS)),
        ]
        for row in rows.to_dict("records")
    ]
