"""A list of keywords in context, each of which leads to its place."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from cner_desktop.app.session import Session
from cner_desktop.project.review.search import Hit
from cner_desktop.ui.widgets.prompts import explained
from cner_desktop.ui.widgets.tables import Index
from cner_desktop.ui.widgets.theme import current_colours

_Elide = Qt.TextElideMode


def facts_of(patient: str, date: str) -> str:
    """On one line."""
    return " ".join(" · ".join(filter(None, (patient and f"Patient {patient}", date))).split())


class HitList(QListWidget):
    def __init__(self, name: str, session: Session | None) -> None:
        """With no session, it leads nowhere."""
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.hits: Sequence[Hit] = ()
        self.has_facts = False
        self._session = session
        self.setItemDelegate(_HitPainter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._go)
        self.itemActivated.connect(self._go)

    def show_hits(self, hits: Sequence[Hit], ticked: Sequence[bool] = ()) -> None:
        # It is emptied row by row, and would select, and so go to, the next hit on the way.
        self.selectionModel().clear()
        self.clear()
        self.hits, self.has_facts = hits, any(hit.patient or hit.date for hit in hits)
        for number, hit in enumerate(hits):
            # The text is for screen readers.
            source = " ".join([hit.note, *filter(None, (hit.patient, hit.date)), hit.remark])
            item = QListWidgetItem(f"{source}: {hit.before}{hit.words}{hit.after}")
            if ticked:
                state = Qt.CheckState
                item.setCheckState(state.Checked if ticked[number] else state.Unchecked)
            self.addItem(item)

    def renew(self, hits: Sequence[Hit]) -> None:
        """Keeps the user's place. If that hit has gone, the one that followed it comes next."""
        if hits == self.hits:
            return
        passed, top = self.hits[: self.currentRow() + 1], self.verticalScrollBar().value()
        rows = {hit.place: row for row, hit in enumerate(hits)}
        with QSignalBlocker(self):
            self.show_hits(hits)
            self.setCurrentRow(next((rows[h.place] for h in passed[::-1] if h.place in rows), -1))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(top)

    def go_to_row(self, row: int) -> None:
        """Even if it is the current one, which the user may since have left."""
        with QSignalBlocker(self):
            self.setCurrentRow(row)
        self._go()

    def _go(self) -> None:
        if self._session is not None and self.selectedItems():
            with explained(self):
                self._session.go_to(self.hits[self.row(self.selectedItems()[0])].place)


class _HitPainter(QStyledItemDelegate):
    def __init__(self, owner: HitList) -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, (3 if self._owner.has_facts else 2) * option.fontMetrics.height() + 12)

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        hit, colours = self._owner.hits[index.row()], current_colours()
        area = option.rect.adjusted(8, 5, -8, -5)
        if index.data(Qt.ItemDataRole.CheckStateRole) is not None:
            tick = self._owner.style().pixelMetric(QStyle.PixelMetric.PM_IndicatorWidth)
            area.setLeft(area.left() + tick + 4)
        plain, bold = QFont(option.font), QFont(option.font)
        bold.setBold(True)
        words = min(QFontMetrics(bold).horizontalAdvance(hit.words) + 1, area.width())
        # Keywords line up under one another where they can.
        before = min(area.width() * 2 // 5, (area.width() - words) * 2 // 3)
        line = option.fontMetrics.height()

        def write(text: str, font: QFont, left: int, width: int, top: int, cut: _Elide) -> None:
            painter.setFont(font)
            side = Qt.AlignmentFlag
            painter.drawText(
                QRect(area.left() + left, area.top() + top, width, line),
                side.AlignRight if cut is _Elide.ElideLeft else side.AlignLeft,
                QFontMetrics(font).elidedText(text, cut, width),
            )

        painter.save()
        painter.setPen(QColor(colours.text))
        write(hit.before.replace(" ", "\u00a0"), plain, 0, before, 0, _Elide.ElideLeft)
        write(hit.words, bold, before, words, 0, _Elide.ElideRight)
        write(hit.after, plain, before + words, area.width() - before - words, 0, _Elide.ElideRight)
        painter.setPen(QColor(colours.muted))
        # The patient has a line to itself, as an id that is cut short could be another's.
        facts = facts_of(hit.patient, hit.date)
        source = " · ".join(filter(None, (hit.note, hit.remark)))
        write(source, plain, 0, area.width(), line + 2, _Elide.ElideMiddle)
        write(facts, plain, 0, area.width(), 2 * line + 2, _Elide.ElideRight)
        painter.restore()
