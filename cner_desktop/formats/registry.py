"""Every format. To add one, write its module and name it here."""

from cner_desktop.formats import i2b2, jsonl, text
from cner_desktop.formats.base import Format
from cner_model import CnerError

# Readers take files in this order: those that pair a text with labels first, plain text last.
FORMATS: tuple[Format, ...] = (
    i2b2.FORMAT,
    jsonl.FORMAT,
    text.FORMAT,
)
WRITABLE = {format.name: format for format in FORMATS if format.writer}
DEFAULT_FORMAT = "i2b2"


def writable_format(name: str) -> Format:
    if name.lower() not in WRITABLE:
        raise CnerError(f"{name!r} is not a format to write. Choose from: {', '.join(WRITABLE)}.")
    return WRITABLE[name.lower()]
