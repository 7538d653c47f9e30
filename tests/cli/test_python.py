"""`import cner_desktop as cner`, beside the commands that it must agree with."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import cner_desktop as api
from cner_desktop import CnerWarning, Document, Entity, RefusedError
from tests.cli.files import PAIN, TEXT, save

pytestmark = pytest.mark.filterwarnings("error::cner_desktop.CnerWarning")
RASH = Document("n", "Has a rash.", (Entity(4, 10, "problem"),))


def loaded_after(code):
    heavy = "{'torch', 'PySide6', 'sqlalchemy', 'numpy', 'cner_model'}"
    script = f"import sys, cner_desktop as cner; {code}; print(*sorted({heavy} & {{*sys.modules}}))"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_nothing_is_loaded_before_it_is_needed():
    assert loaded_after("pass") == []
    assert loaded_after("cner.write(cner.read('notes'), 'o.jsonl')") == ["cner_model"]
    assert loaded_after("cner.tag(['Rash.'])") == ["cner_model", "numpy"]


def test_it_tags_writes_and_scores_as_the_commands_do(cner):
    save("gold.jsonl", [{"id": "a", "text": TEXT, "spans": [PAIN]}])
    cner("tag", "notes", "--out", "theirs.jsonl")
    tagged = api.tag(api.read("notes"))
    assert api.write(tagged, "ours.jsonl") == 1
    assert Path("ours.jsonl").read_bytes() == Path("theirs.jsonl").read_bytes()
    assert api.load()(TEXT).entities == tagged[0].entities
    scored = api.score("gold.jsonl", tagged)
    printed = cner("evaluate", "gold.jsonl", "ours.jsonl", "--json").stdout
    assert (scored.as_dict(), scored.recall) == (json.loads(printed), 1)
    assert str(scored.errors[0]).startswith('a: spurious: predicted "aspirin')


def test_a_project_gives_its_gold_or_a_persons_work_or_its_suggestions(run):
    agreed = {"id": "agreed", "text": TEXT, "spans": [PAIN]}
    for name, label in (("ben", "problem"), ("cy", "test")):
        disputed = {"id": "disputed", "text": f"{TEXT}Again.", "spans": [PAIN | {"label": label}]}
        save(f"{name}.jsonl", [note | {"annotator": name} for note in (agreed, disputed)])
        run(f"import p {name}.jsonl")
    run("suggest p")
    with pytest.warns(CnerWarning, match="annotators disagree"):
        assert [note.id for note in api.read("p.cner")] == ["agreed"]
    assert [n.entities[0].label for n in api.read("p.cner", annotator="CY")] == ["problem", "test"]
    suggested = api.read("p.cner", suggestions=True)
    assert [note.entities[0].score > 0.5 for note in suggested] == [True, True]
    with pytest.warns(CnerWarning, match="other annotators left out: 2"):
        assert len(api.read("ben.jsonl", "cy.jsonl", annotator="cy")) == 2
    for source in ("p.cner", "ben.jsonl"):
        with pytest.raises(api.CnerError, match="by dee"):
            api.read(source, annotator="dee")


def test_a_refusal_raises_or_warns_at_the_users_line():
    with pytest.raises(RefusedError, match="no such file") as refused:
        api.read("notes", "missing.txt")
    assert len(refused.value.faults) == 1
    with pytest.warns(CnerWarning, match="no such file") as warned:
        assert len(api.read("notes", "missing.txt", strict=False)) == 1
    assert [each.filename for each in warned] == [__file__]
    with pytest.raises(RefusedError, match="gold side named first"):
        api.score(api.tag([RASH]), [RASH], strict=False)


def test_writing_is_whole_or_not_at_all_and_says_what_is_lost():
    notes = [RASH, Document("far", "Rash.", (Entity(0, 99, "problem"),))]
    with pytest.raises(RefusedError, match="outside the text"):
        api.write(notes, "o.jsonl")
    assert not Path("o.jsonl").exists()
    with pytest.warns(CnerWarning):
        assert api.write(notes, "o.jsonl", strict=False) == 2
    with pytest.raises(api.CnerError, match="force=True"):
        api.write([RASH], "o.jsonl")
    with pytest.warns(CnerWarning, match="conll has no place"):
        api.write([Document("n", "Rash", (), patient="7")], "o.jsonl", format="conll", force=True)


def test_training_from_documents_says_what_it_leaves_out(tiny_model, sample_notes):
    notes, events = [*sample_notes[:5], Document("bare", "Rash.")], []
    with pytest.warns(CnerWarning) as warned:
        result = api.train(
            notes,
            "m",
            start_from=str(tiny_model),
            settings={"epochs": 1},
            hold_out=0.2,
            on_event=events.append,
        )
    assert "unlabelled or unfinished: 1 (bare)" in str(warned[0].message)
    assert (result.comparison.notes, len(events) > 3) == (1, True)
    assert api.load(result.folder).description.training["data"]["notes"] == 4
    with pytest.raises(api.CnerError, match="force=True"):
        api.train(notes, "m")


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.tag("One text."),
        lambda: api.tag([None]),
        lambda: api.tag(Path("notes")),
        lambda: api.read(["a.txt", "b.txt"]),
        lambda: api.write([Document("n", "Rash", (Entity(0, 4, "a", {"grade": 5}),))], "o.jsonl"),
        lambda: api.write([Document("n", "Rash", (Entity(0, 4, "a", codes=[("x", "1")]),))], "o"),
        lambda: api.write(RASH, "o.jsonl"),
        lambda: api.score([RASH], ["Has a rash."]),
    ],
)
def test_a_wrong_kind_of_argument_is_named(call):
    with pytest.raises(TypeError, match=r"takes|not a text"):
        call()


def test_entities_share_no_attributes_that_can_be_changed():
    with pytest.raises(TypeError, match="with_attribute"):
        Entity(0, 1, "a").attributes["use"] = "given"
