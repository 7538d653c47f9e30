from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QLineEdit, QTextEdit

from cner_desktop.project.review.comments import comments_on
from cner_desktop.ui.widgets.theme import DARK, LIGHT, current_colours
from cner_model import Document, Entity
from tests.notes import note
from tests.ui.driver import click_button, named, pick, rows_in, select_row, words_in

NOTES = (
    replace(note("a", "Chest [pain|problem] and [fever|problem]."), meta={"Ward": "East"}),
    note("b", "[Aspirin|treatment] for [fever|problem].", score=None),
    note("c", 'A fever, "NOT" bad. [Aspirin|test] level.', score=None),
)


def test_the_note_list_filters_and_shows_progress(reviewing):
    user = reviewing(*NOTES)
    assert user.sees("2 of 3 finished")
    pick(user.window, "Status", "Finished")
    assert user.listed_notes() == ["b", "c"]
    pick(user.window, "Label", "test")
    assert user.listed_notes() == ["c"]
    pick(user.window, "Label", "Any label")
    pick(user.window, "Status", "Flagged")
    user.press("Ctrl+D")
    assert user.listed_notes() == ["a"]
    pick(user.window, "Status", "All notes")
    named(user.window, "Filter the notes").setText("ward: east")
    user.wait_for(lambda: user.listed_notes() == ["a"])


def test_a_note_leaves_a_filtered_list_and_comes_back_to_its_place(reviewing):
    user = reviewing(*(Document(name, "Seen today.") for name in "abc"))
    user.choose("blind")
    pick(user.window, "Status", "Unfinished")
    user.press("Ctrl+D")
    assert user.listed_notes() == ["a", "b", "c"]
    user.choose("finish")
    assert (user.listed_notes(), user.note.name) == (["b", "c"], "b")
    assert user.sees("1 of 3 finished · 2 listed")
    user.press("Ctrl+Z")
    assert user.listed_notes() == ["a", "b", "c"]


def test_the_span_panel_sorts_filters_and_sets_the_order_of_review(reviewing):
    scores = {"fever": 0.9, "cough": 0.5, "chill": 0.7}
    spans = [Entity(6 * n, 6 * n + 5, "problem", score=s) for n, s in enumerate(scores.values())]
    user = reviewing(Document("n", " ".join(scores), tuple(spans)))
    table = named(user.window, "Spans")
    table.horizontalHeader().setSortIndicator(3, Qt.SortOrder.AscendingOrder)
    assert [row[0] for row in rows_in(user.window, "Spans")] == ["cough", "chill", "fever"]
    table.setFocus()
    table.selectRow(1)
    user.press("Space")
    assert (user.spans(confirmed=True), user.selected) == ([("chill", "problem")], "fever")
    named(user.window, "Filter the spans").setText("COU")
    assert rows_in(user.window, "Spans") == [("cough", "problem", "", "50%")]


@pytest.mark.parametrize(
    ("typed", "notes"), [("feve", "abc"), ('"NOT" b', "c"), ("zebra OR NEAR(", "")]
)
def test_search_takes_what_is_typed_as_text(reviewing, typed, notes):
    user = reviewing(*NOTES)
    user.press("Ctrl+F")
    user.type(typed)
    user.wait_for(lambda: not user.sees("Type a word or a phrase"))
    assert "".join(row[0][0] for row in rows_in(user.window, "Places found")) == notes
    for name in notes:
        user.press("Return")
        assert (user.note.name, user.selected) == (name, typed)


def test_the_consistency_view_leads_to_each_exception(reviewing):
    user = reviewing(*NOTES)
    user.choose("checks")
    user.wait_for(lambda: rows_in(user.window, "Inconsistent phrases"))
    assert [row[1] for row in rows_in(user.window, "Inconsistent phrases")] == [
        "treatment 1, test 1",
        "problem 1, not marked 1",
    ]
    select_row(user.window, "Inconsistent phrases", 1)
    select_row(user.window, "Its places", 1)
    assert (user.note.name, user.selected) == ("c", "fever")


def test_a_comment_that_is_left_half_typed_stays_with_its_note(reviewing):
    user = reviewing(*NOTES)
    user.press("Ctrl+M")
    user.type("<b>Ask</b> the ward")
    user.press("Ctrl+PgDown")
    project = user.project
    assert [each.text for each in comments_on(project, 1)] == ["<b>Ask</b> the ward"]
    assert comments_on(project, 2) == []


def test_removing_a_note_says_what_still_holds_it_and_can_be_undone(reviewing):
    user = reviewing(*NOTES)
    user.will_answer("Remove it")
    user.choose("remove-note")
    assert "Backups, exports and models" in user.heard[0]
    assert (user.listed_notes(), user.note.name) == (["b", "c"], "b")
    user.press("Ctrl+Z")
    assert (user.listed_notes(), user.note.name) == (["a", "b", "c"], "a")


