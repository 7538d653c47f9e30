"""The middle of the window: the open note under its heading and toolbar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QStackedWidget, QToolButton, QWidget

from cner_desktop.project.records.edits import Change
from cner_desktop.project.records.label_set import KEYS
from cner_desktop.project.review import corrections
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.team.adjudication import Adjudication
from cner_desktop.ui.failures import remarked
from cner_desktop.ui.note.highlights import Look
from cner_desktop.ui.note.looks import disputed_look, look_of
from cner_desktop.ui.note.view import NoteView
from cner_desktop.ui.review.label_bar import LabelBar
from cner_desktop.ui.review.occurrences import OccurrenceOffer
from cner_desktop.ui.review.reviewer import Reviewer
from cner_desktop.ui.session import Session
from cner_desktop.ui.widgets import (
    ElidedLabel,
    Menu,
    button,
    column,
    drop_down,
    empty_state,
    label,
    row,
    tool_button,
)
from cner_model import Entity
from cner_model.annotations.built_in import ASSERTIONS

if TYPE_CHECKING:
    from cner_desktop.ui.menus import Menus

_HINT = "Tab next span · Space accept · X reject · select words and press 1 2 3 · F1 all keys"


class Editor(QStackedWidget):
    def __init__(self, session: Session, menus: "Menus") -> None:
        super().__init__()
        self._session, self._menus = session, menus
        self.view = NoteView(session.preferences.text_points)
        self.setFocusProxy(self.view)
        self.reviewer = Reviewer(session, self.view)
        self.offer = OccurrenceOffer(session, self.reviewer, _HINT)
        self.labels = LabelBar(most=3)
        self.picker = LabelBar(self.view, most=6)
        self.picker.setProperty("role", "card")
        self.picker.hide()
        self.name, self.details = ElidedLabel("heading"), ElidedLabel("muted")
        self.state = label(role="muted")
        self.addWidget(self._no_note())
        self.addWidget(self._page())
        self._connect()
        self._show_labels()

    def _no_note(self) -> QWidget:
        return empty_state(
            "No notes yet",
            "Drop files or folders here: text, Word, PDF, spreadsheets,\n"
            "or a corpus from another annotation tool.",
            button("Import files…", self._menus["import"].trigger, primary=True),
            button("Import a folder…", self._menus["import-folder"].trigger),
            button("Paste a note…", self._menus["paste"].trigger),
        )

    def _page(self) -> QWidget:
        menus = self._menus
        finish = tool_button(menus["finish"], "Finish note")
        finish.setProperty("role", "primary")
        names = column(self.name, self.details)
        names.setSpacing(0)
        heading = row(names, self.state, tool_button(menus["flag"], "Flag"), finish)
        heading.setStretch(0, 1)
        tools = row(
            self.labels,
            self._drop_down("Assertion", [f"assert-{each}" for each in ASSERTIONS]),
            None,
            tool_button(menus["accept"], "Accept"),
            tool_button(menus["reject"], "Reject"),
            tool_button(menus["undo"], "Undo"),
        )
        tools.setSpacing(4)
        page = QWidget()
        column(column(heading, tools, margin=10), self.view, self.offer, on=page).setSpacing(0)
        return page

    def _drop_down(self, title: str, action_ids: list[str]) -> QToolButton:
        made = drop_down(title)
        made.menu().addActions([self._menus[each] for each in action_ids])
        return made

    def _connect(self) -> None:
        session, view, reviewer = self._session, self.view, self.reviewer
        session.note_opened.connect(self._show_note)
        session.marks_changed.connect(self._show_marks)
        session.changed.connect(self._follow)
        session.revealed.connect(lambda place: view.select_at(place.start, place.end))
        view.customContextMenuRequested.connect(self._show_menu)
        view.text_picked.connect(self._show_picker)
        view.selection_changed.connect(self.picker.hide)
        view.verticalScrollBar().valueChanged.connect(self.picker.hide)
        view.edge_dragged.connect(partial(self._attempt, reviewer.resize))
        view.double_clicked.connect(partial(self._attempt, self._accept))
        view.middle_clicked.connect(partial(self._attempt, self._reject))
        for bar in (self.labels, self.picker):
            bar.chosen.connect(partial(self._attempt, reviewer.apply_label))
        self._menus.give_note_keys(view)
        for key in KEYS:
            shortcut = QShortcut(key, view, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(partial(self._label_by_key, key))
            shortcut.installEventFilter(self._menus)

    def _attempt(self, command: Callable[..., object], *arguments: Any) -> None:
        with remarked(self, self._session.said.emit):
            command(*arguments)
        self.view.setFocus()

    def _accept(self, mark: Entity) -> None:
        if not mark.is_confirmed:
            corrections.accept(self._session.note, [mark])

    def _reject(self, mark: Entity) -> None:
        corrections.remove(self._session.note, mark)

    def _label_by_key(self, key: str) -> None:
        if label_id := next((each.id for each in self._session.labels if each.key == key), None):
            self._attempt(self.reviewer.apply_label, label_id)

    def _follow(self, change: Change) -> None:
        if change.touches(tables.labels):
            self._show_labels()

    def _show_labels(self) -> None:
        for bar in (self.labels, self.picker):
            bar.show_labels(self._session.labels)
        self.labels.setEnabled(not self._session.project.read_only)

    def _show_note(self) -> None:
        note = self._session.review
        self.setCurrentIndex(note is not None)
        self.view.show_text(note.text if note else "")
        if note is not None:
            facts = {"patient": note.patient} | note.meta
            details = " · ".join(f"{name}: {value}" for name, value in facts.items() if value)
            self.name.setText(" ".join(note.name.split()))
            self.details.setText(" ".join(details.split()))
            self.details.setVisible(bool(details))

    def _show_marks(self) -> None:
        session = self._session
        self.view.show_marks(session.index, self._look)
        if session.review is None:
            return
        still_open = len(session.open_suggestions)
        state = [f"{len(session.index.marks) - still_open:,} confirmed"]
        if session.review.status is Status.FINISHED:
            state.insert(0, "✓ Finished")
        else:
            kind = "disputed" if session.is_adjudicating else "suggested"
            state.append("blind" if session.blind else f"{still_open:,} {kind}")
            if isinstance(session.review, Adjudication) and session.review.awaited:
                state.append(f"waiting for {', '.join(session.review.awaited)}")
        self.state.setText(" · ".join(state))

    def _look(self, mark: Entity) -> Look:
        session = self._session
        if isinstance(session.review, Adjudication) and not mark.is_confirmed:
            return disputed_look(session.labels[mark.label], session.review.claims[mark.key])
        return look_of(mark, session.labels[mark.label], doubtful=session.is_doubtful(mark))

    def _show_picker(self) -> None:
        room = QRectF(self.view.viewport().rect())
        boxes = self.view.boxes(*self.view.selected_text or (0, 0))
        if (box := next(filter(room.intersects, boxes), None)) and self.labels.isEnabled():
            self.picker.float_beside(box, room)

    def _show_menu(self, point: QPoint) -> None:
        menu, selected = Menu(self), self.view.selected
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        groups = [["accept-sentence", "accept-visible"]]
        if selected is not None:
            asserted = self._session.labels[selected.label].asserted
            menu.addActions([self._menus["accept"], self._menus["reject"]])
            menu.addSeparator()
            groups.insert(0, ["split", "merge", "occurrences"])
            groups.insert(0, [f"assert-{each}" for each in ASSERTIONS] * asserted)
        elif self.view.selection and self._session.index.touches(*self.view.selection):
            groups.insert(0, ["split"])
        if self.labels.isEnabled():
            self.labels.add_to_menu(menu, list(self._session.labels))
        for group in groups:
            menu.addSeparator()
            menu.addActions([self._menus[each] for each in group])
        # What it would act on may have changed.
        self._session.marks_changed.connect(menu.close)
        menu.popup(self.view.viewport().mapToGlobal(point))
