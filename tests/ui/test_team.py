import csv
import json

from cner_desktop.project.project import Project
from cner_model import Document
from tests.notes import note
from tests.ui.driver import click_button, named, rows_in, tick_only, words_in

TEXT = "Severe chest pain and fever. Gave aspirin."


def test_three_annotators_from_dealing_to_training(reviewing, cner, tiny_model, tmp_path):
    user = reviewing(*(Document(f"n{number}", TEXT) for number in range(3)))
    lead = user.project.path

    def deal(dialog):
        named(dialog, "People").setText("ben, cy, di")
        named(dialog, "Done twice").setValue(100)
        tick_only(dialog, "Blind")
        assert "3 notes will be done twice." in words_in(dialog)
        click_button(dialog, "Choose")

    (tmp_path / "out").mkdir()
    user.will_answer(deal, tmp_path / "out", "OK")
    user.choose("deal")
    user.wait_for_dialogs()

    marked = {
        "ben": {"chest pain": "1", "fever": "1", "aspirin": "3"},
        "cy": {"Severe chest pain": "1", "fever": "1", "aspirin": "3"},
        "di": {"chest pain": "1", "fever": "1", "aspirin": "2"},
    }
    for person, path in zip(marked, sorted((tmp_path / "out").glob("*.cner")), strict=True):
        user.open(path)
        assert user.sees(f"Annotator: {person}")
        for _ in range(2):
            assert (user.is_blind, user.spans()) == (True, [])
            for words, key in marked[person].items():
                user.drag_over(user.edges(words))
                user.press(key)
            user.press("Ctrl+Return")
    user.open(lead)
    for path in sorted((tmp_path / "out").glob("*.cner")):
        user.will_answer(path, "OK")
        user.choose("take-back")
        user.wait_for_dialogs()
    assert "2 finished by di" in user.heard[-1]
    assert user.spans(confirmed=True) == []

    pairs = json.loads(cner("agreement", lead, "--json").stdout)["pairs"]
    assert [round(3 * pair["exact_f1"]) for pair in pairs] == [2, 2, 1]
    user.choose("agreement")
    shown = user.dialog("Agreement")
    assert rows_in(shown, "By pair")[0][2] == "0.667"
    shown.close()
    assert "annotators disagree: 3" in cner("export", lead, tmp_path / "none").stderr

    user.choose("adjudicate")
    user.wait_for(lambda: user.is_adjudicating)
    for _ in range(3):
        assert ("fever", "problem") in user.spans(confirmed=True)
        user.press("Ctrl+Return")
        assert "undecided" in user.remark
        while user.spans(confirmed=False):
            if user.selected_mark is None:
                user.press("Alt+Down")
            wanted = user.span(user.selected_mark)
            user.press(
                "Space" if wanted in (("chest pain", "problem"), ("aspirin", "treatment")) else "X"
            )
        user.press("Ctrl+Return")
    assert user.sees("3 of 3 finished")
    user.choose("close")

    assert cner("export", lead, tmp_path / "gold").returncode == 0
    assert len({path.read_text() for path in (tmp_path / "gold").glob("*.con")}) == 1
    assert "|Adjudicated|3|" in cner("report", lead).stdout.replace(" ", "")
    cner("export", lead, tmp_path / "cy", "--annotator", "cy")
    assert all("severe" in path.read_text() for path in (tmp_path / "cy").glob("*.con"))
    assert cner("train", lead, "--from", tiny_model, "--out", tmp_path / "m").returncode == 0
    assert json.loads((tmp_path / "m/model.json").read_text())["training"]["data"]["spans"] == 9


def test_the_history_is_shown_and_saved(reviewing, tmp_path):
    user = reviewing(note("=n", "[Rash|problem]"))
    user.press("Tab", "N")
    user.choose("note-audit")
    user.will_answer(tmp_path / "history.csv")
    click_button(user.dialog("History"), "Save")
    with (tmp_path / "history.csv").open(encoding="utf-8-sig", newline="") as file:
        latest = next(csv.DictReader(file))
    assert (latest["Person"], latest["Note"], latest["Action"]) == (
        "ana",
        "'=n",
        "Set the assertion",
    )
    assert latest["Details"].startswith("problem 0-4 absent")


def test_the_name_is_asked_for_once(user, tmp_path):
    user.preferences.name = None
    user.work_on(Project.create(tmp_path / "first.cner", "ana"))

    def type_name(dialog):
        dialog.setTextValue("Dr Ben")
        dialog.accept()

    user.will_answer(type_name)
    click_button(user.notice("under the name ana"), "Change")
    assert user.sees("Annotator: Dr Ben")
    user.will_answer(tmp_path / "second.cner")
    user.choose("new")
    assert (user.project.user, user.notices) == ("Dr Ben", [])
