"""Opens the grid of notes by people on 100,000 notes, all of them dealt among five people."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from sqlalchemy import insert

from cner_desktop.project.project import Project
from cner_desktop.project.storage import tables
from tests.benchmarks.common import seconds_for, show

NOTES, PEOPLE, SPANS = 100_000, ("ben", "cy", "di", "eve", "flo"), 10
# Of every ten notes, one is dealt twice. The first notes are finished, and a third of pairs differ.
FINISHED = 20_000
TEXT = "fever " * SPANS


def fill(project):
    stamp = {"version_vector": "", "changed_at": tables.now(), "changed_by": "ana"}
    label = project.labels().named("problem").id
    rows = {each: [] for each in (tables.notes, tables.note_texts, tables.reviews, tables.entities)}
    for number in range(1, NOTES + 1):
        name, is_finished = f"note-{number}", number <= FINISHED
        note = {"meta": {}, "tokenised": False, "characters": len(TEXT), "added_at": ""}
        rows[tables.notes].append(note | {"id": number, "uuid": name, "name": name})
        rows[tables.note_texts].append({"id": number, "text": TEXT})
        for turn in range(1 + (number % 10 == 0)):
            who = PEOPLE[(number // 10 + turn) % len(PEOPLE)]
            theirs = stamp | {"note_id": number, "annotator": who, "id": f"{name}:{who}"}
            status = "finished" if is_finished else "new"
            rows[tables.reviews].append(
                theirs | {"status": status, "assigned": True, "flagged": number % 97 == 0}
            )
            for at in range((SPANS - (turn and number % 3 == 0)) * is_finished):
                span = {"start": 6 * at, "end": 6 * at + 5, "label_id": label, "origin": "marked"}
                rows[tables.entities].append(theirs | span | {"id": f"{name}:{who}:{at}"})
    with project.database.write() as connection:
        for table, some in rows.items():
            connection.execute(insert(table), some)


def in_the_window(path):
    from PySide6.QtWidgets import QApplication

    from cner_desktop.app.background.suggester import Suggester
    from cner_desktop.project.preferences import Preferences
    from cner_desktop.ui.shell.window import MainWindow
    from tests.ui.driver import named, pick

    # No note has suggestions, and a model at work would be timed too.
    Suggester.catch_up = lambda self: None
    application = QApplication.instance() or QApplication([])
    window = MainWindow(Preferences(name="ana"))
    window.show()
    app = window.application

    def time(name, work, target="≤ 200 ms"):
        spent = seconds_for(lambda: (work(), application.processEvents()))
        show(f"100,000 dealt notes: {name}", f"{1000 * spent:.0f} ms", target)

    def wait_until(condition):
        while not condition():
            application.processEvents()
            sleep(0.005)

    time("open", lambda: app.open_project(path), "≤ 1 s")
    tracker = app.workspace.tracker
    time("the grid, while they are counted", window.commands["people"].trigger)
    time("then the totals, in the background", lambda: wait_until(lambda: tracker.totals), "")
    time("then every comparison", lambda: wait_until(lambda: not tracker.is_running), "")
    for kind in ("Disputed", "Flagged", "Dealt, not started", "All notes"):
        time(f"filter the grid: {kind}", lambda k=kind: pick(window, "Which notes", k))
    time("scroll to the end", named(window, "Notes by people").scrollToBottom)
    time("switch to a person", lambda: app.workspace.switch.show_person("ben"))
    time("switch to the gold", app.workspace.switch.show_gold)
    print(tracker.totals.summary())
    window.close()


def main(scratch):
    os.environ |= {"XDG_CONFIG_HOME": str(scratch), "QT_QPA_PLATFORM": "offscreen"}
    with Project.create(scratch / "large.cner", "ana") as project:
        fill(project)
    in_the_window(scratch / "large.cner")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
