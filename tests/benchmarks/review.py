"""The cost of review through the real window: actions a concept, and time to repaint."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PySide6.QtWidgets import QApplication

from cner_desktop.project.preferences import Preferences
from cner_desktop.project.project import Project
from cner_desktop.ui.shell.launch import start
from tests.benchmarks.common import CHARTS, CNER, SCORE, cost_of, notes_in, seconds_for, show
from tests.benchmarks.reviewers import by_keyboard, by_mouse, in_full
from tests.notes import note
from tests.project.helpers import add
from tests.ui.driver import Driver

LAUNCH = """
import sys
from cner_desktop.cli import main
from PySide6.QtWidgets import QApplication
QApplication.exec = lambda self: (self.processEvents(), print(flush=True), sys.stdin.read(), 0)[-1]
main()
"""


def opened(path):
    user = Driver(start(QApplication.instance(), None))
    user.work_on(Project.open(path, "ana"))
    return user


def with_suggestions(scratch, gold, scheme):
    tagged, project = scratch / f"{gold.stem}-tagged.jsonl", scratch / f"{gold.stem}.cner"
    cost_of(*CNER, "tag", gold, "--out", tagged, "--scheme", scheme)
    cost_of(*CNER, "import", project, tagged, "--scheme", scheme)
    return project


def actions_to_reach(gold, project, reviewer, *, blind=False):
    copy = project.with_stem(f"{project.stem}-{reviewer.__name__}-{blind}")
    copy.write_bytes(project.read_bytes())
    user = opened(copy)
    if blind:
        user.choose("blind")
    spent = sum(reviewer(user, each) for each in notes_in(gold))
    user.leave()
    scores = cost_of(*CNER, "evaluate", copy, gold, "--json").output
    reached = re.findall(r'"f1": ([\d.]+)', scores)
    # Of the assertions, the other reviewers mend only the absent.
    assert set(reached if reviewer is in_full else reached[:1]) == {"1.0"}
    return spent


def actions(scratch):
    project = with_suggestions(scratch, SCORE, "concepts")
    concepts = sum(len(each.entities) for each in notes_in(SCORE))
    for name, reviewer, blind, target in (
        ("mouse and keyboard", by_mouse, False, "≤ 0.45"),
        ("keyboard alone", by_keyboard, False, "≤ 1.5"),
        ("mouse and keyboard, no suggestions", by_mouse, True, ""),
        ("keyboard alone, no suggestions", by_keyboard, True, ""),
    ):
        spent = actions_to_reach(SCORE, project, reviewer, blind=blind)
        show(f"actions a concept, {name}", f"{spent / concepts:.3f}", target)


def charts(scratch):
    notes = notes_in(CHARTS)
    spent = actions_to_reach(CHARTS, with_suggestions(scratch, CHARTS, "chart-review"), in_full)
    entities = [entity for each in notes for entity in each.entities]
    values = [value for entity in entities for value in entity.attributes.values()]
    others = len(entities) + sum(len(each.relations) for each in notes)
    unusual = sum(value not in ("present", "given") for value in values)
    show(
        "actions an entity, attribute or relation", f"{spent / (others + len(values)):.3f}", "≤ 0.4"
    )
    show("the same, not counting “present” and “given”", f"{spent / (others + unusual):.3f}")


def latency(scratch):
    path = scratch / "long.cner"
    with Project.create(path, "ana") as project:
        long_note = note(
            "long", "[Aspirin|treatment] for [chest pain|problem] after [ECG|test].\n" * 2000
        )
        add(project, note("short", "[Rash|problem]"), long_note)
    user = opened(path)

    def milliseconds(*keys):
        return 1000 * seconds_for(lambda: (user.press(*keys), QApplication.processEvents()))

    show("opening a note with 6,000 spans", f"{milliseconds('Ctrl+PgDown'):.0f} ms", "≤ 200 ms")
    user.scroll_to(len(long_note.text) // 2)
    user.press("Tab")
    keys = ["Space", "X", "R", "Ctrl+Z", "1", "N", "Tab"] * 40
    spent = [taken for key in keys if (taken := milliseconds(key)) and key != "Tab"]
    show("edit to repaint there, committed: median", f"{np.median(spent):.1f} ms")
    show("edit to repaint there, committed: p95", f"{np.percentile(spent, 95):.1f} ms", "≤ 30 ms")
    user.leave()
    began = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", LAUNCH, path], **pipes) as process:
        process.stdout.readline()
        show(
            "launch to a usable window on that note",
            f"{time.perf_counter() - began:.2f} s",
            "≤ 1.5 s",
        )
        show("the window's memory", f"{process.memory_info().rss / 1e6:.0f} MB", "≤ 300 MB")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        Preferences(name="ana").save()
        application = QApplication([])
        for part in sys.argv[1:] or ("latency", "actions", "charts"):
            globals()[part](Path(folder))
