"""What the tests of other tools' formats share."""

from cner_desktop.formats import WRITABLE, Report, write_documents
from cner_model import Document, Entity
from cner_model.annotations.entities import Relation

TEXT = "Stopped warfarin 5 mg for a rash."
DRUG, DOSE, RASH = Entity(8, 16, "drug"), Entity(17, 21, "dose"), Entity(28, 32, "problem")
NOTE = Document("n", TEXT, (DRUG, DOSE, RASH), (Relation("detail", DRUG, DOSE),))


def export(name, folder, *notes, report=None, **options):
    out = folder / f"out{getattr(WRITABLE[name].writer, 'suffix', '')}"
    write_documents(notes, out, WRITABLE[name], report or Report(), **options)
    return out


def links(note):
    return [(r.source.words(note.text), r.type, r.target.words(note.text)) for r in note.relations]
