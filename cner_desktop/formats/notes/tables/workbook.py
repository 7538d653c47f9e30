"""Each sheet of an Excel workbook, with cells as Excel shows them."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import count
from typing import Any

from cner_desktop.formats.columns import Columns
from cner_desktop.formats.io import limits
from cner_desktop.formats.io.report import FormatError
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.notes import office
from cner_desktop.formats.notes.tables.layout import Row, Table, table_of

_KIND = "an Excel workbook"
# Excel writes a carriage return as _x000D_.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


def tables(source: Source, chosen: Columns) -> Iterator[Table]:
    from openpyxl import load_workbook

    data = source.data()
    with office.explained(_KIND):
        file = office.package(data, limits.UNPACKED_BYTES, limits.UNPACKS_TOO_LARGE)
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    found = False
    with closing(book):
        for sheet in book.worksheets:
            place = f"{source}, sheet {sheet.title}" if len(book.worksheets) > 1 else str(source)
            if table := table_of(place, _rows(place, sheet), chosen, ragged=True):
                found = True
                yield table
    if not found:
        raise FormatError("it is empty.")


def _rows(place: str, sheet: Any) -> Iterator[Row]:
    # Some programs state a size that is too small, and rows past it would be lost.
    sheet.reset_dimensions()
    rows = sheet.iter_rows()
    for number in count(1):
        with office.explained(_KIND):
            row = next(rows, None)
            if row is None:
                return
            cells = [_shown(cell) for cell in row]
        yield Row(f"{place}, row {number}", cells)


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, int | float) and value == int(value):
        zeros = cell.number_format if re.fullmatch("0+", cell.number_format or "") else ""
        return str(int(value)).zfill(len(zeros))
    return str(value)
