"""Corpora in schemes that the bundled model never saw.

Those in `schemes` are invented, model-written and model-labelled, by writers who saw neither the
code nor the training notes.
"""

import re
from pathlib import Path

from cner_model import Document, Entity
from cner_model.text.alignment import aligned
from tests.benchmarks.common import DATA, notes_in
from tests.notes import marked

_SCHEMES = Path(__file__).with_name("schemes")


def maccrobat():
    """Its own labels, as its authors' annotators gave them: unbroken spans, in order of name."""
    notes = sorted(notes_in(DATA / "public/maccrobat"), key=lambda note: note.id)
    return [note.mapped(lambda entity: None if entity.gaps else entity) for note in notes]


def invented(name):
    _, *parts = re.split(r"(?m)^=== (\w+)\n", (_SCHEMES / f"{name}.txt").read_text("utf-8"))
    return [marked(*note) for note in zip(parts[::2], parts[1::2], strict=True)]


def with_dates():
    """MACCROBAT under `concepts`, from the bundled model's training labels, and its own `Date`."""
    concepts = {note.id: note for note in notes_in(DATA / "training/maccrobat.jsonl")}
    notes = []
    for note in maccrobat():
        ours = next(each for name, each in concepts.items() if name.endswith(note.id))
        dates = (Entity(*each[:3]) for each in note.entities if each.label == "Date")
        both = Document(note.id, note.text, (*aligned(ours, note.text).entities, *dates))
        notes.append(both.mapped(lambda entity: entity._replace(id=None)))
    return notes
