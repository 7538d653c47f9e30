import json
from dataclasses import replace

import pytest

from cner_desktop.app.lead import tracker
from cner_desktop.app.lead.grid import Grid
from cner_desktop.app.merging import merge_files
from cner_desktop.project.corpus.consistency import inconsistencies
from cner_desktop.project.corpus.versions import note_versions
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.insight import gather_insight
from cner_desktop.project.review.notes import NoteFilter, note_ids, note_named
from cner_desktop.project.team.dealing import excuse
from cner_desktop.project.team.handing_out import hand_out
from cner_desktop.project.team.progress import State, compared, read_progress
from cner_model import Document, Entity
from cner_model.annotations.built_in import CHART_REVIEW
from tests.notes import marked
from tests.project.helpers import add, finish_with, label_id, merge, review
from tests.project.study import returned_study


@pytest.fixture
def lead(user, tmp_path):
    """Has just taken the files back."""
    project, files = returned_study(tmp_path)
    user.app.work_on(project)
    user.will_answer("Close")
    merge_files(user.session, files)
    user.wait()
    return user


def go_to(user, name):
    user.session.open_note(note_named(user.session.project, name))


def states(user):
    grid = Grid(user.session, user.workspace.tracker, user.workspace.switch)
    return {row.name: row.progress.state for row in map(grid.row, range(len(grid.ids)))}


def test_a_merge_shows_the_lead_the_true_state(lead):
    assert states(lead) == {
        "agreed": "gold",
        "alone": "gold",
        "differs": "disputed",
        "waits": "waiting",
        "begun": "started",
        "dealt": "dealt",
        "spare": "new",
    }
    assert lead.workspace.tracker.totals.summary() == (
        "2 of 7 notes gold · 1 disputed · 1 waiting · 1 started · 1 dealt · 2 flagged"
    )
    assert lead.workspace.notes.progress() == (2, 7)
    assert lead.spans() == [("Fever", "problem")]
    lead.workspace.notes.filter_by_status("Flagged")
    assert lead.listed_notes() == ["alone", "differs"]


def test_status_gives_the_same(lead, cner):
    path = lead.session.project.path
    told = json.loads(cner("status", path, "--json").stdout)
    assert {each["id"]: each["state"] for each in told["notes"]} == states(lead)
    assert told["people"]["ben"] == {
        "dealt": 5,
        "awaited": 1,
        "started": 1,
        "finished": 4,
        "disputed": 1,
        "gold": 2,
        "flagged": 1,
    }
    lines = [" ".join(line.split()) for line in cner("status", path).stdout.splitlines()]
    assert "differs disputed finished finished, flagged" in lines


def test_the_grid_filters_and_leads_to_a_version(lead):
    grid = Grid(lead.session, lead.workspace.tracker, lead.workspace.switch)

    def listed(*filters):
        grid.filter_by(*filters)
        return [grid.row(position).name for position in range(len(grid.ids))]

    assert listed("Flagged") == ["alone", "differs"]
    assert listed("Dealt, not started", "cy") == ["waits", "dealt"]
    assert listed("Not dealt or begun") == ["spare"]
    assert listed("Gold", None, "alo") == ["alone"]
    assert listed("Flagged", "cy") == ["differs"]
    grid.open(0, "cy")
    assert (lead.session.note.name, lead.spans()) == ("differs", [("aspirin", "test")])


def test_lists_checks_and_the_dashboard_follow_the_switch(lead):
    project, switch = lead.session.project, lead.workspace.switch

    def seen():
        labelled = note_ids(project, NoteFilter(label_id=label_id(project, "treatment")))
        mixed = [each.phrase for each in inconsistencies(project)]
        concepts = gather_insight(project).concepts.total()
        return lead.workspace.notes.progress()[0], len(labelled), mixed, concepts

    assert seen() == (2, 0, [], 2)
    switch.show_person("ben")
    assert seen() == (4, 1, ["Fever", "aspirin"], 5)
    switch.show_own()
    assert seen() == (0, 0, [], 0)


def test_a_view_refuses_edits_and_leaves_the_users_own_work_as_it_was(lead):
    project, switch = lead.session.project, lead.workspace.switch
    switch.show_own(note_named(project, "spare"))
    lead.select("aspirin")
    lead.workspace.reviewer.apply_label(label_id(project, "test"))
    for show in (switch.show_gold, lambda note_id: switch.show_person("ben", note_id)):
        show(note_named(project, "agreed"))
        assert not any(map(lead.may, ("accept", "reject", "finish", "flag", "reopen")))
        lead.select("Fever")
        for edit in (
            lambda: lead.workspace.reviewer.apply_label(label_id(project, "test")),
            project.undo,
        ):
            with pytest.raises(EditRefusedError, match="read-only"):
                edit()
    switch.show_own(note_named(project, "spare"))
    assert lead.spans(confirmed=True) == [("aspirin", "test")]
    lead.do("undo")
    assert lead.spans(confirmed=True) == []


