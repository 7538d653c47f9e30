"""Names in an export's folder: our own files, and those of notes, whose ids may be any text."""

import re
import unicodedata

from cner_desktop.formats.io.sources import is_hidden

# Lies in a folder while an export moves its files in, one by one.
UNFINISHED_FILE = "UNFINISHED-EXPORT"
MARKER_FILE = "cner-export.json"

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]|^[. -]|[. ]$')
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
# In bytes, leaving room for a folder within Windows' 260 characters.
_LONGEST = 120


class FileNames:
    """Safe on every system, and distinct even where case is ignored."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def stem_for(self, note_id: str) -> str:
        stem = _UNSAFE.sub("_", note_id.encode()[:_LONGEST].decode(errors="ignore"))
        if not stem or _RESERVED_ON_WINDOWS.fullmatch(stem) or is_hidden(stem):
            stem = f"_{stem}"
        candidate, number = stem, 1
        while (folded := unicodedata.normalize("NFC", candidate).casefold()) in self._taken:
            number += 1
            candidate = f"{stem}-{number}"
        self._taken.add(folded)
        return candidate
