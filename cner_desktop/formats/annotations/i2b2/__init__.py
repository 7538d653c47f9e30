"""i2b2/VA 2010: a tokenised .txt, with concepts in a .con and assertions in an .ast.

A position is LINE:TOKEN. Lines count from 1, tokens from 0, and the end token is included.
"""

from pathlib import Path

from cner_desktop.formats.annotations.i2b2.reading import read
from cner_desktop.formats.annotations.i2b2.writing import render
from cner_desktop.formats.base import FilesPerNote, Format
from cner_desktop.formats.losses import Detail

_SUFFIXES = (".txt", ".con", ".ast")


def _partners(path: Path) -> list[Path]:
    if path.suffix.lower() not in _SUFFIXES[1:]:
        return []
    beside = [path.with_suffix(suffix) for suffix in _SUFFIXES]
    in_release = path.absolute().parent.parent / "txt" / beside[0].name
    return beside if beside[0].exists() else [*beside, in_release]


FORMAT = Format(
    name="i2b2",
    title="i2b2 concept files",
    patterns=("*.con", "*.ast", "*.txt"),
    read=read,
    partners=_partners,
    writer=FilesPerNote(_SUFFIXES, render),
    loses=(Detail.SCORE, Detail.ANNOTATOR, Detail.PATIENT, Detail.METADATA),
)
