"""A concept a row, for a spreadsheet or a statistics package."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgspec

from cner_desktop.formats.base import Format, OneFile
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.reports.concepts import is_confirmed
from cner_desktop.formats.reports.csv_files import Cell, write_csv
from cner_model import CnerError, Document, Entity

# With each column's width in a workbook.
_COLUMNS = {
    "patient_id": 14,
    "note_id": 18,
    "concept_text": 32,
    "start": 8,
    "end": 8,
    "label": 14,
    "assertion": 14,
    "status": 12,
    "context": 80,
    "annotator": 14,
    "score": 8,
}
_CONTEXT_CHARACTERS = 60
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767


def _rows(documents: Iterable[Document], folder: Path, report: Report) -> Iterator[list[Cell]]:
    """The header, then the concepts, which wait on disk until every metadata column is known."""
    names: dict[str, None] = {}
    with TemporaryFile(dir=folder) as waiting:
        for document in documents:
            if not document.entities:
                report.notice("Notes with no row, as they have no concepts", document.id)
                continue
            names |= dict.fromkeys(document.meta)
            rows = [_row(document, span) for span in document.entities]
            waiting.write(msgspec.json.encode((dict(document.meta), rows)) + b"\n")
        yield [*_COLUMNS, *(f"{name} (metadata)" if name in _COLUMNS else name for name in names)]
        waiting.seek(0)
        for meta, rows in map(msgspec.json.decode, waiting):
            yield from ([*row, *map(meta.get, names)] for row in rows)


def _row(document: Document, span: Entity) -> list[Cell]:
    confirmed = is_confirmed(document, span)
    return [
        document.patient,
        document.id,
        document.text[span.start : span.end],
        span.start,
        span.end,
        span.label,
        span.assertion,
        "confirmed" if confirmed else "suggested",
        _context(document.text, span),
        document.annotator if confirmed else None,
        None if span.score is None else round(span.score, 4),
    ]


def _context(text: str, span: Entity) -> str:
    """The concept with the whole words around it, on one line."""
    start, end = max(span.start - _CONTEXT_CHARACTERS, 0), span.end + _CONTEXT_CHARACTERS
    before, after = text[start : span.start], text[span.end : end]
    if start:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if end < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    return " ".join(f"{before}{text[span.start : span.end]}{after}".split())


def _write_csv(documents: Iterable[Document], path: Path, report: Report) -> None:
    rows = _rows(documents, path.parent, report)
    guarded = write_csv(next(rows), rows, path)
    report.notice(
        "Cells given a leading ' so that no spreadsheet takes them for a formula", count=guarded
    )


def _write_xlsx(documents: Iterable[Document], path: Path, report: Report) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    rows = _rows(documents, path.parent, report)
    header = next(rows)
    if len(header) > _SHEET_COLUMNS:
        raise CnerError(
            f"With the notes' metadata, the table has {len(header):,} columns, past Excel's limit "
            f"of {_SHEET_COLUMNS:,}. Nothing was written. Export it as CSV."
        )
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    bold = book.add_format({"bold": True})
    ahead = list(islice(rows, 1))
    while ahead or not book.worksheets():
        more = f" {len(book.worksheets()) + 1}" if book.worksheets() else ""
        sheet = book.add_worksheet(f"Concepts{more}")
        for column, name in enumerate(header):
            sheet.set_column(column, column, _COLUMNS.get(str(name), 16))
            _write_text(sheet, 0, column, str(name), bold)
        number = 0
        for number, row in enumerate(islice(chain(ahead, rows), _SHEET_ROWS), 1):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    too_long = len(cell) > _CELL_CHARACTERS
                    report.notice("Cells cut to Excel's limit", row[1], count=too_long)
                    _write_text(sheet, number, column, cell[:_CELL_CHARACTERS])
                elif cell is not None:
                    sheet.write_number(number, column, cell)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, number, len(header) - 1)
        ahead = list(islice(rows, 1))
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from error


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    # XlsxWriter takes a string of this shape for its own markup, and would write it unescaped.
    is_like_markup = text.startswith("<r>") and text.endswith("</r>")
    sheet.write_string(row, column, text + " " * is_like_markup, style)


CSV = Format(name="csv", title="Table of concepts (CSV)", writer=OneFile(".csv", _write_csv))
XLSX = Format(name="xlsx", title="Table of concepts (Excel)", writer=OneFile(".xlsx", _write_xlsx))
