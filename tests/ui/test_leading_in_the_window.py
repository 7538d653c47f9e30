from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.project.helpers import merge
from tests.project.study import returned_study
from tests.ui.driver import click_button, named, pick, rows_in


def test_from_the_grid_to_a_version_and_back_to_ones_own_work(user, tmp_path):
    project, files = returned_study(tmp_path)
    merge(project, *files)
    user.work_on(project)
    user.wait_for(lambda: user.sees("Team: 2 of 7 notes gold · 1 disputed"))
    assert user.sees("Read-only")
    click_button(user.window, "Notes by people")
    dialog = user.dialog("Notes by people")
    assert rows_in(dialog, "Totals")[1] == ("cy", "4", "2", "0", "2", "1", "1", "1")
    pick(dialog, "Which notes", "Disputed")
    assert rows_in(dialog, "Notes by people") == [
        ("differs", "disputed", "finished", "finished, flagged")
    ]
    for key in [Qt.Key.Key_Right] * 3 + [Qt.Key.Key_Return]:
        QTest.keyClick(named(dialog, "Notes by people"), key)
    assert (dialog.isVisible(), user.spans()) == (False, [("aspirin", "test")])
    assert user.sees("Showing cy's work, read-only")

    user.choose("checks")
    user.wait_for(lambda: user.sees("In cy's work: 2 phrases"))
    user.choose("dashboard")
    dashboard = user.dialog("Dashboard: cy's work")
    pick(user.window, "Whose work is shown", "My own work")
    assert dashboard.windowTitle() == "Dashboard"
    dashboard.reject()
    user.wait_for(lambda: user.sees("No phrase is labelled in two ways"))
    assert (user.sees("Read-only"), user.spans(confirmed=True)) == (False, [])
    click_button(user.notice("in dispute between ben and cy"), "Adjudicate it")
    assert user.is_adjudicating
