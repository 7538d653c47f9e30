"""Arrow keys in the text. The cursor is a selected word, ready to be marked."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication

from cner_desktop.app.review.selection import Selection
from cner_desktop.ui.note.page import NotePage
from cner_model.annotations.entities import Range

Key = Qt.Key
_MOVES = (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End)
# For the shortcut sheet.
KEYS = {
    "Previous or next word": "←  →",
    "Line above or below": "↑  ↓",
    "Start or end of the line": "Home  End",
    "Previous or next character": "Ctrl+←  Ctrl+→",
    "Previous or next sentence": "Ctrl+↑  Ctrl+↓",
    "Extend the selection": "Shift with any of these",
    "Select nothing": "Esc",
}


class Keyboard:
    def __init__(self, page: NotePage, selection: Selection) -> None:
        self._page, self._selection = page, selection
        # While Shift is held, the selection runs from the anchor to the head.
        self._anchor: Range = (0, 0)
        self._head: Range = (0, 0)

    def handle(self, event: QKeyEvent) -> bool:
        selection = self._selection
        if event.matches(QKeySequence.StandardKey.Copy) and selection.edges:
            QApplication.clipboard().setText(selection.spelling)
        elif event.key() == Key.Key_Escape and (
            selection.edges or selection.relation or selection.held
        ):
            selection.clear()
        elif event.key() in _MOVES:
            held = event.modifiers()
            self._move(
                Key(event.key()),
                extend=bool(held & Qt.KeyboardModifier.ShiftModifier),
                control=bool(held & Qt.KeyboardModifier.ControlModifier),
            )
        else:
            return False
        return True

    def _move(self, key: Key, *, extend: bool, control: bool) -> None:
        selection, now = self._selection, self._selection.edges
        if now is None:
            first = selection.words.after(self._page.visible_range()[0])
            selection.select_text(first, scroll_to=first[0] if first else None)
            return
        if not extend or now != _joined(self._anchor, self._head):
            self._anchor = self._head = now
        if head := self._step(key, control):
            self._head = head
            if not extend:
                self._anchor = head
            selection.select_text(_joined(self._anchor, head), scroll_to=head[0])

    def _step(self, key: Key, control: bool) -> Range | None:
        words, length, (start, end) = self._selection.words, len(self._page.text), self._head
        match key, control:
            case Key.Key_Left, False:
                return words.before(start)
            case Key.Key_Right, False:
                return words.after(end)
            case Key.Key_Left, True:
                return (start - 1, start) if start else None
            case Key.Key_Right, True:
                # From a whole word, to its first character: a part of it is what is wanted.
                at = start if end - start > 1 and self._anchor == self._head else end
                return (at, at + 1) if at < length else None
            case Key.Key_Up, True:
                earlier = words.before(start)
                return earlier and words.after(words.sentence(earlier[0])[0])
            case Key.Key_Down, True:
                return words.after(words.sentence(start)[1])
            case Key.Key_Home, True:
                return words.after(0)
            case Key.Key_End, True:
                return words.before(length)
        return self._on_line(key)

    def _on_line(self, key: Key) -> Range | None:
        words, places = self._selection.words, self._page.places
        boxes = places.boxes(*self._head)
        if not boxes:
            return words.nearest(self._head[0])
        here = boxes[0].center()
        start, end = places.lines_between(here.y(), here.y())
        if key in (Key.Key_Home, Key.Key_End):
            return words.after(start) if key == Key.Key_Home else words.before(end)
        # Through a word of the neighbouring line, so that blank lines are passed over.
        neighbour = words.before(start) if key == Key.Key_Up else words.after(end)
        there = places.boxes(*neighbour) if neighbour else []
        if not there:
            return None
        y = there[0].center().y()
        start, end = places.lines_between(y, y)
        offset = places.offset_at(QPointF(here.x(), y), on_character=True)
        word = words.after(offset)
        return word if word and word[0] < end else words.before(end)


def _joined(first: Range, second: Range) -> Range:
    return min(first[0], second[0]), max(first[1], second[1])
