"""A note a row: CSV, TSV and XLSX, which covers MIMIC's note tables and OMOP's NOTE."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from cner_desktop.formats.annotations.conll import is_conll
from cner_desktop.formats.base import Format, ReadOptions
from cner_desktop.formats.columns import Columns, familiarity, folded, guessed, names_text, settled
from cner_desktop.formats.intake.checking import checked
from cner_desktop.formats.intake.other_texts import learn_text_columns, without_texts
from cner_desktop.formats.io.archives import gunzipped
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.notes.tables import delimited, workbook
from cner_desktop.formats.notes.tables.layout import Table
from cner_model import Document

__all__ = ["FORMAT", "Columns", "TablePreview", "preview"]

_WORKBOOKS = (".xlsx", ".xlsm")
_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", *_WORKBOOKS)
_NO_HEADER = 'it has no header row. Add one that names a column "text".'
# How people stop a spreadsheet from turning 007 into 7.
_KEPT_AS_TEXT = re.compile(r'="(.*)"')


@dataclass(frozen=True)
class TablePreview:
    # Distinct and never blank.
    header: list[str]
    # The first few, each as wide as the header.
    rows: list[list[str]]
    # As found by name: "" where there is no such column, None where the user must choose.
    columns: Columns


def preview(path: Path) -> TablePreview | None:
    """None where the path is no table. Raises `CnerError` for a table that cannot be read."""
    if not path.is_file():
        return None
    report, found = Report(), []
    with report.guard(path):
        source = Source.on_disk(path, named=True)
        source = gunzipped(source) if source.suffix == ".gz" else source
        if not _is_table(source) or is_conll(source):
            return None
        found = [
            TablePreview(table.header, table.sample, guessed(table.header, table.sample))
            for table in _tables(source, Columns())
            if table.header
        ]
    if not found:
        raise FormatError(report.faults[0] if report.faults else f"{path}: {_NO_HEADER}")
    return max(found, key=lambda each: familiarity(each.header, Columns()))


def _is_table(source: Source) -> bool:
    """Excel saves tab-separated text as .txt, which only its header tells from a note."""
    if source.suffix == ".txt":
        return any(_is_header(line) for line in source.glimpse(1000).splitlines()[:5])
    return source.suffix in _SUFFIXES


def _is_header(line: str) -> bool:
    names = [name.strip('" ') for name in line.split("\t")]
    columns = guessed(names, []) if len(names) > 1 and ":" not in line else Columns()
    return bool(columns.text and (columns.id or columns.patient))


def _tables(source: Source, chosen: Columns) -> Iterator[Table]:
    return (workbook.tables if source.suffix in _WORKBOOKS else delimited.tables)(source, chosen)


def _read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    for source in pool.take(_is_table):
        with report.guard(source):
            yield from _read_file(source, options, report)


def _read_file(source: Source, options: ReadOptions, report: Report) -> Iterator[Document]:
    # Rows that hold something, so that a title or an empty row changes no id.
    numbers = count(1)
    passed_over: list[tuple[str, FormatError]] = []
    for table in _tables(source, options.columns):
        try:
            if not table.header:
                raise FormatError(_NO_HEADER)
            if {"start", "end", "label", "context"} <= set(table.header):
                raise FormatError("it is a table of concepts, which holds no whole notes.")
            columns = settled(table.header, table.sample, options.columns)
        except FormatError as error:
            if any(names_text(name) for name in table.header):
                report.refuse(table.place, str(error))
            else:
                passed_over.append((table.place, error))
            continue
        if not table.sample:
            report.refuse(table.place, "it has a header, but no rows.")
        report.columns_found.update(role for role, name in vars(columns).items() if name)
        yield from _notes(source, table, columns, numbers, options, report)
    any_rows = next(numbers) > 1
    for place, cause in passed_over:
        if any_rows:
            report.notice("Sheets skipped, as they have no text column", place)
        else:
            report.refuse(place, str(cause))


def _notes(
    source: Source,
    table: Table,
    columns: Columns,
    numbers: Iterator[int],
    options: ReadOptions,
    report: Report,
) -> Iterator[Document]:
    retracted = next((name for name in table.header if folded(name) == "iserror"), "")
    for sampled in (dict(zip(table.header, each, strict=True)) for each in table.sample):
        text = sampled.pop(columns.text or "")
        learn_text_columns(sampled, text, report)
    made_id, ids = source.made_id(numbered=True), (f"{source.note_id}-{n}" for n in numbers)
    for row, default_id in zip(table.rows, ids, strict=False):
        with report.guard(row.place):
            if row.fault:
                raise FormatError(row.fault)
            unnamed = (f"Column {number}" for number in count(len(table.header) + 1))
            cells = dict(zip(chain(table.header, unnamed), row.cells, strict=False))
            text = cells.pop(columns.text or "", "")
            values = {name: value for name, cell in cells.items() if (value := _value(cell))}
            note_id, patient = values.get(columns.id or ""), values.get(columns.patient or "")
            if values.get(retracted) in ("1", "1.0"):
                report.notice("Notes left out, as their source retracted them", row.place)
                continue
            if columns.id and not note_id:
                report.notice("Rows with no id, named after their file and row", default_id)
            meta = {k: v for k, v in values.items() if k not in (columns.id, columns.patient)}
            document = Document(
                note_id or default_id,
                text,
                patient=patient,
                meta=without_texts(meta, text, report),
                made_id=None if note_id else made_id,
            )
            yield checked(document, row.place, options, report)


def _value(cell: str) -> str:
    wrapped = _KEPT_AS_TEXT.fullmatch(cell := cell.strip())
    return wrapped[1] if wrapped else cell


FORMAT = Format(
    name="table",
    title="Tables of notes",
    patterns=(*(f"*{suffix}" for suffix in _SUFFIXES), "*.csv.gz", "*.tsv.gz"),
    read=_read,
)
