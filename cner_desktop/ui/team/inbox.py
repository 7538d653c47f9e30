"""The inbox: flags, comments and proposals at the left, and the selected one at the right."""

from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFont, QKeySequence, QShortcut, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTableView, QWidget

from cner_desktop.app.team.inbox import FILTERS, InboxList
from cner_desktop.app.workspace import Workspace
from cner_desktop.phrasing import local_time
from cner_desktop.project.team.inbox import Item
from cner_desktop.ui.widgets.controls import button, choice, label, line_edit, named, set_choices
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column, row
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.tables import Index, as_list

_HEADER = ("Kind", "Person", "About", "Last said")
_WIDTHS = (96, 84, 190)
_NOWHERE = QModelIndex()
_Role = Qt.ItemDataRole


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._items: list[Item] = []

    def show(self, items: list[Item]) -> None:
        self.beginResetModel()
        self._items = items
        self.endResetModel()

    def rowCount(self, parent: Index = _NOWHERE) -> int:
        return 0 if parent.isValid() else len(self._items)

    def columnCount(self, parent: Index = _NOWHERE) -> int:
        return len(_HEADER)

    def headerData(
        self, section: int, way: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> object:
        is_title = role == _Role.DisplayRole and way == Qt.Orientation.Horizontal
        return _HEADER[section] if is_title else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role != _Role.DisplayRole:
            return None
        item = self._items[index.row()]
        said = item.messages[-1].text if item.messages else ""
        cells = "✓ " * (not item.is_open) + item.kind, item.person, item.subject, said
        return " ".join(cells[index.column()].split())


class InboxDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Inbox")
        self._inbox = inbox = InboxList(workspace)
        self._user = workspace.session.project.user
        # What has been typed and not sent, by item.
        self._drafts: dict[str, str] = {}
        self._filter = choice("Show", ((title, title) for title in FILTERS))
        self._person = choice("Whose")
        for box in (self._filter, self._person):
            box.setMinimumContentsLength(12)
        self._summary = label(role="muted", wrap=True)
        self._rows, self._table = _Rows(self), QTableView()
        self._table.setModel(self._rows)
        as_list(self._table, "Items")
        self._table.horizontalHeader().setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
        for place, width in enumerate(_WIDTHS):
            self._table.setColumnWidth(place, width)
        self._undo = button("&Undo", inbox.undo)
        left = column(row(self._filter, self._person, None), self._table, self._summary)
        halves = row(left, self._detail())
        halves.setSpacing(16)
        halves.setStretch(0, 5)
        halves.setStretch(1, 4)
        column(halves, self.buttons(tools=[self._undo]), on=self, margin=16)
        self.resize(1040, 540)
        self._connect(workspace)
        self._show_items()
        self._show_selected()
        self._table.setFocus()

    def _detail(self) -> QWidget:
        inbox = self._inbox
        self._title = label(role="heading", wrap=True)
        self._said = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "What was said")
        self._draft = line_edit("Reply")
        self._reply = button("&Reply", self._send)
        self._open = button("&Open the note", self._open_note)
        self._dealt = button("", inbox.toggle_dealt_with)
        self._decline = button("De&cline", partial(self._decide, take=False))
        self._take = button("&Take", partial(self._decide, take=True))
        tools = row(self._open, None, self._dealt, self._decline, self._take)
        detail = QWidget()
        column(self._title, self._said, row(self._draft, self._reply), tools, on=detail)
        return detail

    def _connect(self, workspace: Workspace) -> None:
        inbox = self._inbox
        listen(self, workspace.session.changed, inbox.follow)
        listen(self, inbox.changed, self._show_items)
        listen(self, inbox.selection_changed, self._show_selected)
        for box in (self._filter, self._person):
            box.activated.connect(self._filter_anew)
        self._table.selectionModel().currentRowChanged.connect(self._select)
        self._table.activated.connect(self._go)
        self._draft.textEdited.connect(self._keep_draft)
        self._draft.returnPressed.connect(self._reply.click)
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._undo.click)

    def _filter_anew(self) -> None:
        self._inbox.filter_by(self._filter.currentData(), self._person.currentData())

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self._inbox.select(index.row())

    def _go(self) -> None:
        """To its note, or to the decision."""
        if self._open.isVisible():
            self._open.click()
        elif self._decline.isVisible():
            self._decline.setFocus()

    def _keep_draft(self, text: str) -> None:
        if item := self._inbox.selected:
            self._drafts[item.id] = text

    def _send(self) -> None:
        if item := self._inbox.selected:
            self._inbox.reply(self._draft.text())
            self._drafts.pop(item.id, None)
            self._draft.clear()
            self._table.setFocus()

    def _decide(self, *, take: bool) -> None:
        """A reason that has been typed goes with the decision."""
        if self._draft.text().strip():
            self._send()
        self._inbox.decide(take=take)
        self._table.setFocus()

    def _open_note(self) -> None:
        self._inbox.open_note(self._draft.text())
        self.close()

    def _show_items(self) -> None:
        inbox = self._inbox
        set_choices(self._person, [("Everyone", ""), *((name, name) for name in inbox.people)])
        self._summary.setText(inbox.summary)
        self._rows.show(inbox.items)
        if inbox.selected:
            self._table.selectRow(inbox.items.index(inbox.selected))

    def _show_selected(self) -> None:
        inbox, item = self._inbox, self._inbox.selected
        proposal = item.proposal if item else None
        self._title.setText(item.title if item else "Nothing here")
        self._show_said(item)
        if self._draft.text() != (draft := self._drafts.get(item.id, "") if item else ""):
            self._draft.setText(draft)
        is_own = item is None or item.person == self._user
        self._draft.setPlaceholderText(
            "Add a comment" if is_own or item is None else f"Reply to {item.person}"
        )
        for each in (self._draft, self._reply):
            each.setVisible(inbox.may_reply)
        self._open.setVisible(item is not None and item.note_id is not None)
        self._dealt.setVisible(inbox.may_write and proposal is None)
        self._dealt.setText("&Dealt with" if item is None or item.is_open else "Not &dealt with")
        self._decline.setVisible(inbox.may_write and proposal is not None)
        self._take.setVisible(inbox.may_write and bool(proposal and proposal.carry_out))
        self._undo.setEnabled(inbox.may_undo)

    def _show_said(self, item: Item | None) -> None:
        self._said.clear()
        cursor, plain, bold = (
            QTextCursor(self._said.document()),
            QTextCharFormat(),
            QTextCharFormat(),
        )
        bold.setFontWeight(QFont.Weight.DemiBold)
        if item is None:
            cursor.insertText("Flags, comments, replies and proposals arrive here.", plain)
            return
        if item.proposal:
            cursor.insertText(f"{item.proposal.effect}\n\n", plain)
        elif not item.messages:
            cursor.insertText("There is no comment with the flag.", plain)
        for each in item.messages:
            cursor.insertText(f"{each.byline}, {local_time(each.at)}\n", bold)
            cursor.insertText(f"{each.text}\n\n", plain)
        self._said.moveCursor(QTextCursor.MoveOperation.Start)


def show_inbox(parent: QWidget, workspace: Workspace) -> None:
    if shown := next((each for each in parent.findChildren(InboxDialog) if each.isVisible()), None):
        shown.raise_()
        shown.activateWindow()
    else:
        InboxDialog(parent, workspace).show_beside()
