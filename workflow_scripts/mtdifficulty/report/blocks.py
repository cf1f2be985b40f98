"""What a section is made of. A bare string is a paragraph. Text is plain: the page and LaTeX escape it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

_MOST_COLUMNS = 25
_MOST_OPEN_ROWS, _MOST_CELLS_ON_PAGE = 30, 3000


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # unrounded, for CSV; None where the cell is text
    below: str = ""  # a smaller second line
    values_below: Mapping[str, float] = field(default_factory=dict)  # further columns of the CSV
    bold: bool = False
    underlined: bool = False
    faint: bool = False
    shade: float = 0  # 0 to 1, on the page only


Row = list[Cell | str]


def _as_cells(rows: Sequence[Sequence[Cell | str]]) -> list[list[Cell]]:
    return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in rows]


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    counterpart: str = ""  # "Table 2" is that of Ploeger et al.; name any other paper: "Table 2 of ..."

    def __post_init__(self) -> None:
        """A table with a column for each of a hundred languages is transposed, to have a row for each."""
        if len(self.header) > _MOST_COLUMNS and 0 < 2 * len(self.rows) < len(self.header):
            (corner, *names), (heads, *columns) = self.header, zip(*_as_cells(self.rows), strict=True)
            corner = "Target / source" if corner == "Source / target" else "Language"
            object.__setattr__(self, "header", [corner, *(cell.text for cell in heads)])
            object.__setattr__(
                self, "rows", [[name, *cells] for name, cells in zip(names, columns, strict=True)]
            )

    @property
    def is_long(self) -> bool:
        return len(self.rows) > _MOST_OPEN_ROWS

    @property
    def fits_the_page(self) -> bool:
        """A larger one is only in its files."""
        return len(self.rows) * len(self.header) <= _MOST_CELLS_ON_PAGE

    @cached_property
    def cells(self) -> list[list[Cell]]:
        return _as_cells(self.rows)

    @property
    def numeric(self) -> list[bool]:
        return [any(cell.value is not None for cell in column) for column in zip(*self.cells, strict=True)]

    def unrounded(self) -> pd.DataFrame:
        columns: list[pd.Series | pd.DataFrame] = []
        for title, cells in zip(self.header, zip(*self.cells, strict=True), strict=True):
            values = [cell.text if cell.value is None else cell.value for cell in cells]
            columns.append(pd.Series(values, name=title, dtype=object))
            columns.append(pd.DataFrame([cell.values_below for cell in cells]).add_prefix(f"{title} "))
        return pd.concat(columns, axis=1)


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[], Figure]
    counterpart: str = ""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Gap:
    """Stands where a result would, and says why it is not there."""

    text: str


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class Example:
    title: str
    reference: str
    translations: Sequence[tuple[str, str, str]]  # the source's language, its sentence, and the output


@dataclass(frozen=True)
class Folded:
    """Blocks that the page shows on a click."""

    title: str
    blocks: Sequence["Block"]


Block = str | Table | Plot | Heading | Gap | Listing | Example | Folded


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def unfolded(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from unfolded(block.blocks) if isinstance(block, Folded) else [block]
