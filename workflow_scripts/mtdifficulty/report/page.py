"""From sections to files: the page, the findings, and each figure and table on its own."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mtdifficulty.config.study import Study
from mtdifficulty.files import atomic_write, write_table, write_text
from mtdifficulty.report.blocks import Plot, Section, Table, unfolded
from mtdifficulty.report.findings import as_text, findings
from mtdifficulty.report.latex import latex_document, latex_table
from mtdifficulty.report.plots.style import DPI, render
from mtdifficulty.report.results import Results, read_results
from mtdifficulty.report.sections import SECTIONS
from mtdifficulty.report.wording import count, label, language_name, listed

_PIXELS_PER_INCH = 130  # on the page, so that a figure's text is about the size of a table's


def build_sections(results: Results) -> list[Section]:
    return [section for build in SECTIONS if (section := build(results)) and section.blocks]


def write_study_report(
    inputs: Sequence[Path],
    /,
    study: Study,
    page: Path,
    findings: Path,
    figures: Path,
    tables: Path,
    run: str = "",
) -> None:
    """Writes the page, the findings, the figures and the LaTeX tables. `run` is the one that is quoted."""
    write_report(read_results(study, inputs, run), page, findings, figures, tables)


def write_report(results: Results, page: Path, summary: Path, figures: Path, tables: Path) -> None:
    sections = build_sections(results)
    blocks = [block for section in sections for block in unfolded(section.blocks)]
    figures.mkdir(parents=True, exist_ok=True)
    images = {plot.name: _write_plot(plot, figures) for plot in blocks if isinstance(plot, Plot)}
    write_tables([block for block in blocks if isinstance(block, Table)], tables)
    note = results.study.report.note
    write_text(summary, as_text(findings(results)) + (f"\n{note.strip()}\n" if note else ""))
    write_text(page, page_html(results, sections, images))


def _write_plot(plot: Plot, folder: Path) -> bytes:
    files = render(plot.draw)
    for ending, content in files.items():
        with atomic_write(folder / f"{plot.name}.{ending}") as temporary:
            temporary.write_bytes(content)
    return files["png"]


def write_tables(tables: Sequence[Table], folder: Path) -> None:
    for table in tables:
        write_table(folder / f"{table.name}.csv", table.unrounded())
        write_text(folder / f"{table.name}.tex", latex_table(table))
    write_text(folder / "all.tex", latex_document(tables))


def page_html(results: Results, sections: Sequence[Section], images: Mapping[str, bytes]) -> str:
    """`images` holds each plot's PNG."""
    study, primary = results.study, results.primary
    beam = f", beam {primary.beam}" if primary.beam else ""
    environment = Environment(
        loader=PackageLoader("mtdifficulty.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        name=study.name,
        languages=listed(map(language_name, study.languages), most=20),
        scope=f"{count(len(results.of('intervals')), 'direction')}. "
        f"Conclusions rest on {label(primary.metric)} of the system “{primary.system}”{beam}.",
        note=study.report.note,
        findings=findings(results),
        sections=sections,
        kind=lambda block: type(block).__name__,
        images={name: base64.b64encode(png).decode() for name, png in images.items()},
        widths={name: int.from_bytes(png[16:20]) * _PIXELS_PER_INCH // DPI for name, png in images.items()},
    )
