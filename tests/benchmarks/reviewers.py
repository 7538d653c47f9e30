"""Scripted reviewers, who turn a note's suggestions into its gold spans and count their actions.

A key with its modifiers, a click, a drag or a turn of the wheel is one action. All reviewers
bring every line of the note into view, and finish it with the dialog's one key.
"""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from cner_model.annotations.built_in import CHART_REVIEW
from cner_model.annotations.entities import keep_longest
from tests.ui.driver import MIDDLE, PLAIN, SHIFT


class Reviewer:
    def __init__(self, user, note):
        assert user.note.name == note.id
        self.user, self.view, self.actions = user, user.view, 0
        labels = user.project.labels()
        self.keys = {label.id: label.key for label in labels}
        self.gold = {(s.start, s.end, labels.named(s.label).id, ()): s for s in note.entities}
        assert len(keep_longest(note.entities)) == len(note.entities)

    def press(self, *keys):
        self.user.press(*keys)
        self.actions += len(keys)
        assert self.actions < 100 * (len(self.gold) + 10), f"Stuck in {self.user.note.name}"

    def next_fault(self):
        """The first gold span that is missing or span that is wrong, as a key and a mark."""
        marks = self.user.marks
        keys = {mark.key for mark in marks}
        missing = min(self.gold.keys() - keys, default=None)
        wrong = next((m for m in marks if m.key not in self.gold or self.misasserts(m)), None)
        if wrong and not (missing and missing[1] <= wrong.start):
            overlaps = missing and missing[0] < wrong.end
            return (missing, wrong) if overlaps and wrong.key not in self.gold else (None, wrong)
        return missing, None

    def misasserts(self, mark):
        return (mark.assertion == "absent") != (
            self.gold[mark.key].assertion == "absent"
        ) and mark.assertion

    def mend_assertion(self, mark):
        self.press("P" if mark.assertion == "absent" else "N")

    def finish(self):
        if self.user.spans(confirmed=False):
            self.user.will_answer("Accept all")
            self.actions += 1
        self.press("Ctrl+Return")
        return self.actions


class MouseReviewer(Reviewer):
    def bring(self, start, end):
        viewport, bar = self.view.viewport(), self.view.verticalScrollBar()
        while (
            bar.value() < bar.maximum()
            and self.view.boxes(start, end)[-1].bottom() > viewport.height()
        ):
            self.turn_wheel(-1)

    def turn_wheel(self, direction):
        """By three notches."""
        angle, at = QPoint(0, 360 * direction), QPointF(9, 9)
        how = QPoint(), angle, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(self.view.viewport(), QWheelEvent(at, at, *how, False))
        self.actions += 1

    def act(self, gesture, *arguments):
        gesture(*arguments)
        self.actions += 1

    def mend(self, key, mark):
        user = self.user
        self.bring(*(key or mark)[:2])
        if key is None:
            if mark.key not in self.gold:
                return self.act(user.click, mark[:2], MIDDLE)
            while user.selected_mark != mark:
                self.act(user.click, mark[:2])
            return self.mend_assertion(mark)
        start, end, label, _ = key
        held = PLAIN if user.words.snapped(start, end) == (start, end) else SHIFT
        if mark and mark.label == label and (mark.start == start or mark.end == end):
            side = "right" if mark.start == start else "left"
            self.act(user.drag, user.point(*mark[:2], side), user.point(start, end, side), held)
            if user.selected_mark and user.selected_mark.key == key:
                return None
            # Two edges met there, and the drag took the other.
            self.press("Ctrl+Z")
        if mark and mark[:2] == (start, end):
            self.act(user.click, mark[:2])
        else:
            self.select(start, end, held)
        return self.press(self.keys[label])

    def select(self, start, end, held):
        """From inside the words, clear of any edge that a drag would take hold of."""
        user = self.user
        first, last = user.point(start, end, "left"), user.point(start, end, "right")
        inward = QPoint(6 if held == PLAIN and end - start > 1 else 0, 0)
        self.act(user.drag, first + inward, last, held)
        if user.selected_words != (start, end):
            if (
                user.selected_mark
                and user.selected_mark.is_confirmed
                and user.selected_mark.key not in self.gold
            ):
                self.press("Ctrl+Z")
            KeyboardReviewer.select(self, start, end)


