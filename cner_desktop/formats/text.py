"""Plain text: one note a file."""

import re
from collections.abc import Iterator

from cner_desktop.formats.base import Format, ReadOptions, checked
from cner_desktop.formats.report import Report
from cner_desktop.formats.sources import Pool
from cner_model import Document

_SUFFIXES = (".txt", ".text")
_STOP_APART = re.compile(r" [.,](?!\S)")
_STOP_ATTACHED = re.compile(r"[^\W\d_]{4}(?:,|\.\s*$)", re.MULTILINE)
_ENOUGH_STOPS = 5


def _looks_tokenised(text: str) -> bool:
    """i2b2's test notes come with no .con, and their lines and tokens must keep their numbers."""
    apart = len(_STOP_APART.findall(text))
    return apart >= _ENOUGH_STOPS and len(_STOP_ATTACHED.findall(text)) * 20 <= apart


def _read(pool: Pool, options: ReadOptions, report: Report) -> Iterator[Document]:
    for source in pool.take(lambda source: source.named or source.suffix in _SUFFIXES):
        with report.guard(source):
            text = source.text()
            document = Document(source.note_id, text, tokenised=_looks_tokenised(text))
            yield checked(document, source, options, report)


FORMAT = Format(name="text", title="Plain text", patterns=("*.txt", "*.text"), read=_read)
