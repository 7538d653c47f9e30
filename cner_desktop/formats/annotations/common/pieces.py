"""A note for the formats that know only unbroken spans."""

from collections import Counter
from dataclasses import replace

from cner_desktop.formats.io.report import Report
from cner_model import Document, Entity
from cner_model.annotations.entities import in_pieces


def unbroken(note: Document, report: Report) -> Document:
    """Each fragment as an entity. One of them takes the id, the codes and the relations."""
    entities = note.entities or ()
    if not any(entity.gaps for entity in entities):
        return note
    pieces = list(in_pieces(entities))
    uses = Counter(piece.key for piece in pieces)

    def own_piece(entity: Entity) -> Entity:
        # In "left knee and hip", "left" is also a piece of the other entity.
        return min(in_pieces([entity]), key=lambda piece: uses[piece.key])

    moved = note.mapped(own_piece)
    plain = (piece._replace(id=None, codes=()) for piece in pieces)
    # A piece may fall on another entity, and its score must not go and leave the note finished.
    finished = note.finished if note.is_finished else False
    whole = replace(moved, entities=(*(moved.entities or ()), *plain), finished=finished)
    merged = len(note.relations) - len(moved.relations)
    report.notice("Pieces that spans share, written once", note.id, count=len(pieces) - len(uses))
    report.notice("Relations between shared pieces, written once", note.id, count=merged)
    return whole.mapped(lambda entity: entity)
