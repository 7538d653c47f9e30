"""A note for the formats that know only unbroken spans."""

from dataclasses import replace

from cner_model import Document
from cner_model.annotations.entities import in_pieces


def unbroken(note: Document) -> Document:
    """Each fragment as an entity. The first takes the id, the codes and the relations."""
    broken = [entity for entity in note.entities or () if entity.gaps]
    if not broken:
        return note
    firsts = note.mapped(lambda entity: entity.moved(*entity.fragments[0]))
    others = (
        piece._replace(id=None, codes=())
        for entity in broken
        for piece in list(in_pieces([entity]))[1:]
    )
    # A piece may fall on another entity, and its score must not go and leave the note finished.
    finished = note.finished if note.is_finished else False
    pieces = replace(firsts, entities=(*(firsts.entities or ()), *others), finished=finished)
    return pieces.mapped(lambda entity: entity)
