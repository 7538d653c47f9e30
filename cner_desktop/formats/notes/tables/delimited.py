"""Rows parted by commas, semicolons, tabs or bars, streamed."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from cner_desktop.formats.columns import Columns
from cner_desktop.formats.io import limits
from cner_desktop.formats.io.report import FormatError
from cner_desktop.formats.io.sources import Source, bounded_lines
from cner_desktop.formats.notes.tables.layout import (
    SAMPLE_ROWS,
    Row,
    Table,
    header_fit,
    header_index,
    table_of,
)

_SAMPLE_CHARACTERS = 200_000
_BAD_QUOTES = (
    "a double quote is not closed, or stands inside a quoted cell without being written twice."
)


def tables(source: Source, chosen: Columns) -> Iterator[Table]:
    # Well above a note's limit, so that the rows after a note that is too long can still be found.
    csv.field_size_limit(limits.NOTE_BYTES)
    with source.stream() as text:
        sample = text.read(_SAMPLE_CHARACTERS).splitlines(keepends=True)
    # csv.Sniffer is misled by the commas of prose, so the header decides.
    separators = "\t,;|" if source.suffix in (".tsv", ".tab", ".txt") else ",;\t|"
    _, dialect = max((_trial(sample, each, chosen) for each in separators), key=lambda t: t[0])
    with source.stream() as text:
        table = table_of(str(source), _rows(source, bounded_lines(text), dialect), chosen)
        if table is None:
            raise FormatError("it is empty.")
        yield table


def _trial(
    sample: list[str], separator: str, chosen: Columns
) -> tuple[tuple[float, ...], dict[str, Any]]:
    """How well the separator fits, and the settings to read the file with."""
    dialect: dict[str, Any] = {"delimiter": separator}
    parsed = _rows("", sample, dialect | {"skipinitialspace": True})
    rows = list(islice((row for row in parsed if not row.is_blank), SAMPLE_ROWS))
    if not rows:
        return (-2,), dialect
    index = header_index(rows, chosen)
    header, below = rows[index].cells, rows[index + 1 :]
    even = sum(len(row.cells) == len(header) for row in below) / max(len(below), 1)
    # Typed by hand, with a space after each separator.
    typed = f"{separator} ".join(header)
    dialect["skipinitialspace"] = len(header) > 1 and any(
        line.replace('"', "").startswith(typed) for line in sample[: 2 * SAMPLE_ROWS]
    )
    known, names = header_fit(header, chosen)
    return (known, even > 0.5 and names > 1, even, names), dialect


def _rows(source: object, lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Row]:
    reader = csv.reader(lines, strict=True, **dialect)
    width, is_lost = 0, False
    while True:
        number = reader.line_num + 1
        place = f"{source}, line {number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise FormatError(f"from line {number}: {limits.TOO_LONG}") from error
            last = f" Lines up to {reader.line_num} were passed over." * (reader.line_num > number)
            yield Row(place, [], _BAD_QUOTES + last)
            is_lost = True
            continue
        # What is left of a broken cell's lines must not pass for rows.
        if is_lost and len(cells) != width and any(cells):
            yield Row(place, [], "it seems to be part of the broken row above.")
        elif cells:
            width, is_lost = len(cells), False
            yield Row(place, cells)
