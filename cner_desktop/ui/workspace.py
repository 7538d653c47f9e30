"""One open project: its notes, the text, the tabs, and the jobs that run for it."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSplitter, QTabWidget, QWidget

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review.notes import note_named
from cner_desktop.ui import dialogs
from cner_desktop.ui.exchange.intake import Intake
from cner_desktop.ui.guide import GuideDialog
from cner_desktop.ui.identity import introduce, settle_name
from cner_desktop.ui.learning.suggester import Suggester
from cner_desktop.ui.learning.teacher import Teacher
from cner_desktop.ui.notices import Notices
from cner_desktop.ui.panels.checks import ChecksPanel
from cner_desktop.ui.panels.comments import CommentsPanel
from cner_desktop.ui.panels.search import SearchPanel
from cner_desktop.ui.panels.spans import SpansPanel
from cner_desktop.ui.review.editor import Editor
from cner_desktop.ui.review.note_list import NoteList
from cner_desktop.ui.safekeeping import Safekeeper
from cner_desktop.ui.session import Session
from cner_desktop.ui.status import Status
from cner_desktop.ui.widgets import column, named

if TYPE_CHECKING:
    from cner_desktop.ui.menus import Menus


class AtHand(NamedTuple):
    """The open note's id, and what has been typed and is not saved yet."""

    note: str | None
    comment: str
    guide: str | None


class Workspace(QWidget):
    def __init__(self, session: Session, menus: "Menus") -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self.notices = Notices()
        self.notes = NoteList(session)
        self.editor = Editor(session, menus)
        self.reviewer = self.editor.reviewer
        self.spans = SpansPanel(session, self.reviewer)
        self.search = SearchPanel(session)
        self.checks = ChecksPanel(session)
        self.comments = CommentsPanel(session)
        self.tabs = named(QTabWidget(), "Panels")
        for panel in (self.spans, self.search, self.checks, self.comments):
            self.tabs.addTab(panel, panel.windowTitle())
            panel.windowTitleChanged.connect(self._retitle_tabs)
        self.intake = Intake(self, session)
        self.suggester = Suggester(self, session, self.notices)
        self.teacher = Teacher(self, session, self.notices)
        self.safekeeper = Safekeeper(self, session, self.notices)
        self.status = Status(
            session, self.intake.activity, self.suggester.activity, self.teacher.activity
        )
        menus.give_note_keys(self.spans.table)
        self.notes.chosen.connect(self.editor.view.setFocus)
        # Or Delete, meant for the note that was just clicked, would take the selected span.
        self.notes.clicked.connect(lambda: self.editor.view.select(None))
        self.intake.ended.connect(lambda: introduce(session, self.notices))
        session.changed.connect(lambda change: settle_name(session, self.notices, change))
        self.suggester.caught_up.connect(self.notes.rank_again)
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (self.notes, self.editor, self.tabs):
            splitter.addWidget(part)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([240, 760, 350])
        # Below, so that the text does not move under the pointer as they come and go.
        layout = column(splitter, self.notices, on=self)
        layout.setSpacing(0)
        layout.setStretch(0, 1)

    def begin(self) -> None:
        self._return_to_place()
        self.session.note_opened.connect(self._remember_place)
        self.editor.view.setFocus()
        if not self.session.project.read_only:
            introduce(self.session, self.notices)
            self.suggester.catch_up()
            self.safekeeper.begin()

    def show_guide(self) -> GuideDialog:
        guide = self.findChild(GuideDialog) or GuideDialog(self, self.session)
        dialogs.show_beside(guide)
        guide.activateWindow()
        return guide

    def at_hand(self) -> AtHand:
        guide, review = self.findChild(GuideDialog), self.session.review
        comment = self.comments.draft.text()
        return AtHand(review.name if review else None, comment, guide.draft if guide else None)

    def go_on_with(self, at_hand: AtHand) -> None:
        if at_hand.guide is not None:
            self.show_guide().go_on_with(at_hand.guide)
        if at_hand.note is not None:
            with suppress(EditRefusedError):
                self.session.open_note(note_named(self.session.project, at_hand.note))
                self.comments.draft.setText(at_hand.comment)

    def may_close(self) -> bool:
        if (guide := self.findChild(GuideDialog)) and not guide.close():
            return False
        running = [
            *["The notes imported so far are kept."] * self.intake.is_running,
            *["The model in use stays as it is."] * self.teacher.is_running,
        ]
        job = "An import" if self.intake.is_running else "Training"
        if running and not dialogs.ask(self, f"{job} is running.", " ".join(running), "Stop it"):
            return False
        self.intake.stop()
        self.teacher.stop()
        return True

    def end(self) -> None:
        for job in (self.intake, self.suggester, self.teacher):
            job.stop()
        self.comments.keep_draft()
        for timer in self.findChildren(QTimer):
            timer.stop()
        self._remember_place()
        self.session.project.listeners.clear()
        self.safekeeper.end()
        self.session.project.close()

    def show_panel(self, panel: QWidget) -> None:
        self.tabs.show()
        self.tabs.setCurrentWidget(panel)
        panel.setFocus()

    def focus_next_area(self) -> None:
        areas = [self.editor, self.tabs.currentWidget(), self.notes]
        shown = [area for area in areas if area.isVisible()]
        focused = QApplication.focusWidget()
        now = next(
            (n for n, area in enumerate(shown) if focused and area.isAncestorOf(focused)), -1
        )
        shown[(now + 1) % len(shown)].setFocus()

    def _retitle_tabs(self) -> None:
        for number in range(self.tabs.count()):
            if panel := self.tabs.widget(number):
                self.tabs.setTabText(number, panel.windowTitle())

    def _return_to_place(self) -> None:
        note_id, top = self.session.project.recall("place", (None, 0))
        try:
            self.session.open_note(note_id)
        except EditRefusedError:
            top = 0
        if self.session.review is None:
            self.session.open_note(self.notes.next_unfinished() or self.notes.neighbour(1))
        elif top:
            # Once the text has its width.
            QTimer.singleShot(0, self, lambda: self.editor.view.scroll_to_top(top))

    def _remember_place(self) -> None:
        if (review := self.session.review) and not self.session.project.read_only:
            self.session.remember("place", [review.note_id, self.editor.view.visible_range()[0]])
