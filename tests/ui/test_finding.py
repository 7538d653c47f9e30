from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QDialog, QLineEdit, QTextEdit

from cner_desktop.project.review.notes import comments_on
from cner_desktop.ui import opening
from cner_desktop.ui.guide import GuideDialog
from cner_desktop.ui.menus import ACTIONS
from cner_desktop.ui.theme import DARK, LIGHT, current_colours
from cner_model import Document, Span
from tests.ui.driver import click_button, note, words_in

NOTES = (
    replace(note("a", "Chest [pain|problem] and [fever|problem]."), meta={"Ward": "East"}),
    note("b", "[Aspirin|treatment] for [fever|problem].", score=None),
    note("c", 'A fever, "NOT" bad. [Aspirin|test] level.', score=None),
)


def listed(user):
    rows = user.workspace.notes.rows
    return [rows.note(position).name for position in range(rows.rowCount())]


def test_the_note_list_filters_and_shows_progress(reviewing):
    user = reviewing(*NOTES)
    notes = user.workspace.notes
    assert notes.progress.text() == "2 of 3 finished"
    notes.shown.setCurrentText("Finished")
    assert listed(user) == ["b", "c"]
    notes.label.setCurrentText("test")
    assert listed(user) == ["c"]
    notes.label.setCurrentIndex(0)
    notes.shown.setCurrentText("Flagged")
    user.press("Ctrl+D")
    assert listed(user) == ["a"]
    notes.shown.setCurrentIndex(0)
    notes.words.setText("ward: east")
    user.wait_for(lambda: listed(user) == ["a"])


def test_a_note_leaves_a_filtered_list_and_comes_back_to_its_place(reviewing):
    user = reviewing(*(Document(name, "Seen today.") for name in "abc"))
    user.session.set_blind(True)
    notes = user.workspace.notes
    notes.shown.setCurrentText("Unfinished")
    user.press("Ctrl+D")
    assert listed(user) == ["a", "b", "c"]
    user.window.menus["finish"].trigger()
    assert (listed(user), user.session.note.name) == (["b", "c"], "b")
    assert notes.progress.text() == "1 of 3 finished · 2 listed"
    user.press("Ctrl+Z")
    assert listed(user) == ["a", "b", "c"]


def test_the_span_panel_sorts_filters_and_sets_the_order_of_review(reviewing):
    scores = {"fever": 0.9, "cough": 0.5, "chill": 0.7}
    spans = [Span(6 * n, 6 * n + 5, "problem", None, s) for n, s in enumerate(scores.values())]
    user = reviewing(Document("n", " ".join(scores), tuple(spans)))
    panel = user.workspace.spans
    panel.table.horizontalHeader().setSortIndicator(3, Qt.SortOrder.AscendingOrder)
    assert [panel.rows.cell(mark, 0) for mark in panel.rows.marks] == ["cough", "chill", "fever"]
    panel.table.setFocus()
    panel.table.selectRow(1)
    user.press("Space")
    assert (user.spans(confirmed=True), user.selected) == ([("chill", "problem")], "fever")
    panel.words.setText("COU")
    assert [mark.start for mark in panel.rows.marks] == [6]


@pytest.mark.parametrize(("typed", "notes"), [("feve", "abc"), ('"NOT" b', "c"), ("a OR b*", "")])
def test_search_takes_what_is_typed_as_text(reviewing, typed, notes):
    user = reviewing(*NOTES)
    panel = user.workspace.search
    invitation = panel.count.text()
    user.press("Ctrl+F")
    user.type(typed)
    user.wait_for(lambda: panel.count.text() != invitation)
    assert "".join(hit.note for hit in panel.hits.hits) == notes
    for name in notes:
        user.press("Return")
        assert (user.session.note.name, user.selected) == (name, typed)


def test_the_consistency_view_leads_to_each_exception(reviewing):
    user = reviewing(*NOTES)
    panel = user.workspace.checks
    user.choose("checks")
    user.wait_for(panel.phrases.rowCount)
    assert [panel.phrases.item(row, 1).text() for row in range(2)] == [
        "treatment 1, test 1",
        "problem 1, not marked 1",
    ]
    panel.phrases.selectRow(1)
    panel.hits.setCurrentRow(1)
    assert (user.session.note.name, user.selected) == ("c", "fever")


def test_a_comment_that_is_left_half_typed_stays_with_its_note(reviewing):
    user = reviewing(*NOTES)
    user.press("Ctrl+M")
    user.type("<b>Ask</b> the ward")
    user.press("Ctrl+PgDown")
    project = user.session.project
    assert [each.text for each in comments_on(project, 1)] == ["<b>Ask</b> the ward"]
    assert comments_on(project, 2) == []


