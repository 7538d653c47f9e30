import json
from dataclasses import replace

import pytest

from cner_model.annotations.entities import Relation
from cner_model.annotations.schemes import Attribute, Scheme
from tests.formats.tool_files import DOSE, DRUG, NOTE, RASH, TEXT, export, links


def result(id, entity, kind="labels", tag="label", **answer):
    value = {"start": entity.start, "end": entity.end, "text": entity.words(TEXT)}
    answer = answer or {"labels": [entity.label]}
    return {"id": id, "from_name": tag, "to_name": "text", "type": kind, "value": value | answer}


def link(source="a", target="b", **more):
    return {"type": "relation", "from_id": source, "to_id": target, **more}


@pytest.fixture
def task(read):
    def run(*results):
        results = [*results, result("a", DRUG), result("b", DOSE)]
        tasks = [{"data": {"text": TEXT}, "annotations": [{"result": results}]}]
        (note,) = read({"t.json": json.dumps(tasks)})
        return note

    return run


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"direction": "right", "labels": ["x"]}, [("warfarin", "x", "5 mg")]),
        ({"direction": "left", "labels": ["x"]}, [("5 mg", "x", "warfarin")]),
        (
            {"direction": "bi", "labels": ["x"]},
            [("warfarin", "x", "5 mg"), ("5 mg", "x", "warfarin")],
        ),
        ({"labels": ["x", "y"]}, [("warfarin", "x", "5 mg"), ("warfarin", "y", "5 mg")]),
        ({"labels": []}, [("warfarin", "related", "5 mg")]),
        ({}, [("warfarin", "related", "5 mg")]),
    ],
)
def test_a_relation_follows_its_direction_and_labels(task, report, stated, expected):
    assert (links(task(link(**stated))), report.faults) == (expected, [])


def test_a_relation_reaches_each_label_of_a_region(task):
    note = task(result("c", RASH, labels=["problem", "sign"]), link("a", "c"))
    assert [each.target.label for each in note.relations] == ["problem", "sign"]


def test_every_kind_of_answer_about_a_region_is_an_attribute(task, report):
    note = task(
        result("a", DRUG, "choices", "negation", choices=["yes"]),
        result("a", DRUG, "choices", "route", choices=["oral", "iv"]),
        result("a", DRUG, "textarea", "why", text=["bleeding"]),
        result("a", DRUG, "number", "days", number=0),
        result("a", DRUG, "number", "mg", number=2.5),
        result("a", DRUG, "datetime", "since", datetime="2024-03-18"),
        result("a", DRUG, "taxonomy", "class", taxonomy=[["Blood", "Anticoagulant"]]),
        {"id": "a", "from_name": "stars", "type": "rating", "value": {"rating": 4}},
        result("c", RASH, "taxonomy", taxonomy=[["Skin", "Rash"]]) | {"meta": {"text": ["new"]}},
        {"id": "d", "from_name": "kind", "type": "choices", "value": {"choices": ["letter"]}},
    )
    drug, dose, rash = note.entities
    assert drug.attributes == {
        "assertion": "absent",
        "route": "oral; iv",
        "why": "bleeding",
        "days": "0",
        "mg": "2.5",
        "since": "2024-03-18",
        "class": "Blood / Anticoagulant",
        "stars": "4",
    }
    assert (dose, rash.label, rash.attributes) == (DOSE, "Skin / Rash", {"meta": "new"})
    assert (report.notices, report.faults) == ({"Results of other kinds left out": 1}, [])


def test_regions_without_ids_keep_their_own_answers(task):
    answer = result(None, RASH, "choices", "size", choices=["large"])
    note = task(result(None, RASH), result(None, RASH.moved(0, 7)), answer)
    assert [each.start for each in note.entities if each.attributes] == [RASH.start]


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ([link("a", "z")], "its end, z, is not among"),
        ([link(direction="up")], "it is not a relation"),
        ([{"type": "relation", "from_id": "a"}], "it is not a relation"),
        ([link(), result("a", RASH)], "several spans have the id a"),
        ([result("c", RASH, "choices", choices=["x"])], 'with no "labels"'),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(task, report, results, cause):
    note = task(*results)
    (fault,) = report.faults
    assert "t.json, item 1, result 1: " in fault
    assert (cause in fault, note.relations, note.is_finished) == (True, (), False)


def results_of(note, folder):
    (task,) = json.loads(export("label-studio", folder, note).read_text())
    return task["annotations"][0]["result"]


def test_one_link_holds_every_type_between_two_regions(tmp_path):
    stated = [
        ("x", DRUG, DOSE),
        ("y", DRUG, DOSE),
        ("related", DRUG, RASH),
        ("related", RASH, DRUG),
    ]
    note = replace(NOTE, relations=tuple(Relation(*each) for each in stated))
    assert results_of(note, tmp_path)[3:] == [
        link("span1", "span2", direction="right", labels=["x", "y"]),
        link("span1", "span3", direction="bi", labels=[]),
    ]


def test_free_text_goes_to_a_text_area_and_no_tag_takes_the_labels_name(tmp_path):
    drug = DRUG._replace(attributes={"why": "bleeding", "label": "off"})
    scheme = Scheme(attributes=(Attribute("why", free_text=True),))
    note = replace(NOTE, entities=(drug,), relations=(), scheme=scheme)
    assert results_of(note, tmp_path) == [
        result("span1", DRUG),
        result("span1", DRUG, "textarea", "why", text=["bleeding"]),
        result("span1", DRUG, "choices", "cner_label", choices=["off"]),
    ]


def test_json_min_is_named_with_the_export_to_choose(read, report):
    region = {"start": 0, "end": 4, "text": "Rash", "labels": ["problem"]}
    files = {"n.json": json.dumps([{"id": 1, "text": "Rash", "label": [region]}])}
    assert read(files) == []
    assert [note.text for note in read(files, ignore_labels=True)] == ["Rash"]
    (fault,) = report.faults
    assert ("Label Studio's JSON-MIN" in fault, "export as JSON instead" in fault) == (True, True)
