from dataclasses import replace

from cner_desktop.app.background.intake import RENAME
from cner_desktop.app.finding.finder import Finder
from cner_desktop.formats import WRITABLE, Report, write_documents
from cner_desktop.project.review.finding.ordering import Order
from cner_desktop.project.review.notes import NoteFilter, note_ids, status_counts
from cner_desktop.project.storage.backups import list_backups
from tests.notes import note
from tests.project.helpers import add, label_id, marked

NOTES = [note(name, "Some [rash|problem].") for name in "abc"]


def test_selected_notes_are_flagged_in_one_step_and_keep_their_status(reviewing):
    user = reviewing(*NOTES, note("done", "[Rash|problem]", score=None))
    project, before = user.session.project, status_counts(user.session.project)
    user.workspace.notes.select([2, 4])
    user.do("flag")
    assert (note_ids(project, NoteFilter(flagged=True)), status_counts(project)) == ([2, 4], before)
    user.do("flag")
    assert user.remarks[-1] == "Unflagged 2 notes."
    user.do("undo")
    assert note_ids(project, NoteFilter(flagged=True)) == [2, 4]


def test_what_a_filter_hides_is_not_removed(reviewing):
    user = reviewing(*NOTES, note("done", "[Rash|problem]", score=None))
    user.do("select-notes")
    user.workspace.notes.filter_by_status("Unfinished")
    user.will_answer("Remove them")
    user.do("remove-note")
    user.wait()
    assert "Remove the 3 selected notes? Nobody has worked" in user.heard[0]
    assert note_ids(user.session.project) == [4]


def test_an_import_is_removed_with_its_work_named_and_is_undone(reviewing):
    user = reviewing(*NOTES)
    project = user.session.project
    add(project, NOTES[0], *(note(name, "[CT|test] done.", score=None) for name in "xy"))
    add(project, note("z", "A [rash|problem]."))
    user.wait()
    user.session.open_note(4)
    user.will_answer(lambda imports: imports[1], "Remove them")
    user.do("remove-import")
    user.wait()
    assert "2 notes finished by ana\n  • 2 confirmed spans" in user.heard[0]
    assert (user.listed_notes(), user.session.note.name) == (["a", "b", "c", "z"], "z")
    assert "before-removal" in [each.reason for each in list_backups(project.path)]
    user.do("undo")
    assert marked(project) == {"x": {"CT": "test"}, "y": {"CT": "test"}}


def test_new_notes_take_their_place_in_a_sorted_list(reviewing):
    user = reviewing(*(replace(each, patient=p) for each, p in zip(NOTES, "931", strict=True)))
    user.workspace.notes.put_in_order(Order.PATIENT)
    user.wait()
    add(user.session.project, replace(NOTES[0], id="new", patient="2"))
    user.wait()
    assert user.listed_notes() == ["c", "new", "b", "a"]


def test_going_blind_takes_suggestions_out_of_the_search_at_once(reviewing):
    user = reviewing(NOTES[0], note("done", "[Rash|problem]", score=None))
    finder = Finder(user.session)
    finder.look_within(label_id(user.session.project, "problem"), None)
    user.wait()
    assert [hit.note for hit in finder.hits] == ["a", "done"]
    user.do("blind")
    assert finder.hits == []
    user.wait()
    assert [hit.note for hit in finder.hits] == ["done"]


def test_clashing_labels_are_imported_under_another_name(reviewing, tmp_path):
    user = reviewing(note("n", "[Rash|problem]", score=None))
    theirs = note("n", "[Rash|test]", score=None)
    write_documents([theirs], path := tmp_path / "theirs.jsonl", WRITABLE["jsonl"], Report())
    user.will_answer(RENAME, "ben")
    user.workspace.intake.add([path])
    user.wait()
    assert "under another name" in user.heard[0]
    assert "--" not in user.heard[0]
    assert marked(user.session.project, "ben") == {"n": {"Rash": "test"}}
