"""Every format. To add one, write its module and name it here."""

from cner_desktop.formats import archives, concept_table, conll, i2b2, jsonl, page, tables, text
from cner_desktop.formats.base import Format
from cner_model import CnerError

# Readers take files in this order: those that pair a text with labels first, plain text last.
FORMATS: tuple[Format, ...] = (
    i2b2.FORMAT,
    jsonl.FORMAT,
    *conll.FORMATS,
    tables.FORMAT,
    text.FORMAT,
    concept_table.CSV,
    concept_table.XLSX,
    page.FORMAT,
)
WRITABLE = {format.name: format for format in FORMATS if format.writer}
# For the window's file picker.
READABLE_PATTERNS = tuple(
    dict.fromkeys([*(each for format in FORMATS for each in format.patterns), *archives.PATTERNS])
)
DEFAULT_FORMAT = "i2b2"


def writable_format(name: str) -> Format:
    if name.lower() not in WRITABLE:
        raise CnerError(f"{name!r} is not a format to write. Choose from: {', '.join(WRITABLE)}.")
    return WRITABLE[name.lower()]
