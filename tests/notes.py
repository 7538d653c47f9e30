"""Notes for tests, written with their entities in brackets."""

import re

from cner_model import Document, Entity


def note(id, marked, *, score=0.9):
    """From text such as "No [chest pain|problem]". With no score, the note is finished."""
    text, spans = "", []
    for plain, words, label in re.findall(r"([^\[]*)(?:\[([^|]+)\|(\w+)\])?", marked):
        text += plain + words
        if words:
            held = {"assertion": "present"} if label == "problem" else {}
            spans.append(Entity(len(text) - len(words), len(text), label, held, score=score))
    return Document(id, text, tuple(spans), finished=score is None)
