"""The keys of `Document.kept`.

brat                    what a format keeps of the note's own file
brat.roles              what it needs to read that file again
brat/annotation.conf    a settings file that many notes share, packed
text_sha256             the digest of the text that the first two belong to
"""

import base64
import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import replace

from cner_desktop.formats.io import limits
from cner_desktop.formats.io.report import FormatError, Report
from cner_model import Document

TEXT_DIGEST = "text_sha256"
OF_ANOTHER_TEXT = "Kept files left out, as they belong to another text"


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def bound_to(text: str, parts: Mapping[str, str]) -> dict[str, str]:
    """Those that are not empty, with the text's digest."""
    filled = {key: content for key, content in parts.items() if content}
    return {TEXT_DIGEST: digest_of(text)} | filled if filled else {}


def own_files(kept: Mapping[str, str]) -> dict[str, str]:
    """By the name of their format."""
    return {
        key: content
        for key, content in kept.items()
        if key != TEXT_DIGEST and "." not in key and not is_settings(key)
    }


def is_settings(key: str) -> bool:
    return "/" in key


def on_its_text(note: Document, report: Report) -> Document:
    """Less what was kept for another text. That quotes words which may have been removed since."""
    if TEXT_DIGEST not in note.kept or note.kept[TEXT_DIGEST] == digest_of(note.text):
        return note
    report.notice(OF_ANOTHER_TEXT, note.id, count=len(own_files(note.kept)))
    return replace(note, kept={key: each for key, each in note.kept.items() if is_settings(key)})


def packed(settings: str) -> str:
    """A project stores them with every note."""
    return base64.b85encode(zlib.compress(settings.encode(), 9)).decode()


def unpacked(settings: str) -> str:
    try:
        data = zlib.decompressobj().decompress(base64.b85decode(settings), limits.NOTE_BYTES)
        return data.decode()
    except (ValueError, zlib.error) as error:
        raise FormatError("it is damaged.") from error
