"""What holds of every other tool's format."""

from dataclasses import replace

import pytest
from hypothesis import given, settings

from cner_desktop.formats import WRITABLE, Report, read_documents
from cner_desktop.formats.annotations.common.pieces import unbroken
from cner_desktop.formats.losses import Detail
from cner_model import Document, Entity
from cner_model.annotations.entities import Code, Relation
from tests.formats.tool_files import DOSE, DRUG, NOTE, TEXT, export, links
from tests.strategies import meaning, rich_documents

TOOLS = ["label-studio", "doccano", "prodigy", "xmi", "ehost"]
WITH_ATTRIBUTES = [name for name in TOOLS if name != "doccano"]
CODES_HELD = {
    "prodigy": lambda codes: codes,
    "xmi": lambda codes: tuple(code._replace(name="") for code in codes[:1]),
}


def out_and_back(name, folder, note):
    report = Report()
    (back,) = read_documents([export(name, folder, note, report=report)], report)
    assert report.faults == []
    return back


def held_by(name, note):
    lost = WRITABLE[name].loses
    note = (unbroken(note, Report()) if Detail.FRAGMENTS in lost else note).mapped(
        lambda each: each._replace(
            attributes={} if Detail.ATTRIBUTE in lost else each.attributes,
            codes=CODES_HELD.get(name, lambda codes: ())(each.codes),
        )
    )
    if Detail.RELATION_ATTRIBUTE in lost:
        return replace(note, relations=tuple(r._replace(attributes={}) for r in note.relations))
    return note


@pytest.mark.parametrize("name", TOOLS)
def test_all_that_a_format_holds_comes_back(name, tmp_path_factory):
    @settings(max_examples=40, derandomize=True)
    @given(rich_documents())
    def check(note):
        back = out_and_back(name, tmp_path_factory.mktemp("trip"), note)
        assert (meaning(back), back.is_finished) == (meaning(held_by(name, note)), True)

    check()


@pytest.mark.parametrize("name", WITH_ATTRIBUTES)
def test_any_name_or_value_of_an_attribute_comes_back(name, tmp_path):
    names = ["label", "text", "value", "begin", "type", "identifier", "Governor", "meta", "next"]
    names += ["cner_label", "a b", "a_b", "a_x20_b", "größe", "2nd", "xmlns", "status"]
    attributes = dict.fromkeys(names, "absent") | {"note": 'a\r\nb\t<"&">', "count": "2"}
    drug = DRUG._replace(attributes=attributes)
    note = Document("n", TEXT, (drug, DOSE), (Relation("to", drug, DOSE, attributes),))
    assert meaning(out_and_back(name, tmp_path, note)) == meaning(held_by(name, note))


@pytest.mark.parametrize("name", [*TOOLS, "conll"])
def test_a_scored_relation_alone_keeps_a_note_unfinished(name, tmp_path):
    note = replace(NOTE, relations=(NOTE.relations[0]._replace(score=0.5),))
    assert not out_and_back(name, tmp_path, note).is_finished


def test_the_first_piece_of_a_broken_entity_takes_its_relations(report):
    first = Entity(0, 4, "a", {"x": "y"}, codes=(Code("s", "1"),), id="T1")
    broken, other = first.at([(0, 4), (9, 12)]), Entity(5, 8, "b")
    note = unbroken(Document("n", TEXT, (broken, other), (Relation("to", other, broken),)), report)
    assert note.entities == (first, other, Entity(9, 12, "a", {"x": "y"}))
    assert note.relations == (Relation("to", other, first),)


def test_entities_that_share_a_piece_keep_their_own_relations(report):
    arm, hip = Entity.of([(0, 4), (5, 8)], "site"), Entity.of([(0, 4), (9, 12)], "site")
    pain = Entity(13, 17, "sign")
    relations = Relation("at", pain, arm), Relation("at", pain, hip)
    note = unbroken(Document("n", "left arm hip pain", (arm, hip, pain), relations), report)
    assert links(note) == [("pain", "at", "arm"), ("pain", "at", "hip")]
    assert report.notices == {"Pieces that spans share, written once": 1}


def test_relations_that_become_one_are_counted(report):
    left, hip, pain = Entity(0, 4, "site"), Entity(9, 12, "site"), Entity(13, 17, "sign")
    both = Entity.of([(0, 4), (9, 12)], "site")
    relations = Relation("at", pain, left), Relation("at", pain, both)
    note = unbroken(Document("n", "left arm hip pain", (left, both, hip, pain), relations), report)
    assert links(note) == [("pain", "at", "left")]
    assert report.notices["Relations between shared pieces, written once"] == 1


EVERYTHING = {
    **dict.fromkeys(("Assertions", "Attributes", "Discontinuous spans", "Relations"), 1),
    **dict.fromkeys(("Attributes of relations", "Annotators' names", "Patient ids", "Dates"), 1),
    **dict.fromkeys(("Scores of spans", "Scores of attributes", "Scores of relations"), 1),
    "Codes": 2,
    "Metadata values": 1,
    "Lines from other": 1,
}
ABOUT_THE_NOTE = "Annotators' names", "Patient ids", "Dates", "Metadata values"
MARKED = "Assertions", "Attributes", "Relations"


def lost_but(*held):
    return {kind: count for kind, count in EVERYTHING.items() if kind not in held}


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("conll", EVERYTHING),
        ("doccano", lost_but("Relations", *ABOUT_THE_NOTE)),
        ("label-studio", lost_but(*MARKED, *ABOUT_THE_NOTE, "Scores of spans")),
        ("prodigy", {"Discontinuous spans": 1, "Lines from other": 1}),
        ("xmi", lost_but(*MARKED, "Attributes of relations") | {"Codes": 1, "Names of codes": 1}),
        (
            "ehost",
            lost_but(*MARKED, "Attributes of relations", "Discontinuous spans", "Annotators' names")
            | {"Codes": 1},
        ),
        ("csv", {"Scores of attributes": 1, "Lines from other": 1}),
        ("html", {"Lines from other": 1}),
    ],
)
def test_an_export_counts_what_it_cannot_hold(name, lost, tmp_path, report):
    codes = Code("UMLS", "C0043031", "Warfarin"), Code("RxNorm", "11289")
    attributes = {"use": "stopped", "assertion": "absent"}
    drug = DRUG._replace(attributes=attributes, codes=codes, score=0.5, scores={"use": 0.5})
    broken = Entity.of([(0, 7), (28, 32)], "problem")
    relation = Relation("for", drug, broken, {"sure": "yes"}, score=0.5)
    about = {"annotator": "ana", "patient": "7", "date": "2024-03-18", "meta": {"a": "b"}}
    note = Document("n", TEXT, (broken, drug), (relation,), kept={"other": "x"}, **about)
    export(name, tmp_path, note, report=report)
    counted = {
        what.split(" left out")[0].split(" written")[0]: n for what, n in report.notices.items()
    }
    assert (counted, report.faults) == (lost, [])
