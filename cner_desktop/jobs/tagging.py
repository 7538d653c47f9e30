"""Runs a model over notes that are in no project."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from cner_model import Document, Tagger


def tag_documents(tagger: Tagger, documents: Iterable[Document]) -> Iterator[Document]:
    """The documents with the model's spans in place of any that they had."""
    notes, read_ahead = tee(documents)
    for spans, note in zip(tagger.tag(each.text for each in read_ahead), notes, strict=True):
        yield replace(note, spans=tuple(spans), finished=False, annotator=None, known_labels=None)