class ChartReviewer(MouseReviewer):
    """Also mends every attribute and relation. It draws all arcs, so as to see the suggested."""

    def __init__(self, user, note):
        super().__init__(user, note)
        keys = {entity.key: key for key, entity in self.gold.items()}
        self.links = {(keys[r.source.key], keys[r.target.key], r.type) for r in note.relations}
        if not user.window.commands["all-arcs"].isChecked():
            self.press("Z")

    def misasserts(self, mark):
        return mark.attributes != self.gold[mark.key].attributes

    def mend_assertion(self, mark):
        wanted = self.gold[mark.key].attributes
        if wanted.get("use") != mark.attributes.get("use"):
            self.press("I", wanted.get("use", "0")[0].upper())
        else:
            self.press(CHART_REVIEW.attribute("assertion").keys[wanted["assertion"]])

    def next_fault(self):
        """A relation is mended as soon as all spans up to its later end are right."""
        key, mark = fault = super().next_fault()
        reached = min((each[0] for each in fault if each), default=len(self.user.text))
        shown = {each.key: each for each in self.user.relations}
        due = [link for link in self.links ^ shown.keys() if max(link[:2])[1] <= reached]
        if link := min(due, key=lambda link: (max(link[:2]), link), default=None):
            return link, shown.get(link)
        return key, mark

    def mend(self, key, mark):
        if key is None or isinstance(key[0], int):
            self.back_to((key or mark)[0])
            return super().mend(key, mark)
        user, marks = self.user, {each.key: each for each in self.user.marks}
        first, last = (marks[end] for end in sorted(key[:2]))
        self.bring(*last[:2])
        if mark is not None:
            self.back_to(last.start)
            return self.unlink(mark, last)
        if self.view.shows_whole(first) and self.view.shows_whole(last):
            return self.act(user.drag, user.tag_point(first), user.point(*last[:2]))
        self.back_to(first.start)
        self.act(user.click, first[:2])
        self.press("K")
        self.bring(*last[:2])
        self.act(user.click, last[:2])
        return self.press("L")

    def unlink(self, relation, end):
        user = self.user
        point = user.arc_point(relation)
        if self.view.arcs.relation_at(QPointF(point) + self.view.scrolled) == relation:
            return self.act(user.click_at, point, MIDDLE)
        # Another arc's handle covers this one's.
        self.act(user.click, end[:2])
        self.press(*["Y"] * (user.note.relations_of(end).index(relation) + 1))
        return self.act(user.click_at, user.arc_point(relation), MIDDLE)

    def back_to(self, offset):
        bar = self.view.verticalScrollBar()
        while bar.value() and self.view.boxes(offset, offset + 1)[0].top() < 0:
            self.turn_wheel(1)


class KeyboardReviewer(Reviewer):
    def bring(self, start, end):
        bar = self.view.verticalScrollBar()
        while (
            bar.value() < bar.maximum()
            and self.view.boxes(start, end)[0].top() > self.view.height()
        ):
            self.press("PgDown")

    def reach(self, start):
        """By the fewest presses, found by trying the keys and putting the selection back."""
        view, user = self.view, self.user
        scrolled, origin = (
            view.verticalScrollBar().value(),
            (user.selected_mark, user.selected_words),
        )

        def put(state):
            view.verticalScrollBar().setValue(scrolled)
            user.select(*state)

        def distance():
            here = user.selection[0] if user.selection else -1
            return len(user.words.within(*sorted((max(here, 0), start)))) + (here < 0)

        while distance() and not (user.selection and user.selection[0] == start):
            tried = {}
            for key in ("Right", "Left", "Tab", "Down", "Up", "Ctrl+Down", "End", "Home", "D"):
                # Past the event loop, as a trial needs no repaint.
                if key in ("Tab", "D"):
                    user.choose("next-span" if key == "Tab" else "next-doubtful")
                else:
                    view.keyPressEvent(QKeyEvent(QEvent.Type.KeyPress, *user.chord(key)))
                tried[key] = distance()
                put(origin)
            self.press(min(tried, key=tried.get))
            if distance() == 1 and user.selection[0] < start < user.selection[1]:
                break
            scrolled, origin = (
                view.verticalScrollBar().value(),
                (user.selected_mark, user.selected_words),
            )

    def select(self, start, end):
        user = self.user
        word = user.words.after(start)
        KeyboardReviewer.reach(self, word[0])
        if user.selected_words != word:
            self.press("Left", "Right")
            while user.selected_words != word:
                self.press("Left" if user.selection[0] > word[0] else "Right")
        if word[0] < start or end < word[1]:
            self.press(*["Ctrl+Right"] * (start - word[0] + 1))
        while user.selection[1] < end:
            fits = user.words.after(user.selection[1])[1] <= end
            self.press("Shift+Right" if fits else "Ctrl+Shift+Right")

    def pick(self, mark):
        self.reach(mark.start)
        if self.user.selected_mark is None and self.user.target == mark:
            return
        while self.user.selected_mark != mark:
            self.press("Tab" if self.user.selection[0] <= mark.start else "Shift+Tab")

    def mend(self, key, mark):
        self.bring(*(key or mark)[:2])
        words = self.user.words
        if key is None:
            self.pick(mark)
            return self.mend_assertion(mark) if mark.key in self.gold else self.press("X")
        start, end, label, _ = key
        if mark is None or any(words.snapped(*each[:2]) != each[:2] for each in (key, mark)):
            self.select(start, end)
            return self.press(self.keys[label])
        self.pick(mark)
        for outward, inward, edge, goal in (
            ("Q", "W", mark.start, start),
            ("R", "E", mark.end, end),
        ):
            grows = goal < edge if outward == "Q" else goal > edge
            self.press(*[outward if grows else inward] * len(words.within(*sorted((edge, goal)))))
        return self.press(*[self.keys[label]] * (mark.label != label))


def reviewed(reviewer):
    for _ in range(10 * len(reviewer.gold) + 100):
        if (fault := reviewer.next_fault()) == (None, None):
            reviewer.bring(*reviewer.user.words.before(len(reviewer.user.text)))
            return reviewer.finish()
        reviewer.mend(*fault)
    raise AssertionError(f"Stuck at {fault} of {reviewer.user.note.name}")


def by_mouse(user, note):
    return reviewed(MouseReviewer(user, note))


def in_full(user, note):
    return reviewed(ChartReviewer(user, note))


def by_keyboard(user, note):
    return reviewed(KeyboardReviewer(user, note))
