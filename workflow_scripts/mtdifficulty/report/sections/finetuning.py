"""Fine-tuned BARTs against their baselines (Kim and Komachi)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from mtdifficulty.config.finetuning import baseline_of
from mtdifficulty.report.blocks import Block, Cell, Example, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import figure, with_interval
from mtdifficulty.report.comparisons import at_beam, labelled
from mtdifficulty.report.findings.finetuning import relation_to_similarity
from mtdifficulty.report.plots import finetuning as plots
from mtdifficulty.report.results import Results
from mtdifficulty.report.sections.finetuning_cka import cka_blocks
from mtdifficulty.report.wording import count, kim, label, listed, number, percent

_SPLITS = {"valid": "dev", "test": "test", "first_epoch": "dev, epoch 1"}
_NAMES = {"baseline": "Baseline", "finetuned": "Fine-tuned"}
_INTACT = 0.99  # below this share of references that the vocabulary can write, the report warns


def section(results: Results) -> Section | None:
    if "finetuning_scores" not in results.tables:
        return None
    blocks: list[Block] = [
        "Each pretrained model is compared with a baseline that has its architecture, vocabulary, data and "
        "settings, but starts from random weights.",
        _gains(results, "bleu"),
        Folded("The same in chrF", [_gains(results, "chrf")]),
        *_data(results),
        _epochs(results),
        Heading("Gains and syntactic similarity"),
        *_similarity(results),
        Heading("Which sentences gain in the first epoch"),
        *_lengths(results),
        Folded("The sentences that gain and lose most", list(_examples(results))),
        Heading("How like the original each layer is"),
        *cka_blocks(results),
    ]
    return Section("Pre-training", blocks)


def _over_seeds(row: Any, model: str) -> Cell:
    cell, deviation = figure(row[model]), row[f"{model}_deviation"]
    if pd.isna(deviation):
        return cell
    return replace(cell, text=f"{cell.text} ± {number(deviation)}", values_below={"deviation": deviation})


def _gains(results: Results, metric: str) -> Table:
    scores = at_beam(results, "finetuning_scores", metric)
    rows: list[Row] = [
        [
            str(name),
            _SPLITS[split],
            *(_over_seeds(row, model) for model in _NAMES),
            with_interval(row["gain"], row["low"], row["high"], 2, signed=True),
            figure(row["syntactic"]),
        ]
        for name, own in scores.groupby("comparison", sort=False)
        for split in _SPLITS
        for row in own[own["split"] == split].to_dict("records")
    ]
    seeds = scores["seeds"].max()
    spread = f"the mean ± standard deviation of {seeds} seeds" if seeds > 1 else "with one seed"
    signatures = scores.groupby("signature")["target"].unique()
    signed = "; ".join(f"into {listed(targets)}, {signature}" for signature, targets in signatures.items())
    caption = (
        f"{label(metric)} at beam {scores['beam'].max()} (epoch 1: at the validation beam), {spread}. Below "
        f"each gain is its paired {results.confidence} interval over {scores['over'].iloc[0]}. "
        f"Signature: {signed}."
    )
    header = ["Direction", "Set", *_NAMES.values(), "Gain", "Syntactic similarity"]
    return Table(f"finetuning_{metric}", caption, header, rows, kim("Table 3") if metric == "bleu" else "")


def _data(results: Results) -> Iterator[Block]:
    rows: list[Row] = []
    for row in labelled(results, results["finetuning_data"]).to_dict("records"):
        system: Any = results.study.systems[row["system"]]
        corpus = system.corpora.get(system.other_language(row["source"], row["target"]), results.study.corpus)
        sizes = (figure(row[column], 0) for column in ("train_rows", "pretrained", "shared", "new"))
        rows.append([row["comparison"], system.pretrained, corpus.source, *sizes])
        if (intact := row["intact" if row["target"] == system.language else "other_intact"]) < _INTACT:
            yield Gap(
                f"{row['comparison']}: the vocabulary can write only {percent(intact)} of the dev references "
                "exactly, because it lacks or normalises some characters. That lowers both models' scores."
            )
    if "xmi" in results.study.scoring.metrics:
        yield Gap("Not measured for fine-tuned systems and their baselines: XMI.")
    caption = (
        "Training rows, the pretrained model's subwords, and how many of the other language's subwords share "
        "one of them or are new."
    )
    header = ["Direction", "Model", "Corpus", "Rows", "Pretrained", "Shared", "New"]
    yield Folded("Data and vocabularies", [Table("finetuning_data", caption, header, rows)])


def _epochs(results: Results) -> Plot:
    runs = labelled(results, results["finetuning_data"])[["system", "source", "target", "comparison"]]
    both = [
        runs.assign(model="finetuned"),
        runs.assign(model="baseline", system=runs["system"].map(baseline_of)),
    ]
    draw = partial(plots.bleu_by_epoch, pd.concat(both).merge(results["epochs"]))
    return Plot(
        "finetuning_epochs", "Dev BLEU after each epoch, one line per seed.", draw, kim("Figures 1 and 2")
    )


def _similarity(results: Results) -> Iterator[Block]:
    yield relation_to_similarity(results)
    scores = at_beam(results, "finetuning_scores", "bleu")
    if len(missing := scores[scores["syntactic"].isna()]):
        yield Gap(
            f"There is no syntactic similarity for {listed(missing['comparison'].unique())}. It needs "
            "'syntactic' among predictors.measures, and URIEL's data on both languages."
        )
    if len(known := scores.dropna(subset="syntactic")):
        splits = {"first_epoch": "After one epoch (dev)", "test": "Best epoch (test)"}
        caption = f"The gain over the baseline, with {results.confidence} intervals."
        yield Plot("finetuning_similarity", caption, partial(plots.gains_by_similarity, known, splits))


def _lengths(results: Results) -> Iterator[Block]:
    groups = labelled(results, results["finetuning_lengths"])
    sizes = " or ".join(map(str, groups["sentences"].unique()))
    caption = (
        f"The length of the {sizes} dev sentences whose sentence BLEU gains most, and loses most, against "
        "the baseline after one epoch."
    )
    yield Plot("finetuning_lengths", caption, partial(plots.lengths, groups), kim("Figure 3"))
    rows: list[Row] = []
    for name, own in groups.groupby("comparison", sort=False):
        found = own.set_index("group").to_dict("index")
        for group, column, verb in ("gain_most", "better", "gain"), ("lose_most", "worse", "lose"):
            if (real := found[group][column]) < (size := found[group]["sentences"]):
                few = f"only {real}" if real else "none"
                yield Gap(f"{name}: of the {size} sentences that {verb} most, {few} {verb} at all.")
        long, short = found["longest"], found["shortest"]
        columns = [("length", 1), *((model, 2) for model in _NAMES)]
        for title, row in ("longest", long), ("shortest", short):
            rows.append([str(name), title, *(figure(row[column], digits) for column, digits in columns)])
        rows.append([str(name), "difference", *(figure(long[c] - short[c], d, True) for c, d in columns)])
    caption = f"BLEU after one epoch on the {sizes} longest and shortest dev sentences, in source subwords."
    header = ["Direction", "Sentences", "Mean length", *_NAMES.values()]
    yield Table("finetuning_by_length", caption, header, rows, kim("Table 4"))


def _examples(results: Results) -> Iterator[Block]:
    yield f"After the first epoch of the first seed; cf. {kim('Tables 5 and 6')}."
    for row in labelled(results, results["finetuning_examples"]).fillna("").to_dict("records"):
        change = number(row["finetuned_bleu"] - row["baseline_bleu"], 1, True)
        line = f"dev line {row['row'] + 1} ({count(row['length'], 'subword')})"
        outputs = [
            (
                f"{_NAMES[model]}, BLEU {number(row[f'{model}_bleu'], 1)}",
                row["sentence"],
                row[f"{model}_output"],
            )
            for model in _NAMES
        ]
        yield Example(f"{row['comparison']}, {line}: {change} BLEU", row["reference"], outputs)
