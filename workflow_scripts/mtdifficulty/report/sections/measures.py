"""The similarity measures themselves."""

from functools import partial

from mtdifficulty.analysis.effects import matrices
from mtdifficulty.report.blocks import Block, Folded, Plot, Section, Table
from mtdifficulty.report.cells import by_direction, figure, grid
from mtdifficulty.report.plots.languages import LINES_PER_LANGUAGE, MOST_FULLY_JOINED, networks
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import digits_for, file_name, label, number, title, with_code

_IN_THE_PAPER = ("grambank", "genetic", "word_order", "subword_overlap")


def section(results: Results) -> Section | None:
    similarity, languages = results["similarity"], results.study.languages
    blocks: list[Block] = []
    featured = [
        name for name in _IN_THE_PAPER if name in results.varying_measures
    ] or results.varying_measures[:4]
    if featured:
        scaled = matrices(similarity.assign(value=similarity["scaled"]), "measure", languages)
        caption = (
            "Thicker lines join more similar languages. Each measure is min-max scaled, and averaged over "
            "both directions."
        )
        if len(languages) > MOST_FULLY_JOINED:
            caption += (
                f" Only the {LINES_PER_LANGUAGE * len(languages)} most similar pairs, and ties, are joined."
            )
        blocks.append(
            Plot(
                "similarity",
                caption,
                partial(networks, {m: scaled[m] for m in featured}, languages),
                "Figure 5",
            )
        )
    for measure in results.measures:
        rows = similarity[similarity["measure"] == measure].dropna(subset="value")
        if rows["value"].nunique() < 2:
            continue
        digits = digits_for(rows["value"])
        low, high = (number(value, digits) for value in (rows["value"].min(), rows["value"].max()))
        caption = f"Similarity by {label(measure)}, min-max scaled. The raw values run from {low} to {high}."
        if rows["spread"].notna().any():
            caption += f" Their mean spread over repeated runs is {rows['spread'].mean():.2g}."
        body = by_direction(results, rows, lambda r: figure(r.scaled))
        table = Table(
            f"similarity_{file_name(measure)}", caption, *body, "Table 6" if measure in _IN_THE_PAPER else ""
        )
        blocks.append(Folded(title(measure), [table]))
    if len(coverage := results["coverage"]):
        databases = list(coverage["database"].unique())
        names = {code: with_code(code) for code in results.in_order(coverage["language"])}
        cells = grid(coverage, ("language", "database"), names, databases, lambda r: figure(r.coverage))
        header = ["Language", *(title(name.replace("uriel_", "URIEL ")) for name in databases)]
        table = Table(
            "coverage", "The share of each database's features that is known for a language.", header, cells
        )
        blocks.append(Folded("Coverage of the databases", [table]))
    return Section("The similarity measures", blocks) if blocks else None
