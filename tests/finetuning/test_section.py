"""The report's section for the paper's full design, from tables with planted values."""

from itertools import product
from types import SimpleNamespace

import pandas as pd
import pytest

from mtdifficulty import WORKFLOW
from mtdifficulty.analysis.comparisons.finetuning import gain_and_similarity
from mtdifficulty.config import load_study, read_config
from mtdifficulty.report.blocks import Example, Gap, Plot, Table, unfolded
from mtdifficulty.report.findings.finetuning import findings
from mtdifficulty.report.plots.finetuning import PARTS
from mtdifficulty.report.sections import finetuning

SYNTACTIC = {"jako": 0.7, "enja": 0.3, "enfr": 0.6}
GROUPS = {"gain_most": 40, "lose_most": 12, "longest": 60, "shortest": 8}


class Tables(SimpleNamespace):
    def __getitem__(self, name):
        return self.tables[name]


def planted_rows(system, source, target):
    """The gain is ten times the similarity, less 3. CKA is a tenth of layer and seed; the baseline's is 0."""
    similarity = SYNTACTIC["".join(sorted([source, target]))]
    gain = 10 * similarity - 3
    for (split, beam), metric in product(
        [("first_epoch", None), ("valid", 5), ("test", 5)], ["bleu", "chrf"]
    ):
        row = {
            "split": split,
            "beam": beam,
            "metric": metric,
            "syntactic": similarity,
            "seeds": 3,
            "signature": target,
        }
        row |= {
            "baseline": 30,
            "baseline_deviation": 0.25,
            "finetuned": 30 + gain,
            "finetuned_deviation": 0.5,
        }
        yield (
            "finetuning_scores",
            row | {"gain": gain, "low": gain - 1, "high": gain + 1, "over": "sentences and seeds"},
        )
    for group, length in GROUPS.items():
        row = {
            "group": group,
            "sentences": 300,
            "length": length,
            "better": 300,
            "worse": 299 + (source != "fr"),
        }
        yield "finetuning_lengths", row | {"baseline": 50 - length / 2, "finetuned": 50}
    texts = {"sentence": "a", "reference": "b", "baseline_output": None, "finetuned_output": "b"}
    yield "finetuning_examples", texts | {"row": 0, "length": 1, "baseline_bleu": 0, "finetuned_bleu": 100}
    intact = 0.5 if system == "jabart" else 1
    yield (
        "finetuning_data",
        {"train_rows": 9, "pretrained": 9, "shared": 1, "new": 2, "intact": intact, "other_intact": 1},
    )
    for seed, (model, name) in product(
        [1, 2, 3], [("finetuned", system), ("baseline", f"{system}-baseline")]
    ):
        for epoch in range(1, 20 + seed):
            bleu = 30 + seed / 3 - (5 if name == system else 25) / epoch
            yield "epochs", {"system": name, "seed": seed, "epoch": epoch, "valid_bleu": bleu}
        for part, layer in product(PARTS, range(7)):
            value = (layer + seed) / 10 * (name == system)
            row = {"seed": seed, "model": model, "part": part, "layer": layer, "sentences": 100, "note": None}
            if name == system:
                untuned = dict.fromkeys(["cka", "floor", "low", "high", "debiased_floor"], 0)
                yield "finetuning_cka", row | untuned | {"model": "untuned", "debiased": 0.25}
            yield (
                "finetuning_cka",
                row | {"cka": 0.9, "floor": 0.4, "debiased": value, "low": 0, "high": 1, "debiased_floor": 0},
            )


@pytest.fixture(scope="module")
def results():
    study, rows = load_study(read_config(WORKFLOW / "configs/finetune.yaml")), {}
    for name, system in study.systems.items():
        for source, target in system.directions:
            for table, row in planted_rows(name, source, target):
                rows.setdefault(table, []).append({"system": name, "source": source, "target": target} | row)
    tables = {name: pd.DataFrame(found) for name, found in rows.items()}
    tables["finetuning_scores"] = tables["finetuning_scores"].astype({"beam": "Int64"})
    tables["finetuning_similarity"] = gain_and_similarity(tables["finetuning_scores"])
    return Tables(study=study, tables=tables, confidence="95%")


def blocks(results, kind):
    return [block for block in unfolded(finetuning.section(results).blocks) if isinstance(block, kind)]


def test_the_findings(results):
    said = " ".join(sentence for answer in findings(results).values() for sentence in answer)
    assert "+4.0 for jabart ko→ja" in said and "in 4 of 8 comparisons" in said
    assert "8 comparisons of 3 language pairs" in said and "r = 1.00" in said
    assert "0.55 for enbart fr→en (before fine-tuning 0.25, baseline 0.00)" in said


def test_the_tables(results):
    texts = {
        table.name: [[cell.text for cell in row] for row in table.cells] for table in blocks(results, Table)
    }
    assert ["enbart fr→en", "test", "30.00 ± 0.25", "33.00 ± 0.50", "+3.00", "0.60"] in texts[
        "finetuning_bleu"
    ]
    assert ["jabart ja→ko", "difference", "+52.0", "−26.00", "+0.00"] in texts["finetuning_by_length"]
    assert ["en→ja", "Decoder", "L3", "0.90", "0.40", "0.50", "0.00", "0.25", "0.00"] in texts["cka_enbart"]
    assert len(blocks(results, Example)) == 8


def test_what_weakens_a_figure_is_said(results):
    gaps = {gap.text.partition(":")[0]: gap.text for gap in blocks(results, Gap)}
    assert list(gaps) == ["jabart ko→ja", "jabart en→ja", "enbart fr→en"]
    assert (
        "only 50% of the dev references" in gaps["jabart ko→ja"] and "only 299 lose" in gaps["enbart fr→en"]
    )


def test_each_seed_of_each_model_has_its_curve(results):
    (plot,) = (plot for plot in blocks(results, Plot) if plot.name == "finetuning_epochs")
    panels = plot.draw().axes
    assert len(panels) == 8
    starts = sorted(line.get_ydata()[0] for line in panels[0].lines)
    assert starts == pytest.approx([start + seed / 3 for start in (5, 25) for seed in (1, 2, 3)])
