"""A user of the real window: keys, clicks, drags and answers to dialogs."""

import re
import time
from collections import deque

from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
)

from cner_desktop.ui.background import _Busy
from cner_model import Document, Span

LEFT, MIDDLE, RIGHT = (
    Qt.MouseButton.LeftButton,
    Qt.MouseButton.MiddleButton,
    Qt.MouseButton.RightButton,
)
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def note(id, marked, *, score=0.9):
    """From text such as "No [chest pain|problem]". With no score, the note is finished."""
    text, spans = "", []
    for plain, words, label in re.findall(r"([^\[]*)(?:\[([^|]+)\|(\w+)\])?", marked):
        text += plain + words
        if words:
            assertion = "present" if label == "problem" else None
            spans.append(Span(len(text) - len(words), len(text), label, assertion, score))
    return Document(id, text, tuple(spans), finished=score is None)


def click_button(owner, title):
    buttons = owner.findChildren(QAbstractButton)
    found = [each for each in buttons if each.isVisible() and each.text().startswith(title)]
    assert found, f"No {title!r} among {[each.text() for each in buttons if each.isVisible()]}"
    assert found[0].isEnabled()
    QTest.mouseClick(found[0], LEFT, PLAIN, QPoint(8, found[0].height() // 2))


def words_in(widget):
    return "\n".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())


class Driver:
    def __init__(self, window):
        self.window = window
        # What each dialog that was answered said.
        self.heard = []
        self._answers = deque()
        self._troubles = []
        self._answered = []
        self._watch = QTimer(interval=10)
        self._watch.timeout.connect(self._look_for_dialog)
        self._watch.start()
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1366, 730)
        window.show()
        QTest.qWaitForWindowActive(window)

    def leave(self):
        self._watch.stop()
        self.window.close_project()
        self.window.close()
        self.window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self._raise_troubles()
        assert not self._answers, "A dialog that was expected never came."

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def session(self):
        return self.window.session

    @property
    def view(self):
        return self.workspace.editor.view

    @property
    def remark(self):
        return self.window.statusBar().currentMessage()

    @property
    def selected(self):
        return self.view.text[slice(*self.view.selection)] if self.view.selection else None

    def spans(self, *, confirmed=None):
        return [
            (self.view.text[mark.start : mark.end], self.session.labels[mark.label_id].name)
            for mark in self.view.index.marks
            if confirmed in (None, mark.is_confirmed)
        ]

    def will_answer(self, *answers):
        """For the next dialogs in turn: a button's title, a path, or a function of the dialog."""
        self._answers.extend(answers)

    def wait_for(self, condition, seconds=500):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "It never happened."
            QApplication.processEvents()
            # Unlike qWait, this lets Python's other threads run.
            time.sleep(0.005)
            self._raise_troubles()

    def wait_for_dialogs(self):
        self.wait_for(lambda: not self._answers and QApplication.activeModalWidget() is None)

    def wait_for_jobs(self):
        workspace = self.workspace
        self.wait_for_dialogs()
        jobs = workspace.intake, workspace.suggester, workspace.teacher
        self.wait_for(lambda: not any(job.is_running for job in jobs))

    def focus_text(self):
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        self.view.setFocus()
        QApplication.processEvents()

    def choose(self, action_id):
        action = self.window.menus[action_id]
        assert action.isEnabled()
        action.trigger()
        self._raise_troubles()

    def press(self, *keys):
        for key in keys:
            if QApplication.activeWindow() is not self.window:
                self.window.activateWindow()
                QTest.qWaitForWindowActive(self.window)
            QTest.keyClick(self.window.windowHandle(), *self.chord(key))
        self._raise_troubles()

    def chord(self, key):
        chord = QKeySequence(key)[0]
        return chord.key(), chord.keyboardModifiers()

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def edges(self, words):
        start = self.view.text.index(words)
        return start, start + len(words)

    def point(self, start, end, side="centre"):
        boxes = self.view.boxes(start, end)
        box = boxes[-1] if side == "right" else boxes[0]
        x = {"left": box.left(), "centre": box.center().x(), "right": box.right()}[side]
        return QPoint(round(x), round(box.center().y()))

    def click(self, edges, button=LEFT):
        QTest.mouseClick(self.view.viewport(), button, PLAIN, self.point(*edges))

    def open_context_menu(self, edges):
        self.click(edges, RIGHT)
        point = self.point(*edges)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
        QApplication.sendEvent(self.view.viewport(), event)

    def double_click(self, edges):
        QTest.mouseDClick(self.view.viewport(), LEFT, PLAIN, self.point(*edges))

    def drag(self, start, end, modifier=PLAIN):
        viewport = self.view.viewport()
        QTest.mousePress(viewport, LEFT, modifier, start)
        QTest.mouseRelease(viewport, LEFT, modifier, end)

    def drag_over(self, edges, modifier=PLAIN):
        self.drag(self.point(*edges, "left"), self.point(*edges, "right"), modifier)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = Qt.DropAction.CopyAction, data, LEFT, PLAIN
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(600, 300), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(600, 300), *how))
        QApplication.processEvents()

    def _look_for_dialog(self):
        dialog = QApplication.activeModalWidget()
        if not (dialog is None or isinstance(dialog, _Busy) or dialog in self._answered):
            self._answered.append(dialog)
            # From a timer of its own, so that this one can see a dialog that the answer opens.
            QTimer.singleShot(0, lambda: self._answer(dialog))

    def _answer(self, dialog):
        try:
            details = dialog.detailedText() if isinstance(dialog, QMessageBox) else ""
            self.heard.append(words_in(dialog) + details)
            assert self._answers, f"Unexpected dialog: {self.heard[-1]}"
            answer = self._answers.popleft()
            if callable(answer):
                answer(dialog)
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answer))
                dialog.accept()
            else:
                click_button(dialog, answer)
        except Exception as trouble:
            self._troubles.append(trouble)
            dialog.reject()

    def _raise_troubles(self):
        if self._troubles:
            raise self._troubles.pop(0)
