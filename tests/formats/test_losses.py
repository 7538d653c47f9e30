import json

import pytest

from cner_desktop.formats import WRITABLE, Report, read_documents, write_documents
from cner_model import Document, Entity
from cner_model.annotations.entities import Code, Relation
from cner_model.annotations.schemes import Known

DRUG = Entity(
    0, 7, "treatment", {"use": "given"}, codes=(Code("a", "1"),), score=0.5, scores={"use": 0.5}
)
PAIN = Entity(12, 26, "problem", {"assertion": "present"}, gaps=((16, 22),))
KNOWN = Known(*map(frozenset, [("treatment", "problem"), ("use", "assertion"), ("TrAP", "PIP")]))
NOTE = Document(
    "n",
    "Aspirin for left knee pain",
    (DRUG, PAIN),
    (Relation("TrAP", DRUG, PAIN, {"sure": "yes"}, score=0.5),),
    annotator="ana",
    patient="007",
    date="2024-03-18",
    meta={"a": "b", "c": "d"},
    known=KNOWN,
    kept={"other": "one\ntwo\nthree"},
)
ABOUT_THE_NOTE = {
    "Scores of spans": 1,
    "Scores of attributes": 1,
    "Scores of relations": 1,
    "Annotators' names": 1,
    "Patient ids": 1,
    "Dates": 1,
    "Metadata values": 2,
    "Lines from other": 3,
}
I2B2_ALSO = {"Attributes": 1, "Codes": 1, "Discontinuous spans": 1, "Attributes of relations": 1}


@pytest.mark.parametrize(
    ("name", "lost"),
    [("jsonl", {}), ("brat", ABOUT_THE_NOTE), ("i2b2", ABOUT_THE_NOTE | I2B2_ALSO)],
)
def test_an_export_counts_what_it_cannot_hold(name, lost, tmp_path, report):
    write_documents([NOTE], tmp_path / "out", WRITABLE[name], report)
    kinds = {
        what.split(" left out")[0].split(" written")[0]: n for what, n in report.notices.items()
    }
    assert kinds == lost


@pytest.mark.parametrize(
    ("name", "known"),
    [("brat", KNOWN), ("i2b2", KNOWN._replace(attributes=frozenset({"assertion"})))],
)
def test_an_export_is_finished_under_only_what_it_holds(name, known, tmp_path):
    note = Document("n", "Rash", (), known=KNOWN)
    write_documents([note], tmp_path / "out", WRITABLE[name], Report())
    (back,) = read_documents([tmp_path / "out"], Report())
    assert back.known == known


def test_a_marker_that_knows_only_labels_is_read(read):
    marker = {"notes": {"n": {"id": "n/1", "label_set": 0}}, "label_sets": [["a"]], "files": {}}
    (note,) = read({"n.txt": "Rash", "n.ann": "", "cner-export.json": json.dumps(marker)})
    assert (note.id, note.known) == ("n/1", Known(frozenset("a")))


@pytest.mark.parametrize(
    "damage", [{"notes": {"n": {"relation_set": 3}}}, {"spellings": {"problem": "test"}}]
)
def test_a_damaged_marker_finishes_nothing(read, report, damage):
    (note,) = read({"n.txt": "Rash", "n.ann": "", "cner-export.json": json.dumps(damage)})
    assert (note.is_finished, "marker is damaged" in report.faults[0]) == (False, True)
