"""Notes for tests, written with their entities in brackets."""

import re

from cner_model import Document, Entity, Relation


def note(id, marked, *, score=0.9):
    """From text such as "No [chest pain|problem]". With no score, the note is finished."""
    text, spans = "", []
    for plain, words, label in re.findall(r"([^\[]*)(?:\[([^|]+)\|(\w+)\])?", marked):
        text += plain + words
        if words:
            held = {"assertion": "present"} if label == "problem" else {}
            spans.append(Entity(len(text) - len(words), len(text), label, held, score=score))
    return Document(id, text, tuple(spans), finished=score is None)


def marked(note_id, marked):
    """A finished note. A mark is `[words|label]`, and marks may nest.

    After the label may come `|attribute=value`, `|@name` and `|relation>name`.
    """
    text, opened, entities, named, links = "", [], [], {}, []
    for part in re.split(r"(\[|\|[^\]]*\])", marked.strip()):
        if part == "[":
            opened.append(len(text))
        elif part.startswith("|"):
            label, *fields = part[1:-1].split("|")
            values = dict(each.split("=") for each in fields if "=" in each)
            entities.append(entity := Entity(opened.pop(), len(text), label, values))
            named |= {each[1:]: entity for each in fields if each.startswith("@")}
            links += [(entity, *each.split(">")) for each in fields if ">" in each]
        else:
            text += part
    relations = tuple(Relation(kind, source, named[name]) for source, kind, name in links)
    return Document(note_id, text, tuple(entities), relations).mapped(lambda entity: entity)
