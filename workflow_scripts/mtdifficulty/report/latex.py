"""Tables as booktabs LaTeX, in which any text compiles and stays text."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

from mtdifficulty.report.blocks import Cell, Table

_SPECIAL = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # Braces keep these from the \\ or rule before them, and from ligatures.
    "[": "{[}",
    "*": "{*}",
    "`": "{}`",
    '"': r'\texttt{"}',
    "−": "$-$",
    "–": "--",
    "—": "---",
    "’": "'",
    "“": "``",
    "”": "''",
    "×": r"$\times$",
    "Δ": r"$\Delta$",
    "β": r"$\beta$",
    "ρ": r"$\rho$",
    "²": "$^2$",
    "†": r"$\dagger$",
}
_SPECIAL |= {
    c: f"\\{name}{{}}"
    for c, name in zip("æÆøØœŒßłŁı", ["ae", "AE", "o", "O", "oe", "OE", "ss", "l", "L", "i"], strict=True)
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# pdfLaTeX has no glyphs for most scripts and would stop, so it prints their code points.
_UNICODE_MACRO = (
    r"\ifdefined\Umathchar\protected\def\unicodetext#1#2{#1}\else\protected\def\unicodetext#1#2{#2}\fi"
)
_LONGEST_CELL = 50  # in characters; a longer one is set as a paragraph
_COLUMN_OF_PAGE = 58  # the characters that one of two columns holds, shrunk by a fifth


def escape(text: str) -> str:
    parts: list[str] = []
    for known, run in itertools.groupby(" ".join(text.split()), key=lambda c: bool(_character(c))):
        if known:
            parts += map(_character, run)
        else:
            characters = "".join(run)
            points = r"\allowbreak".join(f"{{[U+{ord(c):04X}]}}" for c in characters)
            parts.append(rf"\unicodetext{{{''.join(filter(str.isprintable, characters))}}}{{{points}}}")
    return "".join(f"{a}{{}}" if a == "-" == b[:1] else a for a, b in itertools.pairwise([*parts, ""]))


def _character(character: str) -> str:
    """What every engine can set; empty for anything else."""
    if character in _SPECIAL or " " <= character <= "~":
        return _SPECIAL.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return ""


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    for command, wanted in ("textbf", cell.bold), ("underline", cell.underlined):
        text = f"\\{command}{{{text}}}" if wanted else text
    if len(cell.text) > _LONGEST_CELL:
        # Signatures and paths have no spaces.
        text = re.sub(r"\\textbar\{\}|\\_|/", r"\g<0>\\allowbreak{}", text)
        return rf"\parbox[t]{{0.42\linewidth}}{{\raggedright {text}\strut}}"
    if cell.below:
        return (
            rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\[-3pt]{{\tiny {escape(cell.below)}}}\end{{tabular}}"
        )
    return text


def _width(table: Table) -> float:
    """Roughly, in characters."""
    columns = zip(map(Cell, table.header), *table.cells, strict=True)
    return sum(2.5 + max(max(len(cell.text), 0.65 * len(cell.below)) for cell in cells) for cells in columns)


def latex_table(table: Table) -> str:
    """A float that needs booktabs and graphicx. A wide one spans both columns, and shrinks if it must."""
    columns = "".join("r" if numeric else "l" for numeric in table.numeric)
    environment = "table*" if _width(table) > _COLUMN_OF_PAGE else "table"
    lines = [
        rf"\begin{{{environment}}}",
        r"\centering\small",
        r"\sbox0{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        " & ".join(map(escape, table.header)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in table.cells),
        r"\bottomrule",
        r"\end{tabular}}%",
        r"\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi",
        r"\ifdim\dimexpr\ht0+\dp0>0.85\textheight\sbox0{\resizebox*{!}{0.85\textheight}{\usebox0}}\fi",
        r"\usebox0",
        rf"\caption[{escape(table.name)}]{{{escape(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        rf"\end{{{environment}}}",
    ]
    text = "\n".join(lines) + "\n"
    return f"{_UNICODE_MACRO}\n{text}" if r"\unicodetext" in text else text


def latex_document(tables: Iterable[Table]) -> str:
    """A document that inputs every table from the same folder."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\begin{document}",
        *(rf"\input{{{table.name}.tex}}\clearpage" for table in tables),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
