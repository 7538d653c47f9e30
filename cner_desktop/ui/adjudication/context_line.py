"""One line of a note, with one person's spans drawn on it."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from cner_desktop.app.judging.context import Piece
from cner_desktop.app.session import Session
from cner_desktop.ui.widgets.theme import current_colours, faded, legible

_Elide = Qt.TextElideMode
# Spaces at a piece's edges keep their width.
_FLAGS = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextIncludeTrailingSpaces


class ContextLine(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._session = session
        self._pieces: Sequence[Piece] = ()

    def show_pieces(self, pieces: Sequence[Piece]) -> None:
        self._pieces = pieces
        marked = (f"[{each.words}]" if each.label else each.words for each in pieces)
        self.setAccessibleDescription("".join(marked))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._pieces:
            return
        metrics, colours = QFontMetricsF(self.font()), current_colours()
        before, *others = self._pieces
        disputed = sum(metrics.horizontalAdvance(each.words) for each in others[:-1])
        # What comes before gets more, as that is where a denial mostly stands.
        lead = metrics.elidedText(before.words, _Elide.ElideLeft, (self.width() - disputed) * 0.6)
        left = 0.0
        with QPainter(self) as painter:
            for piece in (Piece(lead), *others):
                words = metrics.elidedText(piece.words, _Elide.ElideRight, self.width() - left)
                box = QRectF(left, 2, metrics.horizontalAdvance(words), self.height() - 4)
                if piece.label is not None:
                    colour = self._session.labels[piece.label].colour
                    fill = box.adjusted(0, 0, -1 * piece.is_last, 0)
                    painter.fillRect(fill, faded(colour, 0.3))
                    painter.fillRect(fill.adjusted(0, fill.height() - 2, 0, 0), legible(colour))
                painter.setPen(QColor(colours.text))
                painter.drawText(box.adjusted(0, 0, 4, 0), _FLAGS, words)
                left = box.right()
                if words != piece.words:
                    break
