"""i2b2/VA 2010: a tokenised .txt, with concepts in .con, assertions in .ast and relations in .rel.

A position is LINE:TOKEN. Lines count from 1, tokens from 0, and the end token is included.
"""

from pathlib import Path

from cner_desktop.formats.annotations.i2b2.reading import read
from cner_desktop.formats.annotations.i2b2.relations import KEPT_AS, still_turned
from cner_desktop.formats.annotations.i2b2.writing import render
from cner_desktop.formats.base import FilesPerNote, Format, KeptFile
from cner_desktop.formats.losses import Detail, all_but

_SUFFIXES = (".txt", ".con", ".ast", ".rel")


def _partners(path: Path) -> list[Path]:
    if path.suffix.lower() not in _SUFFIXES[1:]:
        return []
    beside = [path.with_suffix(suffix) for suffix in _SUFFIXES]
    if beside[0].exists():
        return beside
    release = path.absolute().parent.parent
    # A .rel gives no types, so it cannot be read without its concepts.
    folders = ("concept", "concepts") if path.suffix.lower() == ".rel" else ()
    concepts = (release / folder / beside[1].name for folder in folders)
    return [*beside, release / "txt" / beside[0].name, *concepts]


FORMAT = Format(
    name=KEPT_AS,
    title="i2b2 concept files",
    patterns=("*.con", "*.ast", "*.rel", "*.txt"),
    read=read,
    partners=_partners,
    writer=FilesPerNote(_SUFFIXES, render),
    loses=all_but(Detail.ASSERTION, Detail.RELATION),
    kept_file=KeptFile(still_turned),
)
