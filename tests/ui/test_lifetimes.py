"""Work and events that outlast the widget or the project that they were meant for."""

import subprocess
import sys
from functools import partial

from PySide6.QtWidgets import QWidget
from shiboken6 import delete

from cner_desktop.app.events import Event
from cner_desktop.ui.shell.scheduler import QtScheduler
from cner_desktop.ui.widgets.lifetimes import listen, unless_gone
from cner_model import CnerError


def test_a_failure_on_a_thread_is_shown(user):
    def fail():
        raise CnerError("The disk is away.")

    user.will_answer("OK")
    QtScheduler(user.window).behind_dialog("Working…", fail, print)
    user.wait_for_dialogs()
    assert "The disk is away." in user.heard[0]


def test_a_closed_scheduler_calls_nothing_back(user):
    closed, still_open, heard = QtScheduler(user.window), QtScheduler(user.window), []
    for scheduler in (closed, still_open):
        scheduler.post(partial(heard.append, scheduler))
    closed.close()
    user.wait_for(lambda: heard)
    assert heard == [still_open]


def test_a_widget_that_has_gone_hears_nothing(qapp):
    widget, event, heard = QWidget(), Event[int](), []
    listen(widget, event, heard.append)
    then = unless_gone(widget, heard.append)
    event.emit(1)
    then(2)
    delete(widget)
    event.emit(3)
    then(4)
    assert heard == [1, 2]


def test_the_program_ends_while_a_thread_is_at_work():
    script = """
import time
from PySide6.QtWidgets import QApplication
from cner_desktop.ui.shell.launch import start
window = start(QApplication([]), None, demo=True)
window.application.session.scheduler.in_background(lambda: time.sleep(2), print)
window.close()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, "Error" in done.stderr) == (0, "", False), done.stderr
