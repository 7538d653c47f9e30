import json
import re

import pytest

from tests.formats.tool_files import NOTE, TEXT, export, links

TOKENS = [{"start": word.start(), "end": word.end()} for word in re.finditer(r"\w+|\.", TEXT)]
DRUG = {"start": 8, "end": 16, "token_start": 1, "token_end": 1, "label": "drug"}
DOSE = {"start": 17, "end": 21, "token_start": 2, "token_end": 3, "label": "dose"}
STOPPED = {"start": 0, "end": 7, "token_start": 0, "token_end": 0, "label": None}
DETAIL = {"head": 1, "child": 3, "head_span": DRUG, "child_span": DOSE, "label": "detail"}
BY_TOKEN = {"head": 1, "child": 2, "label": "detail"}


@pytest.fixture
def task(read):
    def run(*relations, **more):
        fields = {"text": TEXT, "tokens": TOKENS, "spans": [DRUG, DOSE], "answer": "accept"}
        (note,) = read({"p.jsonl": json.dumps(fields | {"relations": relations} | more)})
        return note

    return run


@pytest.mark.parametrize(
    ("relation", "more"),
    [
        (DETAIL, {}),
        (DETAIL | {"child_span": DOSE | {"label": "since renamed"}}, {}),
        (DETAIL, {"spans": [DRUG]}),
        (DETAIL, {"spans": [DRUG, DOSE, DOSE]}),
        (BY_TOKEN, {"tokens": None}),
        (BY_TOKEN, {"spans": [DRUG, {"start": 17, "end": 21, "label": "dose"}]}),
        (
            {"type": "detail", "from": "a", "to": "b"},
            {"spans": [DRUG | {"id": "a"}, DOSE | {"id": "b"}]},
        ),
    ],
)
def test_a_relation_finds_its_spans(task, report, relation, more):
    note = task(relation, **more)
    assert [each.label for each in note.entities] == ["drug", "dose"]
    assert (links(note), note.is_finished, report.faults) == (
        [("warfarin", "detail", "5 mg")],
        True,
        [],
    )


@pytest.mark.parametrize("end", [{"head": 0, "head_span": STOPPED}, {"head": 0, "head_span": None}])
def test_a_bare_token_arrives_as_a_span_and_goes_back_bare(task, report, tmp_path, end):
    note = task(DETAIL | end)
    assert (note.entities[0].label, links(note)) == ("token", [("Stopped", "detail", "5 mg")])
    assert list(report.notices.values()) == [1]
    written = json.loads(export("prodigy", tmp_path, note).read_text())
    assert (written["spans"], written["relations"][0]["head_span"]) == ([DRUG, DOSE], STOPPED)


def test_a_relation_goes_out_in_prodigys_shape(tmp_path):
    assert json.loads(export("prodigy", tmp_path, NOTE).read_text())["relations"] == [DETAIL]


def test_only_an_accepted_task_is_finished_with_its_relations(task):
    rejected, open = task(DETAIL, answer="reject"), task(DETAIL, answer=None, _task_hash=1)
    assert (rejected.entities, rejected.relations) == (None, ())
    assert (len(open.relations), open.is_finished) == (1, False)


@pytest.mark.parametrize(
    ("relation", "more", "cause"),
    [
        (DETAIL | {"label": ""}, {}, "it has no label"),
        (BY_TOKEN | {"head": 99}, {}, "it names token 99"),
        (BY_TOKEN | {"head": -1}, {}, "it names token -1"),
        ({"label": "detail"}, {}, "it is not a relation with a head"),
        (
            BY_TOKEN,
            {"spans": [DRUG, DOSE, DRUG | {"label": "x"}]},
            "its head could be span 1 or span 3",
        ),
        (DETAIL, {"spans": [DRUG | {"text": "heparin"}, DOSE]}, "its end, span 1, is not among"),
        ("detail", {}, "it is not a relation"),
    ],
)
def test_a_relation_that_cannot_be_read_is_refused(task, report, relation, more, cause):
    note = task(relation, **more)
    assert (note.relations, note.is_finished) == ((), False)
    assert f"p.jsonl, line 1, relation 1: {cause}" in report.faults[-1]
