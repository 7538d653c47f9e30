"""The file that says what an export folder's own format cannot."""

from dataclasses import replace

import msgspec

from cner_desktop.formats.report import FormatError
from cner_model import Document

# Lies in a folder while an export moves its files in, one by one.
UNFINISHED_FILE = "UNFINISHED-EXPORT"
MARKER_FILE = "cner-export.json"


class Entry(msgspec.Struct, omit_defaults=True):
    # Given where the id would not do as a file name.
    id: str | None = None
    # False for model output, which must not come back as a person's work.
    finished: bool = True

    def applied(self, document: Document) -> Document:
        finished = document.finished if self.finished else False
        return replace(document, id=self.id or document.id, finished=finished)


class Marker(msgspec.Struct):
    # By file name less the extension.
    notes: dict[str, Entry]

    @classmethod
    def decode(cls, data: bytes) -> "Marker":
        try:
            return msgspec.json.decode(data, type=cls)
        except msgspec.DecodeError as error:
            raise FormatError(f"the export marker is damaged: {error}.") from error

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"
