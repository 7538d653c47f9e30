"""Makes the docs' pictures from the real window, on fictional notes."""

import csv
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtWidgets import QApplication

from cner_desktop.project.project import Project
from cner_desktop.ui.shell.launch import start
from cner_resources import fictional_notes, is_validation_note
from tests.benchmarks.common import ROOT, notes_in
from tests.project.helpers import add
from tests.ui.driver import Driver, click_button, pick, tick_only


def save(widget, name):
    QApplication.processEvents()
    widget.grab().save(str(ROOT / f"docs/images/{name}.png"))


def main(scratch):
    unseen = [
        n for p in fictional_notes() for i, n in enumerate(notes_in(p)) if is_validation_note(i)
    ]
    notes = [replace(note, id=f"note-{number:02}") for number, note in enumerate(unseen, 1)]
    with (scratch / "clinic.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([note.id, f"{7 * n + 3:04}", note.text] for n, note in enumerate(notes))
        csv.writer(file).writerows([["Note ID", "MRN", "Note text"], *rows])
    window = start(QApplication([]), None)
    user = Driver(window)
    user.preferences.name = "Ana"
    user.work_on(project := Project.create(scratch / "Clinic.cner", "Ana"))

    user.will_answer(lambda dialog: (save(dialog, "table"), dialog.accept()))
    user.drop(scratch / "clinic.csv")
    user.wait_for_jobs()
    add(project, *notes[1:21])
    user.wait_for_jobs()
    user.focus_text()
    user.press(*["Space"] * 9)
    window.statusBar().clearMessage()
    save(window, "review")

    def present_problems(dialog):
        pick(dialog, "Format", "xlsx")
        tick_only(dialog, "problem", "present")
        save(dialog, "export")
        dialog.reject()

    user.will_answer(present_problems)
    user.choose("export")

    user.choose("fine-tune")
    training = user.dialog("Fine-tune the model")
    click_button(training, "Start")
    user.wait_for_jobs()
    save(training, "training")
    training.hide()

    first = notes[0]
    other = [*first.entities[:2], *first.entities[3:]]
    other[4] = other[4].moved(first.text.rindex(" ", 0, other[4].end) + 1, other[4].end)
    add(project, first, annotator="Ben")
    add(project, replace(first, entities=tuple(other)), annotator="Cy")
    user.choose("adjudicate")
    user.wait_for(lambda: user.is_adjudicating)
    user.focus_text()
    user.press("Space")
    save(window, "adjudication")
    user.leave()


if __name__ == "__main__":
    (ROOT / "docs/images").mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        main(Path(folder))
