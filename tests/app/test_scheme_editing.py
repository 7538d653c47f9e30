"""Changing the scheme with a preview, choosing one for a new project, and finding a label."""

import pytest

from cner_desktop.app.host.screens import Screen
from cner_desktop.app.scheme.drafts import AttributeDraft, ValueDraft, value_drafts
from cner_desktop.app.scheme.editing import ADD, REPLACE, SchemeEditor
from cner_desktop.app.scheme.finding import LabelFinder
from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.scheme import looks
from cner_desktop.project.scheme.setting import set_scheme
from cner_desktop.project.team.handing_out import hand_out
from cner_model import Document, Entity, Scheme
from cner_model.annotations.built_in import CHART_REVIEW, I2B2
from cner_model.annotations.scheme_files import load_scheme
from cner_model.annotations.schemes import Label, RelationType
from tests.notes import marked, note
from tests.project.helpers import add, label_id

CHART = marked(
    "a",
    "[Aspirin|treatment|use=given|detail>d] [75 mg|dose|@d], [warfarin|treatment|use=stopped]. "
    "No [rash|problem|assertion=absent].",
)
CHANGE = "Make the change"


@pytest.fixture
def editor(user, tmp_path):
    project = Project.create(tmp_path / "study.cner", "ana", CHART_REVIEW)
    add(project, CHART)
    user.app.work_on(project)
    return SchemeEditor(user.session, user)


def gold(editor):
    return next(iter(export_documents(editor.project, Report())))


def values(editor):
    return [each.attributes for each in gold(editor).entities if each.attributes]


def change(editor, attribute, *, renamed=(), without=(), **changed):
    old = editor.session.scheme.attribute(attribute)
    rows = [
        each._replace(name=dict(renamed).get(each.name, each.name))
        for each in value_drafts(old)
        if each.name not in without
    ]
    draft = AttributeDraft(old.name, rows, old.free_text, old.default, old.labels)
    editor.put_attribute(old, draft._replace(**changed))
    editor.session.scheduler.run_until_idle()


def test_a_change_that_touches_no_work_asks_nothing_and_undoes(user, editor):
    rows = [ValueDraft(" left ", key="Shift+L"), ValueDraft("right", "R")]
    editor.put_attribute(None, AttributeDraft("side", rows, default=" left ", labels=("test",)))
    user.wait()
    side = user.session.scheme.attribute("side")
    assert (side.values, side.default, side.labels) == (("left", "right"), "left", ("test",))
    assert (side.keys, side.titles) == ({"left": "Shift+L"}, {"right": "R"})
    user.do("undo")
    assert (user.session.scheme.attribute("side"), editor.may_undo) == (None, False)


def test_work_follows_a_renamed_attribute_and_its_merged_values(user, editor):
    before = gold(editor), user.session.scheme
    user.will_answer(CHANGE)
    change(editor, "use", renamed={"stopped": "given"}, name="status")
    assert "use becomes status on 2 annotations" in user.heard[0]
    assert "stopped becomes given on 1 annotation" in user.heard[0]
    assert values(editor)[:2] == [{"status": "given"}] * 2
    assert gold(editor).known.attributes == {"assertion", "status"}
    user.do("undo")
    assert (gold(editor), user.session.scheme) == before


def test_relations_follow_their_renamed_type_and_outlast_narrower_ends(user, editor):
    user.will_answer(CHANGE)
    narrower = RelationType("has", ("test",), ("value",))
    editor.put_relation(user.session.scheme.relation("detail"), narrower)
    user.wait()
    assert "ends of 1 relation, which will be kept" in user.heard[0]
    assert user.session.scheme.relations == (narrower,)
    done = gold(editor)
    assert ([each.type for each in done.relations], done.known.relations) == (["has"], {"has"})


@pytest.mark.parametrize("answer", [CHANGE, "Cancel"])
def test_removing_a_value_warns_that_it_would_pass_for_the_default(user, editor, answer):
    doubted = Entity(3, 8, "problem", {"assertion": "possible"})
    add(editor.project, Document("b", "No fever", (doubted._replace(score=0.9),), finished=False))
    add(editor.project, Document("c", "No fever", (doubted,)))
    with pytest.raises(EditRefusedError, match="would pass for present"):
        change(editor, "assertion", without=["absent"])
    user.will_answer(answer)
    change(editor, "assertion", without=["possible"])
    for line in (
        "It deletes 1 value of assertion = possible.",
        "1 span will have no assertion, and may be mistaken for its default, present.",
        "1 suggestion will lose assertion = possible, and be accepted as present.",
    ):
        assert line in user.heard[0]
    assert ("possible" in user.session.scheme.attribute("assertion").values) == (answer == "Cancel")


