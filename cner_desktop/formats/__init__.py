"""Files to notes and back, one module a format. No Qt, no SQL."""

from cner_desktop.formats.base import Format, OneFile, ReadOptions
from cner_desktop.formats.columns import Columns
from cner_desktop.formats.io.progress import BytesRead
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.reading import read_documents
from cner_desktop.formats.registry import (
    DEFAULT_FORMAT,
    FORMATS,
    READABLE_PATTERNS,
    WRITABLE,
    writable_format,
)
from cner_desktop.formats.writing import write_documents

__all__ = [
    "DEFAULT_FORMAT",
    "FORMATS",
    "READABLE_PATTERNS",
    "WRITABLE",
    "BytesRead",
    "Columns",
    "Format",
    "OneFile",
    "ReadOptions",
    "Report",
    "read_documents",
    "writable_format",
    "write_documents",
]
