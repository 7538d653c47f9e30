import json
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.notes import note
from tests.ui.driver import LEFT, PLAIN, click_button, named, pick, rows_in

NOTES = [
    replace(note(name, "A [rash|problem] on [atorvastatin|treatment]."), patient=patient, date=date)
    for name, patient, date in (
        ("a", "P10", "2024-01-01"),
        ("b", "P2", "2024-03-01"),
        ("c", "P3", "2024-02-01"),
    )
]


def click_note(user, row, modifier=PLAIN):
    table = named(user.window, "Notes")
    place = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), LEFT, modifier, place)


def exported(user, out, source=None):
    def choose(dialog):
        pick(dialog, "Format", "jsonl")
        if source is not None:
            named(dialog, "From").setCurrentIndex(source)
        dialog.accept()

    user.will_answer(choose, out, "OK")
    user.choose("export")
    user.wait_for_dialogs()
    return [json.loads(line)["id"] for line in out.read_text().splitlines()]


def test_notes_are_selected_together_exported_and_removed(reviewing, tmp_path):
    user = reviewing(*NOTES)
    click_note(user, 2, Qt.KeyboardModifier.ControlModifier)
    assert (user.sees("2 notes selected"), user.note.name) == (True, "a")
    assert exported(user, tmp_path / "two.jsonl") == ["a", "c"]
    user.will_answer("Remove them")
    click_button(user.window, "Remove…")
    user.wait_for(lambda: user.remark == "Removed 2 notes.")
    assert (user.listed_notes(), user.note.name, user.sees("selected")) == (["b"], "b", False)
    user.press("Ctrl+Z")
    assert user.listed_notes() == ["a", "b", "c"]


def test_the_list_sorts_and_an_export_follows_it(reviewing, tmp_path):
    user = reviewing(*NOTES)
    pick(user.window, "Order", "Newest first")
    named(user.window, "Filter the notes").setText("patient: P")
    user.wait_for(lambda: user.listed_notes() == ["b", "c", "a"])
    assert rows_in(user.window, "Notes")[0] == ("b, new, Patient P2 · 2024-03-01",)
    named(user.window, "Filter the notes").setText("P3")
    user.wait_for(lambda: user.listed_notes() == ["c"])
    assert exported(user, tmp_path / "listed.jsonl", source=1) == ["c"]


def test_shortcuts_work_from_the_search_box_and_typing_stays(reviewing):
    user = reviewing(*NOTES)
    user.press("Ctrl+F")
    pick(user.window, "Order of the places", "By patient")
    user.type("statin")
    user.press("Return")
    user.wait_for(lambda: user.selected == "statin")
    assert rows_in(user.window, "Places found")[0][0].startswith("b P2 2024-03-01")
    user.press("Ctrl+D")
    assert (user.note.name, user.note.flagged) == ("b", True)
    user.press("Ctrl+Z", "Ctrl+PgDown")
    box = named(user.window, "Search the notes")
    assert (user.note.name, box.text(), box.hasFocus()) == ("c", "statin", True)
    assert "flagged" not in rows_in(user.window, "Notes")[1][0]
    user.press("Ctrl+A", "Backspace")
    pick(user.window, "Search within a label", "problem")
    user.wait_for(
        lambda: user.sees("3 places") and "rash" in rows_in(user.window, "Places found")[0][0]
    )
    assert user.selected is None
    user.press("Escape")
    assert user.view.hasFocus()
