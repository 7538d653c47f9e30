"""Imports 100,000 notes from one gzipped CSV, and works in the project through the window."""

import csv
import gzip
import os
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.common import CNER, cost_of, fictional_texts, seconds_for, show

NOTES = 100_000


def write_table(path, count):
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["note_id", "patient_id", "ward", "text"])
        for number, text in zip(range(count), cycle(fictional_texts())):
            writer.writerow(
                [number, number // 5, f"ward {number % 40}", f"Visit {number}.\n{text}"]
            )


def in_the_window(path):
    from PySide6.QtWidgets import QApplication

    from cner_desktop.project.preferences import Preferences
    from cner_desktop.project.review.search import search
    from cner_desktop.ui.shell.window import MainWindow
    from tests.ui.driver import named, pick

    application = QApplication.instance() or QApplication([])
    window = MainWindow(Preferences(name="ana"))
    window.show()
    app = window.application

    def time(name, work, target="≤ 200 ms"):
        spent = seconds_for(lambda: (work(), application.processEvents()))
        show(f"100,000 notes: {name}", f"{1000 * spent:.0f} ms", target)

    def filter_by(words):
        app.workspace.notes.filter_by_words(words)
        app.workspace.notes.reload()

    time("open", lambda: app.open_project(path), "≤ 1 s")
    time("filter by status", lambda: pick(window, "Status", "Unfinished"))
    time("filter by metadata", lambda: filter_by("ward: ward 7"))
    time("clear the filter", lambda: filter_by(""))
    time("next note", window.commands["next-note"].trigger)
    app.session.set_blind(True)
    time("finish and go on", window.commands["finish"].trigger)
    hits = named(window, "Places found")
    for typed in ("pain", "Visit 99999", "zebra"):
        time(
            f"search for {typed!r}", lambda t=typed: hits.show_hits(search(app.session.project, t))
        )
    time("close, with a backup", window.close, "")


def main(scratch):
    os.environ |= {"XDG_CONFIG_HOME": str(scratch), "QT_QPA_PLATFORM": "offscreen"}
    write_table(scratch / "notes.csv.gz", NOTES)
    cost = cost_of(*CNER, "import", scratch / "large.cner", scratch / "notes.csv.gz")
    show("100,000 notes: import", f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB", "≤ 300 MB")
    in_the_window(scratch / "large.cner")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
