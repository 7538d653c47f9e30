"""Files to notes and back, one module a format. No Qt, no SQL."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cner_desktop.formats.base import Format, OneFile, ReadOptions
from cner_desktop.formats.columns import Columns
from cner_desktop.formats.io.progress import BytesRead
from cner_desktop.formats.io.report import Report

if TYPE_CHECKING:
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

_LOADED_FROM = {"read_documents": "reading", "write_documents": "writing"}


def __getattr__(name: str) -> Any:
    # These need every format, and the window starts sooner with none of them.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LOADED_FROM.get(name, 'registry')}"), name)
