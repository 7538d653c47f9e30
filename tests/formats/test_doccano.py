import json
from dataclasses import replace

import pytest

from cner_desktop.formats import read_documents
from tests.formats.tool_files import NOTE, TEXT, export, links

PLAIN = replace(NOTE, id="plain", relations=())


def records(*notes, folder):
    return [json.loads(line) for line in export("doccano", folder, *notes).read_text().splitlines()]


def test_without_relations_the_plain_form_stays(tmp_path):
    label = [[8, 16, "drug"], [17, 21, "dose"], [28, 32, "problem"]]
    assert records(PLAIN, folder=tmp_path) == [{"id": "plain", "text": TEXT, "label": label}]


def test_one_relation_puts_the_whole_file_in_the_longer_form(tmp_path, report):
    plain, raw, linked = records(PLAIN, NOTE.unlabelled(), NOTE, folder=tmp_path)
    assert (list(plain), list(raw)) == (["id", "text", "entities", "relations"], ["id", "text"])
    assert linked["entities"][0] == {"id": 4, "start_offset": 8, "end_offset": 16, "label": "drug"}
    assert linked["relations"] == [{"id": 1, "from_id": 4, "to_id": 5, "type": "detail"}]
    assert [path.name for path in tmp_path.iterdir()] == ["out.jsonl"]
    assert list(read_documents([tmp_path], report)) == [PLAIN, NOTE.unlabelled(), NOTE]


@pytest.mark.parametrize(
    ("relation", "cause"),
    [
        ({"from_id": 0, "to_id": 9, "type": "x"}, "its end, 9, is not among"),
        ({"from_id": 0, "to_id": 2, "type": "x"}, "several spans have the id 2"),
        ({"from_id": 0, "to_id": 1}, "it lacks a type"),
        ([0, 1, "x"], "it lacks a type"),
    ],
)
def test_a_relation_that_cannot_be_read_is_refused(read, report, relation, cause):
    entities = [
        {"id": id, "start_offset": start, "end_offset": end, "label": "a"}
        for id, start, end in [(0, 8, 16), (1, 17, 21), (2, 0, 7), (2, 28, 32)]
    ]
    relations = [{"from_id": "0", "to_id": 1.0, "type": "detail"}, relation]
    (note,) = read(
        {"d.jsonl": json.dumps({"text": TEXT, "entities": entities, "relations": relations})}
    )
    assert (links(note), note.is_finished) == ([("warfarin", "detail", "5 mg")], False)
    (fault,) = report.faults
    assert f"d.jsonl, line 1, relation 2: {cause}" in fault
