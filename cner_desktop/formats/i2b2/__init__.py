"""i2b2/VA 2010: a tokenised .txt, with concepts in a .con and assertions in an .ast.

A position is LINE:TOKEN. Lines count from 1, tokens from 0, and the end token is included.
"""

from cner_desktop.formats.base import FilesPerNote, Format
from cner_desktop.formats.i2b2.reading import read
from cner_desktop.formats.i2b2.writing import render

FORMAT = Format(
    name="i2b2",
    title="i2b2 concept files",
    patterns=("*.con", "*.ast", "*.txt"),
    read=read,
    writer=FilesPerNote((".txt", ".con", ".ast"), render),
)