def test_removing_a_note_says_what_still_holds_it_and_can_be_undone(reviewing):
    user = reviewing(*NOTES)
    user.will_answer("Remove it")
    user.choose("remove-note")
    assert "Backups, exports and models" in user.heard[0]
    assert (listed(user), user.session.note.name) == (["b", "c"], "b")
    user.press("Ctrl+Z")
    assert (listed(user), user.session.note.name) == (["a", "b", "c"], "a")


def test_removing_a_label_in_use_is_counted_and_undone(reviewing):
    """Peers' case 15."""
    user = reviewing(NOTES[2])

    def remove_test(dialog):
        dialog.table.selectRow(1)
        click_button(dialog, "Remove")
        dialog.accept()

    user.will_answer(remove_test, "Remove it")
    user.press("Ctrl+L")
    assert "1 in 1 note" in user.heard[1]
    assert user.spans() == []
    user.press("Ctrl+Z")
    assert user.spans() == [("Aspirin", "test")]


def test_labels_are_added_renamed_keyed_and_merged(reviewing):
    user = reviewing(NOTES[1])

    def edit(dialog):
        dialog.new_name.setText("R&D drug")
        click_button(dialog, "Add")
        dialog.key.setCurrentText("Key 9")
        dialog.key.activated.emit(dialog.key.currentIndex())
        click_button(dialog, "Rename")
        dialog.table.selectRow(2)
        click_button(dialog, "Merge")
        dialog.accept()

    def rename(dialog):
        dialog.setTextValue("drug")
        dialog.accept()

    def merge(dialog):
        dialog.findChild(QComboBox).setCurrentText("drug")
        dialog.accept()

    user.will_answer(edit, rename, merge)
    user.press("Ctrl+L", "Tab", "Tab", "9")
    assert user.spans() == [("Aspirin", "drug"), ("fever", "drug")]


def test_a_project_reopens_where_it_was_left(reviewing):
    user = reviewing(NOTES[0], note("long", "Some [rash|problem] today.\n" * 300))
    user.press("Ctrl+PgDown")
    user.view.scroll_to_top(3400)
    assert user.view.visible_range()[0] == 3400
    path = user.session.project.path
    user.choose("close")
    assert user.window.welcome.recent.item(0, 0).text() == "study"
    opening.open_project(user.window, path)
    user.wait_for(lambda: user.view.visible_range()[0] > 0)
    assert (user.session.note.name, user.view.visible_range()[0]) == ("long", 3400)


def test_zoom_and_theme_are_kept(reviewing):
    user = reviewing(*NOTES)
    pitch = user.view.line_pitch
    user.press("Ctrl+=")
    user.choose("theme-dark")
    assert (user.view.line_pitch > pitch, current_colours()) == (True, DARK)
    saved = user.window.preferences.load()
    assert (saved.text_points, saved.theme) == (13, "dark")
    user.choose("theme-light")
    assert current_colours() is LIGHT


def test_no_two_actions_share_a_key_and_the_sheet_lists_them(reviewing):
    keys = [key for action in ACTIONS for key in action.keys]
    assert len(keys) == len(set(keys))
    user = reviewing(*NOTES)
    user.press("F1")
    sheet = words_in(user.window.findChild(QDialog))
    assert all(a.title.replace("&", "").rstrip("…") in sheet for a in ACTIONS if a.keys)


def test_the_guide_is_a_key_away_and_shows_markup_as_text(reviewing):
    user = reviewing(*NOTES)
    user.press("G")
    guide = user.window.findChild(GuideDialog)
    assert "treatment" in guide.page.toPlainText()
    click_button(guide, "Edit")
    guide.source.setPlainText("# Ours\n\nMark <b>all</b> drugs.")
    click_button(guide, "Save")
    assert guide.page.toPlainText() == "Ours\nMark <b>all</b> drugs."


def test_the_workspace_fits_a_small_screen_and_every_input_has_a_name(reviewing):
    user = reviewing(replace(NOTES[0], id="long " * 100, meta={"about": "more " * 200}))
    least = user.window.minimumSizeHint()
    assert least.width() <= 1366
    assert least.height() <= 700
    for kind in (QLineEdit, QComboBox, QTextEdit, QAbstractItemView):
        shown = [each for each in user.workspace.findChildren(kind) if each.isVisible()]
        assert all(each.accessibleName() for each in shown if not each.inherits("QHeaderView"))
