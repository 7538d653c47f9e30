"""Edits, undo, redo, model runs and reopening, against sets in memory."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections
from cner_desktop.project.review.review import Review, Status
from cner_desktop.project.review.suggestions import save_suggestions
from cner_model import Document, Entity
from cner_model.annotations.entities import keep_longest
from tests.project.helpers import add, label_id, review

edges = st.tuples(st.integers(0, 4), st.integers(1, 2)).map(lambda e: (3 * e[0], 3 * sum(e) - 1))
names = st.sampled_from(["problem", "test"])
picks = st.integers(0, 9)


def touch(first, second):
    return first[0] < second[1] and second[0] < first[1]


@dataclass(frozen=True)
class Work:
    spans: frozenset = frozenset()
    rejected: frozenset = frozenset()
    status: Status = Status.NEW


class Reviewing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(mkdtemp())
        self.project = Project.create(self.folder / "p.cner", "ana")
        add(self.project, Document("n", "aa bb cc dd ee ff"))
        self.note = review(self.project, "n")
        self.work, self.suggested, self.past, self.future = Work(), set(), [], []

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    def undecided(self, spans):
        return {
            each
            for each in self.suggested
            if each[:2] not in self.work.rejected and not any(touch(each, span) for span in spans)
        }

    def open(self):
        return set() if self.work.status is Status.FINISHED else self.undecided(self.work.spans)

    def key(self, mark):
        return mark.start, mark.end, self.note.labels[mark.label].name

    def pick(self, number):
        mark = self.note.marks[number % len(self.note.marks)]
        return mark, self.key(mark)

    def did(self, status=Status.STARTED, **changes):
        self.past.append(self.work)
        self.future.clear()
        self.work = replace(self.work, status=status, **changes)

    @rule(where=edges, name=names)
    def mark(self, where, name):
        if (*where, name) in self.work.spans:
            with pytest.raises(EditRefusedError):
                corrections.mark(self.note, *where, label_id(self.project, name))
        else:
            corrections.mark(self.note, *where, label_id(self.project, name))
            self.did(spans=self.work.spans | {(*where, name)})

    @precondition(lambda self: self.note.marks)
    @rule(number=picks, where=edges)
    def resize(self, number, where):
        mark, key = self.pick(number)
        if (*where, key[2]) not in self.work.spans:
            corrections.resize(self.note, mark, *where)
            self.did(spans=self.work.spans - {key} | {(*where, key[2])})

    @precondition(lambda self: self.note.marks)
    @rule(number=picks)
    def remove(self, number):
        mark, key = self.pick(number)
        corrections.remove(self.note, mark)
        left = self.work.spans - {key}
        beneath = {each[:2] for each in self.undecided(left) if touch(each, key)}
        self.did(entities=left, rejected=self.work.rejected | beneath | {key[:2]})

    @precondition(lambda self: self.work.status is not Status.FINISHED)
    @rule(accept=st.booleans())
    def finish(self, accept):
        corrections.finish(self.note, accept_open=accept)
        self.did(Status.FINISHED, spans=self.work.spans | (self.open() if accept else set()))

    @rule(found=st.lists(st.tuples(edges, names), max_size=4))
    def run_a_model(self, found):
        spans = keep_longest(Entity(*where, name, score=0.5) for where, name in found)
        save_suggestions(self.project, "model", {1: spans})
        self.suggested = {span.key for span in spans}

    @rule(again=st.booleans())
    def undo_or_redo(self, again):
        source, target = (self.future, self.past) if again else (self.past, self.future)
        assert bool(self.project.redo() if again else self.project.undo()) == bool(source)
        if source:
            target.append(self.work)
            self.work = source.pop()

    @rule()
    def reopen_the_project(self):
        self.project.close()
        self.project = Project.open(self.project.path, "ana")
        self.note, self.past, self.future = review(self.project, "n"), [], []

    @invariant()
    def what_is_shown_and_what_is_stored_both_match(self):
        for note in (self.note, Review(self.project, 1)):
            assert sorted(map(self.key, note.annotations)) == sorted(self.work.spans)
            assert set(map(self.key, note.open_suggestions)) == self.open()
            assert note.status is self.work.status


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(max_examples=25, stateful_step_count=25)
