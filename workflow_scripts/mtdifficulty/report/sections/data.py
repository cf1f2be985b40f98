"""The corpus and the sample of languages."""

from functools import partial

from mtdifficulty.report.blocks import Block, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import figure, grid
from mtdifficulty.report.plots.languages import grambank_pca
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import language_name, listed, title, with_code

_SPLITS = {"train": "training", "valid": "validation", "test": "test"}


def section(results: Results) -> Section:
    corpus = (
        _corpus(results)
        if results.study.corpus
        else [Gap("This study has no corpus that all its languages share.")]
    )
    return Section("Corpus and languages", [*corpus, *_diversity(results)])


def _corpus(results: Results) -> list[Block]:
    summary = results["summary"]
    sizes = summary.groupby("split")["rows"].max()
    said = (
        f"The corpus has {listed(f'{sizes[s]:,} {name}' for s, name in _SPLITS.items() if s in sizes)} rows "
        "in every language."
    )
    if limiting := results.provenance.get("limiting_language"):
        said += f" Its size is limited by the rows first written in {language_name(limiting)}."
    names = {code: with_code(code) for code in results.study.languages}
    words = grid(summary, ("language", "split"), names, list(_SPLITS), lambda r: figure(r.words, 0))
    caption = "Space-separated words. They say little about a script that has no spaces."
    steps: list[Row] = [
        [row.step, figure(row.rows, 0), figure(row.lost, 0), row.reason]
        for row in records(results["steps"].fillna({"reason": ""}))
    ]
    blocks: list[Block] = [
        said,
        Table("words", caption, ["Language", *map(title, _SPLITS.values())], words, "Table 1"),
    ]
    if steps:
        blocks.append(
            Table(
                "corpus_steps",
                "Rows left after each step of preparation.",
                ["Step", "Rows", "Lost", "Why"],
                steps,
            )
        )
    if messages := list(results["findings"]["message"]):
        blocks.append(Folded(f"What the corpus check found ({len(messages)})", messages))
    return blocks


def _diversity(results: Results) -> list[Block]:
    blocks: list[Block] = []
    points, diversity = results["grambank_pca"], results["diversity"]
    if points["language"].notna().any():
        caption = (
            "The study's languages among those of Grambank (grey), on the first two principal components."
        )
        blocks.append(
            Plot("grambank_pca", caption, partial(grambank_pca, points, results.study.languages), "Figure 3")
        )
    if diversity["value"].notna().any():
        rows: list[Row] = [
            [title(name.replace("_", " ")), figure(value)]
            for name, value in zip(diversity["statistic"], diversity["value"], strict=True)
        ]
        caption = (
            "Typological diversity in Grambank, from 0 to 1. Lower overlap is more diverse; for the "
            "others, higher."
        )
        blocks.append(Table("diversity", caption, ["Statistic", "Value"], rows, "footnote 4"))
    blocks += [Gap(f"Diversity: {note}.") for note in diversity["note"].dropna().unique()]
    return [
        Heading("Typological diversity"),
        *(blocks or [Gap("This study has no Grambank data on its languages.")]),
    ]
