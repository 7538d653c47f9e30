"""Finds a table's header among its first rows, below any title."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import NamedTuple

from cner_desktop.formats.columns import Columns, familiarity

SAMPLE_ROWS = 30
_LONGEST_NAME = 100
_NUMBER = re.compile(r"[\d\s.,:/-]*\d[\d\s.,:/-]*")


class Row(NamedTuple):
    place: str
    cells: list[str]
    # Why it cannot be used, if it cannot.
    fault: str = ""

    @property
    def is_blank(self) -> bool:
        return not self.fault and not any(map(str.strip, self.cells))


@dataclass(frozen=True)
class Table:
    place: str
    # Empty where no row reads like one.
    header: list[str]
    # The first rows' cells, which `rows` gives again.
    sample: list[list[str]]
    rows: Iterator[Row]


def header_fit(cells: Sequence[str], chosen: Columns) -> tuple[int, int]:
    """Greatest for the header. A title fills fewer cells; a note's row has numbers or prose."""
    names = [cell.strip() for cell in cells if cell.strip()]
    if not names or max(map(len, names)) > _LONGEST_NAME:
        return -1, 0
    known = familiarity(names, chosen)
    if known < 3 and any(map(_NUMBER.fullmatch, names)):
        return (-1, 0) if known < 2 else (0, len(names))
    # "Notes" alone is more often a title than the header of a table with other columns.
    return known if len(names) > 1 else min(known, 0), len(names)


def header_index(rows: Sequence[Row], chosen: Columns) -> int:
    def fit(index: int) -> tuple[int, ...]:
        cells = rows[index].cells
        is_text = [cell.strip().lower() for cell in cells if cell.strip()] == ["text"]
        return *header_fit(cells, chosen), familiarity(cells, chosen), is_text, -index

    return max(range(len(rows)), key=fit)


def table_of(
    place: str, all_rows: Iterable[Row], chosen: Columns, *, ragged: bool = False
) -> Table | None:
    """None where every row is blank. In a `ragged` table, a cell past the header is no fault."""
    rows = (row for row in all_rows if not row.is_blank)
    first = list(islice(rows, SAMPLE_ROWS))
    if not first:
        return None
    index = header_index(first, chosen)
    names, below = first[index].cells, first[index + 1 :]
    if header_fit(names, chosen)[0] < 0:
        return Table(place, [], [], iter(()))
    width = max(len(row.cells) for row in first[index:]) if ragged else len(names)
    header = _distinct(names + [""] * (width - len(names)))
    sample = [(row.cells + [""] * len(header))[: len(header)] for row in below]
    # Reports repeat their header on each page, and joined files at each join.
    body = (row for row in chain(below, rows) if row.cells != names)
    return Table(place, header, sample, body if ragged else (_within(row, width) for row in body))


def _distinct(names: Sequence[str]) -> list[str]:
    header: dict[str, None] = {}
    for number, cell in enumerate(names, 1):
        name = " ".join(cell.split()) or f"Column {number}"
        # Only a sign is added, so that two columns "text" are seen as rivals.
        spellings = (name + "*" * stars for stars in count())
        header[next(each for each in spellings if each not in header)] = None
    return list(header)


def _within(row: Row, width: int) -> Row:
    if row.fault or not any(map(str.strip, row.cells[width:])):
        return row
    return row._replace(
        fault=f"it has {len(row.cells)} cells, but the header has {width}. "
        "A cell that holds the separator must be in double quotes."
    )
