"""One note with fragments, attributes, codes, relations and a kept file."""

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_model import Code, Document, Entity, Relation

TEXT = "Stopped warfarin 5 big mg daily for left knee pain"
DRUG = Entity(8, 16, "treatment", {"use": "stopped"}, codes=(Code("RxNorm", "11289"),), id="T7")
DOSE = Entity(17, 25, "dose", gaps=((18, 23),), id="T2")
OFTEN = Entity(26, 31, "frequency", id="T3")
OF_DOSE, OF_OFTEN = Relation("detail", DRUG, DOSE, id="R4"), Relation("detail", DRUG, OFTEN)
NOTE = Document("a", TEXT, (DRUG, DOSE, OFTEN), (OF_DOSE, OF_OFTEN), kept={"brat": "#1 whatever"})
LINKS = {("warfarin", "5 mg"), ("warfarin", "daily")}


def gold(project, **options):
    (note,) = export_documents(project, Report(), **options)
    return note


def links(relations):
    return {(each.source.words(TEXT), each.target.words(TEXT)) for each in relations}


def content(note):
    bare = note.mapped(lambda each: each._replace(person=None, model=None))
    return (
        bare.entities,
        [each._replace(person=None, model=None) for each in bare.relations],
        note.kept,
    )


def changed(old, new):
    return NOTE.mapped(lambda each: new if each == old else each)
