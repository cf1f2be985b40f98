"""The properties' values, where they came from, and which targets drop out of which analysis."""

from dataclasses import replace
from typing import Any

from mtdifficulty.analysis.properties.beams import SCORE
from mtdifficulty.analysis.properties.joining import REGRESSION, TERM
from mtdifficulty.config.properties import DISTANCES, SAME_SCRIPT
from mtdifficulty.report.blocks import Block, Cell, Folded, Gap, Row, Section, Table
from mtdifficulty.report.cells import figure, grid
from mtdifficulty.report.property_wording import analysed_systems, outcome_name, property_name
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import digits_for, file_name, listed, title, with_code


def section(results: Results) -> Section | None:
    if results.study.properties is None:
        return None
    blocks: list[Block] = [_origins(results), *_mixed(results)]
    for system in analysed_systems(results):
        blocks += _coverage(results, system)
    return Section(
        "Coverage of the properties", [*blocks, Folded("Each target's properties", _values(results))]
    )


def _origins(results: Results) -> Table:
    rows: list[Row] = []
    for name, values in results["properties"].groupby("property", sort=False):
        origins = values.groupby("origin")["target"].nunique()
        missing = values["value"].isna() & values["category"].isna()
        notes = values.loc[missing, "note"].dropna().unique()
        where = listed(
            f"{origin} ({n})" if len(origins) > 1 else str(origin) for origin, n in origins.items()
        )
        known = figure(values.loc[~missing, "target"].nunique(), 0)
        rows.append([title(property_name(str(name))), known, where, listed(notes, most=2)])
    caption = (
        f"For how many of the {len(results.study.target_languages)} targets each property is known, and "
        "from where. tables/properties.csv gives the origin of every value."
    )
    return Table("property_origins", caption, ["Property", "Targets", "From", "Why others lack it"], rows)


def _mixed(results: Results) -> list[Block]:
    origins = results["properties"].groupby("property", sort=False)["origin"].nunique()
    if not (mixed := list(origins.index[origins > 1])):
        return []
    return [
        Gap(
            f"{title(listed(map(property_name, mixed)))}: some targets have the table's value and others "
            "one from your treebanks. The two agree only roughly, since the texts and some definitions "
            "differ."
        )
    ]


def _coverage(results: Results, system: str) -> list[Block]:
    """One row per analysis and reason. The correlations of the gains have the targets of the score's."""
    coverage = results.where("property_coverage", system=system)
    rows: list[Row] = []
    for (outcome, analysis), part in [
        *coverage[coverage["analysis"] == REGRESSION].groupby(["outcome", "analysis"], sort=False),
        *coverage[(coverage["analysis"] != REGRESSION) & (coverage["outcome"] == SCORE)].groupby(
            ["outcome", "analysis"], sort=False
        ),
    ]:
        name = f"Regression of the {outcome_name(results, system, str(outcome), beams=False)}"
        if str(analysis).startswith(TERM):
            name += f": {property_name(str(analysis).removeprefix(TERM))}"
        elif analysis != REGRESSION:
            name = f"Correlations with {property_name(str(analysis))}"
        used = figure((part["used"] > 0).sum(), 0)
        for reason, out in part.dropna(subset="reason").groupby("reason", sort=False):
            codes = (
                f"{r.target} (in part)" if r.used else r.target
                for r in records(out.sort_values("used", kind="stable"))
            )
            rows.append([name, used, listed(codes, most=6), str(reason)])
    if not rows:
        return [f"No target drops out of any analysis of “{system}”."]
    caption = f"Targets that drop out for “{system}”. tables/property_coverage.csv names them all."
    table = Table(f"dropped_{file_name(system)}", caption, ["Analysis", "Targets in", "Out", "Why"], rows)
    return [Folded(f"Targets that drop out for “{system}”", [table])]


def _values(results: Results) -> list[Block]:
    known = (
        results["properties"]
        .dropna(subset=["value", "category"], how="all")
        .loc[lambda t: ~t["property"].isin([*DISTANCES, SAME_SCRIPT])]
    )
    names = {code: with_code(code) for code in results.study.target_languages}
    kin: Any = results["genealogy"].set_index("language").fillna("")
    lineages = [[name, *kin.loc[code, ["script", "family", "genus", "note"]]] for code, name in names.items()]
    caption = "From URIEL's tree. The genus is the widest group with at most half of its family's languages."
    blocks: list[Block] = [
        Table("genealogy", caption, ["Target", "Script", "Family", "Genus", "Note"], lineages)
    ]
    if known.empty:
        return blocks
    column = known["property"].map(property_name).map(title) + (", " + known["system"]).fillna("")
    digits = known.dropna(subset="value").groupby("property")["value"].agg(digits_for)

    def cell(row: Any) -> Cell:
        if row.property not in digits:
            return Cell(str(row.category))
        return replace(
            figure(row.value, digits[row.property]), underlined=row.origin in ("corpus", "treebank")
        )

    body = grid(known.assign(column=column), ("target", "column"), names, list(column.unique()), cell)
    caption = "The properties of each target. Underlined values were computed in this study."
    return [Table("target_properties", caption, ["Target", *column.unique()], body), *blocks]
