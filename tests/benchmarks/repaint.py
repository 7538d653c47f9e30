"""Edit to repaint in a note of 6,000 spans, against an earlier release.

    python -m tests.benchmarks.repaint CHECKOUT_OF_THAT_RELEASE [ROUNDS]

Each window lives in a process of its own, and they take turns, so that all meet the same load.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

LINE = "[Aspirin|treatment] for [chest pain|problem] after [ECG|test].\n"
KEYS = ["Space", "X", "R", "Ctrl+Z", "1", "N", "Tab"] * 2
CASES = {
    "earlier": ("the earlier release", ""),
    "alone": ("6,000 spans", "≤ 1×"),
    "linked": ("with 3,000 relations", "≤ 1.5×"),
    "arcs": ("with 3,000 relations, and all arcs drawn", ""),
}


def serve(case, folder):
    """Runs on either release's code, so it uses only what both have."""
    from PySide6.QtWidgets import QApplication

    from tests.benchmarks.review import Preferences, Project, add, note, opened

    Preferences(name="ana").save()
    application, long_note, options = QApplication([]), note("long", LINE * 2000), {}
    if case in ("linked", "arcs"):
        from cner_model import Relation
        from cner_model.annotations.built_in import I2B2

        drugs, problems, tests = (long_note.entities[first::3] for first in range(3))
        pairs = [("TrAP", *ends) for ends in zip(drugs, problems, strict=True)]
        pairs += [("TeRP", *ends) for ends in zip(tests, problems, strict=True)][::2]
        long_note = replace(long_note, relations=tuple(Relation(*p, score=0.9) for p in pairs))
        options = {"scheme": I2B2}
    with Project.create(folder / "long.cner", "ana", **options) as project:
        add(project, long_note)
    user = opened(folder / "long.cner")
    if options:
        assert len(user.relations) == 3000
        user.press(*["Z"] * (case == "arcs"))
    user.view.scroll_to_top(len(long_note.text) // 2)
    user.press("Tab")

    def milliseconds(key):
        began = time.perf_counter()
        user.press(key)
        application.processEvents()
        return 1000 * (time.perf_counter() - began)

    print(flush=True)
    for _ in sys.stdin:
        # What its timers have put off is no part of an edit.
        user.window.activateWindow()
        application.processEvents()
        spent = [taken for key in KEYS if (taken := milliseconds(key)) and key != "Tab"]
        print(json.dumps(spent), flush=True)
    user.leave()


def started(case, checkout, folder):
    paths = os.pathsep.join(str(checkout / each) for each in ("", "model", "resources"))
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ}
    environment |= {"PYTHONPATH": paths, "XDG_CONFIG_HOME": folder}
    command = [sys.executable, "-P", __file__, "--serve", case, folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, bufsize=1, **pipes)


def compare(earlier, rounds):
    from tests.benchmarks.common import ROOT, show

    spent = {case: [] for case in CASES}
    with ExitStack() as stack:
        windows = {}
        for case in CASES:
            folder = stack.enter_context(TemporaryDirectory())
            checkout = earlier if case == "earlier" else ROOT
            windows[case] = stack.enter_context(started(case, checkout, folder))
            windows[case].stdout.readline()
        for turn in range(rounds + 1):
            for case, window in windows.items():
                print(file=window.stdin)
                # The first round warms up.
                spent[case] += json.loads(window.stdout.readline()) * (turn > 0)
    for name, figure in (("median", median), ("p95", lambda each: quantiles(each, n=20)[-1])):
        for case, (title, target) in CASES.items():
            ours, theirs = figure(spent[case]), figure(spent["earlier"])
            show(
                f"edit to repaint, {name}: {title}", f"{ours:.1f} ms, {ours / theirs:.2f}×", target
            )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve", case, folder]:
            serve(case, Path(folder))
        case [earlier, *rounds]:
            compare(Path(earlier).resolve(), int(rounds[0]) if rounds else 20)
        case _:
            raise SystemExit(__doc__)