def test_gold_is_not_disputed_by_accident(lead):
    lead.workspace.switch.show_own()
    go_to(lead, "alone")
    assert any("finished by ben" in each and "dispute" in each for each in lead.notices)
    lead.will_answer("Show the gold")
    lead.do("finish")
    assert (lead.spans(), states(lead)["alone"]) == ([("Fever", "problem")], "gold")
    lead.do("gold")
    lead.session.set_blind(True)
    lead.will_answer("Finish mine too")
    lead.do("finish")
    assert states(lead)["alone"] == "disputed"
    go_to(lead, "spare")
    assert not any("This note is" in each for each in lead.notices)


def test_a_look_at_a_version_leaves_adjudication_where_it_was(lead):
    go_to(lead, "differs")
    assert lead.spans() == []
    lead.session.notices.answer("other versions", "Adjudicate it")
    lead.workspace.switch.show_person("cy")
    go_to(lead, "alone")
    lead.workspace.switch.show_own()
    assert (lead.session.is_adjudicating, lead.session.note.name) == (True, "differs")
    assert states(lead)["alone"] == "gold"
    corrections.finish(lead.session.note)
    lead.do("gold")
    assert lead.workspace.notes.progress() == (3, 7)


def test_blind_work_stays_blind(lead, tmp_path):
    project, switch = lead.session.project, lead.workspace.switch
    switch.show_person("ben", note_id := note_named(project, "differs"))
    (mine,) = hand_out(project, {"ana": [note_id]}, tmp_path / "more", blind=True)
    assert lead.spans() == []
    assert note_ids(project, NoteFilter(label_id=label_id(project, "treatment"))) == []
    assert "aspirin" not in [each.phrase for each in inconsistencies(project)]
    with pytest.raises(EditRefusedError, match="blind"):
        switch.adjudicate(note_id)
    go_to(lead, "alone")
    assert lead.spans() == [("Fever", "problem")]
    lead.do("blind")
    assert lead.spans() == []
    with pytest.raises(EditRefusedError, match="Blind mode"):
        switch.show_gold()
    with Project.open(mine.path, "ana") as handout:
        add(handout, marked("theirs", "[Rash|problem]"), annotator="di")
    lead.app.open_project(mine.path)
    assert not any(map(lead.may, ("people", "gold", "whose-work")))


def test_states_are_those_that_export_goes_by(tmp_path):
    project, files = returned_study(tmp_path)
    rival = files[0].with_name("copy.cner")
    rival.write_bytes(files[0].read_bytes())
    for path, label in ((rival, "test"), (files[0], "treatment")):
        with Project.open(path, "ben") as theirs:
            finish_with(theirs, "alone", aspirin=label)
    with project:
        merge(project, *files, rival)
        corrections.reopen(review(project, "agreed"))
        for _ in range(2):
            found = compared(project, read_progress(project))
            assert found[note_named(project, "alone")].at("conflict") == ["ben"]
            for note in note_versions(project, list(found)):
                said = [found[note.note_id].state is each for each in list(State)[:3]]
                assert said == [note.gold is not None, note.is_disputed, note.is_waiting]
            if found[note_named(project, "waits")].state is State.WAITING:
                excuse(project, "cy")


def test_agreed_gold_has_relations_and_all_that_anyone_said(user, tmp_path, monkeypatch):
    monkeypatch.setattr(tracker, "_COMPARED_AT_ONCE", 1)
    project = Project.create(tmp_path / "study.cner", "ana", CHART_REVIEW)
    notes = [marked(name, "[Aspirin|treatment|detail>d] [81 mg|dose|@d]") for name in "abc"]
    denied = Document("d", "No rash", (Entity(3, 7, "problem", {"assertion": "absent"}),))
    add(project, *notes, replace(denied, entities=(Entity(3, 7, "problem"),)), annotator="ben")
    add(project, *notes, denied, annotator="cy")
    user.app.work_on(project)
    user.do("gold")
    user.wait()
    assert user.workspace.notes.progress() == (4, 4)
    assert [(r.source.start, r.target.start) for r in user.session.relations] == [(0, 8)]
    go_to(user, "d")
    assert [each.assertion for each in user.session.index.marks] == ["absent"]
