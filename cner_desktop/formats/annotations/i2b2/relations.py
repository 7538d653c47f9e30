"""What a .rel line means. It gives two places, in either order, and not their concepts' types."""

from collections.abc import Sequence
from itertools import product

from cner_desktop.formats.io.report import Report
from cner_model import Document, Entity
from cner_model.annotations.built_in import I2B2
from cner_model.annotations.entities import Relation

# The key of `Document.kept` that lists the relations whose lines gave their target first.
KEPT_AS = "i2b2"


def readings(type: str, firsts: Sequence[Entity], seconds: Sequence[Entity]) -> list[Relation]:
    """What a line means, given the concepts at each of its places. Several, if that is unclear.

    One of the eight runs from its treatment or test, or else from the earlier problem.
    """
    ours = [[each for each in end if each.label in I2B2.label_names] for end in (firsts, seconds)]
    either_way = (Relation(type, *ends) for a, b in product(*ours) for ends in ((a, b), (b, a)))
    fitting: dict[frozenset[Entity], Relation] = {}
    for each in sorted(filter(I2B2.permits, either_way), key=lambda each: each.key):
        fitting.setdefault(frozenset((each.source, each.target)), each)
    as_stated = (Relation(type, *ends) for ends in product(firsts[:2], seconds[:2]))
    return list(fitting.values() or as_stated)


def kept_line(relation: Relation) -> str:
    source, target = relation.source, relation.target
    return f"{source.start}-{source.end} {target.start}-{target.end} {relation.type}"


def still_turned(note: Document, _report: Report) -> str:
    """The kept lines whose relations the note still has."""
    held = set(map(kept_line, note.relations))
    return "\n".join(line for line in note.kept[KEPT_AS].splitlines() if line in held)