def test_names_that_suggestions_or_models_use_cannot_change(user, editor):
    with pytest.raises(EditRefusedError, match="Shown as"):
        change(editor, "assertion", renamed={"absent": "no"})
    stopped = Entity(0, 7, "treatment", {"use": "stopped"}, score=0.9)
    add(editor.project, Document("b", "Heparin", (stopped,), finished=False))
    user.will_answer("OK")
    change(editor, "use", renamed={"stopped": "held"})
    assert "stopped cannot be renamed" in user.heard[0]
    assert "stopped" in user.session.scheme.attribute("use").values


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"name": " "}, "1 to 60"),
        ({"name": "Assertion"}, "called Assertion already"),
        ({"values": []}, "Add a value"),
        ({"values": [ValueDraft("a"), ValueDraft("a ")]}, "listed twice"),
        ({"values": [ValueDraft("a", key="Z"), ValueDraft("b", key="Z")]}, "the key Z"),
        ({"labels": ()}, "Tick a label"),
    ],
)
def test_a_faulty_attribute_is_refused_with_its_cause(editor, changed, cause):
    with pytest.raises(EditRefusedError, match=cause):
        change(editor, "use", **changed)


def test_removing_a_label_counts_the_relations_that_go_with_it(user, editor):
    user.will_answer("Remove it")
    editor.remove_label(user.session.labels.named("dose"))
    user.wait()
    assert "1 span of the label dose.\nIt deletes 1 relation to or from" in user.heard[0]
    assert gold(editor).relations == ()


@pytest.mark.parametrize(("answer", "relations"), [(REPLACE, 0), (ADD, 1)])
def test_a_loaded_scheme_replaces_the_projects_or_adds_to_it(user, editor, answer, relations):
    user.will_answer(answer)
    editor.load("i2b2", I2B2)
    user.wait()
    assert "It deletes 2 values of use." in user.heard[0]
    assert len(user.session.scheme.relations) - 8 == len(gold(editor).relations) == relations


def test_a_saved_scheme_starts_another_project_that_files_only_add_to(user, editor, tmp_path):
    scheme = user.session.scheme
    user.will_answer(tmp_path / "study.cner")
    editor.save()
    saved = tmp_path / "study.cner.toml"
    assert load_scheme(saved) == scheme
    user.will_answer(saved, tmp_path / "second")
    user.do("new-file")
    assert user.session.scheme == scheme
    user.will_answer(tmp_path / "third")
    user.do("new-concepts")
    add(user.session.project, marked("n", "[Rash|sign]"), scheme_from_files=True)
    assert user.session.scheme.label_names == ("problem", "test", "treatment", "sign")


def test_a_scheme_that_changes_during_the_preview_is_not_overwritten(user, editor, monkeypatch):
    def agree_late(*question, **options):
        add(editor.project, marked("n", "[Left|side]"))
        monkeypatch.undo()
        return REPLACE

    monkeypatch.setattr(user, "ask", agree_late)
    user.will_answer("OK")
    editor.load("i2b2", I2B2)
    user.wait()
    assert "changed meanwhile" in user.heard[0]
    assert {"side", "dose"} <= user.session.scheme.known.labels


def test_a_hand_out_cannot_rename_what_the_lead_could_not_take_back(user, editor, tmp_path):
    (handout,) = hand_out(editor.project, {"ben": [1]}, tmp_path)
    user.app.open_project(handout.path)
    user.will_answer("OK")
    change(SchemeEditor(user.session, user), "use", name="status")
    assert "only the lead's can rename" in user.heard[0]


def test_a_label_is_found_by_any_part_of_its_name_and_recent_ones_come_first(reviewing):
    user = reviewing(note("n", "Rash on the arm", score=None))
    names = "Biological_structure", "Biological_attribute", "Sign_symptom", "Age", "Dosage"
    set_scheme(project := user.session.project, Scheme(tuple(map(Label, names))))

    def found(typed):
        return [e.name for e in LabelFinder(user.session, user.workspace.reviewer).matches(typed)]

    user.do("find-label")
    assert Screen.FIND_LABEL not in user.screens
    assert found("bio") == ["Biological_attribute", "Biological_structure"]
    assert found("BIO st") == found("ruct") == found("bs") == ["Biological_structure"]
    user.select("arm")
    for name in ("Dosage", "Biological_structure"):
        LabelFinder(user.session, user.workspace.reviewer).choose(label_id(project, name))
    assert user.spans() == [("arm", "Biological_structure")]
    assert found("")[:3] == ["Biological_structure", "Dosage", "Age"]
    assert (found("ag"), found("age")) == (["Dosage", "Age"], ["Age", "Dosage"])
    looks.set_hidden(project, label_id(project, "Biological_structure"), True)
    assert (found("bio"), len(user.spans())) == (["Biological_attribute"], 1)
    user.do("undo")
    assert len(found("bio")) == 2