def test_removing_a_label_in_use_is_counted_and_undone(reviewing):
    """Peers' case 15."""
    user = reviewing(NOTES[2])

    def remove_test(dialog):
        select_row(dialog, "Labels", 1)
        click_button(dialog, "Remove")
        user.wait_for(lambda: len(rows_in(dialog, "Labels")) == 2)
        dialog.accept()

    user.will_answer(remove_test, "Remove it")
    user.press("Ctrl+L")
    assert "It deletes 1 span of the label test." in user.heard[1]
    assert user.spans() == []
    user.press("Ctrl+Z")
    assert user.spans() == [("Aspirin", "test")]


def test_labels_are_added_renamed_keyed_and_merged(reviewing):
    user = reviewing(NOTES[1])

    def edit(dialog):
        named(dialog, "New label").setText("R&D drug")
        click_button(dialog, "Add")
        pick(dialog, "Key", "Key 9")
        click_button(dialog, "Rename")
        select_row(dialog, "Labels", 2)
        click_button(dialog, "Merge")
        user.wait_for(lambda: len(rows_in(dialog, "Labels")) == 3)
        dialog.accept()

    def rename(dialog):
        dialog.setTextValue("drug")
        dialog.accept()

    def merge(dialog):
        pick(dialog, "The label to keep", "drug")
        dialog.accept()

    user.will_answer(edit, rename, merge)
    user.press("Ctrl+L", "Tab", "Tab", "9")
    assert user.spans() == [("Aspirin", "drug"), ("fever", "drug")]


def test_a_project_reopens_where_it_was_left(reviewing):
    user = reviewing(NOTES[0], note("long", "Some [rash|problem] today.\n" * 300))
    user.press("Ctrl+PgDown")
    user.scroll_to(3400)
    assert user.top_of_view == 3400
    path = user.project.path
    user.choose("close")
    assert rows_in(user.window, "Recent projects")[0][0] == "study"
    user.open(path)
    user.wait_for(lambda: user.top_of_view > 0)
    assert (user.note.name, user.top_of_view) == ("long", 3400)


def test_zoom_and_theme_are_kept(reviewing):
    user = reviewing(*NOTES)
    pitch = user.line_pitch
    user.press("Ctrl+=")
    user.choose("theme-dark")
    assert (user.line_pitch > pitch, current_colours()) == (True, DARK)
    saved = user.preferences.load()
    assert (saved.text_points, saved.theme) == (13, "dark")
    user.choose("theme-light")
    assert current_colours() is LIGHT


def test_the_sheet_lists_every_key(reviewing):
    user = reviewing(*NOTES)
    user.press("F1")
    sheet = words_in(user.dialog("Shortcuts"))
    assert all(
        a.title.replace("&", "").rstrip("…") in sheet for a in user.actions if a.keys and a.menu
    )


def test_the_guide_is_a_key_away_and_shows_markup_as_text(reviewing):
    user = reviewing(*NOTES)
    user.press("G")
    guide = user.dialog("Labelling guide")
    assert "treatment" in named(guide, "Labelling guide").toPlainText()
    click_button(guide, "Edit")
    named(guide, "The guide, in Markdown").setPlainText("# Ours\n\nMark <b>all</b> drugs.")
    click_button(guide, "Save")
    assert named(guide, "Labelling guide").toPlainText() == "Ours\nMark <b>all</b> drugs."


def test_the_workspace_fits_a_small_screen_and_every_input_has_a_name(reviewing):
    user = reviewing(replace(NOTES[0], id="long " * 100, meta={"about": "more " * 200}))
    least = user.window.minimumSizeHint()
    assert least.width() <= 1366
    assert least.height() <= 700
    for kind in (QLineEdit, QComboBox, QTextEdit, QAbstractItemView):
        shown = [each for each in user.window.findChildren(kind) if each.isVisible()]
        assert all(each.accessibleName() for each in shown if not each.inherits("QHeaderView"))


def test_every_screen_that_a_command_can_ask_for_is_shown(reviewing):
    user = reviewing(*NOTES)
    modal = ["paste", "export", "labels", "accept-above", "models", "deal", "excuse", "agreement"]
    for action in modal:
        user.will_answer(lambda dialog: dialog.reject())
        user.choose(action)
        user.wait_for_dialogs()
    for action, title in {"report": "Corpus report", "audit": "History"}.items():
        user.choose(action)
        click_button(user.dialog(title), "Close")
    for action, name in {"search": "Search the notes", "next-area": "Notes"}.items():
        user.focus_text()
        user.choose("search")
        user.choose(action)
        assert named(user.window, name).hasFocus()


def test_the_span_list_repaints_all_that_a_key_changes(reviewing):
    user = reviewing(note("n", "Some [rash|problem] after [CT|test].\n" * 40))
    table = named(user.window, "Spans").viewport()
    last = user.picture_of(table)
    for key in ("Tab", "Space", "3", "Tab", "N", "Tab", "X", "Ctrl+Z", "Ctrl+End", "1"):
        user.press(key)
        patched = user.picture_of(table)
        assert patched == user.picture_of(table, afresh=True) != last, key
        last = patched
