"""Edits, undo, redo, model runs and reopening, against sets in memory."""

import shutil
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.project import Project
from cner_desktop.project.review import corrections, linking
from cner_desktop.project.review.review import Review, Status
from cner_desktop.project.review.suggestions import save_suggestions
from cner_model import Document, Entity, Relation, Scheme
from cner_model.annotations.built_in import CONCEPTS
from cner_model.annotations.entities import keep_longest
from cner_model.annotations.schemes import Attribute, RelationType
from tests.project.helpers import add, label_id, review

edges = st.tuples(st.integers(0, 4), st.integers(1, 2)).map(lambda e: (3 * e[0], 3 * sum(e) - 1))
names = st.sampled_from(["problem", "test"])
picks = st.integers(0, 9)
LABELS = ("problem", "test")
SCHEME = CONCEPTS.widened(
    Scheme(
        attributes=(Attribute("side", ("left", "right"), labels=LABELS),),
        relations=(RelationType("near", LABELS, LABELS),),
    )
)


def touch(first, second):
    return first[0] < second[1] and second[0] < first[1]


def likeness(first, second):
    shared = min(first[1], second[1]) - max(first[0], second[0])
    return shared / (max(first[1], second[1]) - min(first[0], second[0])), first[2] == second[2]


def ranges(link):
    return tuple(end[:2] for end in link)


@dataclass(frozen=True)
class Work:
    # Each span's side, by its start, end and label.
    spans: dict = field(default_factory=dict)
    # Pairs of those keys.
    links: frozenset = frozenset()
    rejected: frozenset = frozenset()
    rejected_links: frozenset = frozenset()
    status: Status = Status.NEW


class Reviewing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(mkdtemp())
        self.project = Project.create(self.folder / "p.cner", "ana", SCHEME)
        add(self.project, Document("n", "aa bb cc dd ee ff"))
        self.note = review(self.project, "n")
        self.work, self.past, self.future = Work(), [], []
        self.suggested, self.suggested_links = {}, set()

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.folder)

    def undecided(self, spans):
        return {
            each: side
            for each, side in self.suggested.items()
            if each[:2] not in self.work.rejected and not any(touch(each, span) for span in spans)
        }

    def open(self):
        return {} if self.work.status is Status.FINISHED else self.undecided(self.work.spans)

    def shown(self):
        return self.work.spans | self.open()

    def followed(self):
        """Each suggested link that is still offered, and where its ends are now."""

        def today(end):
            near = [end] if end in self.open() else [s for s in self.work.spans if touch(s, end)]
            in_reading_order = sorted(near, key=lambda s: (s[:2], label_id(self.project, s[2])))
            return max(in_reading_order, key=lambda span: likeness(span, end), default=None)

        moved = {link: tuple(map(today, link)) for link in self.suggested_links}
        return {
            old: new
            for old, new in moved.items()
            if all(new)
            and new[0] != new[1]
            and self.work.rejected_links.isdisjoint(map(ranges, (old, new)))
            and self.work.status is not Status.FINISHED
        }

    def open_links(self):
        return set(self.followed().values()) - self.work.links

    def key(self, mark):
        return mark.start, mark.end, self.note.labels[mark.label].name

    def ends(self, relation):
        return self.key(relation.source), self.key(relation.target)

    def pick(self, number):
        mark = self.note.marks[number % len(self.note.marks)]
        return mark, self.key(mark)

    def did(self, status=Status.STARTED, **changes):
        self.past.append(self.work)
        self.future.clear()
        self.work = replace(self.work, status=status, **changes)

    def linked(self, link):
        ends = {end: self.shown()[end] for end in link}
        self.did(spans=self.work.spans | ends, links=self.work.links | {link})

    @initialize(found=st.lists(st.tuples(edges, names), min_size=3, max_size=6))
    def start_with_suggestions(self, found):
        self.run_a_model(found)

    @rule(where=edges, name=names)
    def mark(self, where, name):
        if (key := (*where, name)) in self.work.spans:
            with pytest.raises(EditRefusedError):
                corrections.mark(self.note, *where, label_id(self.project, name))
        else:
            beneath = [side for each, side in sorted(self.open().items()) if touch(each, key)]
            corrections.mark(self.note, *where, label_id(self.project, name))
            self.did(spans=self.work.spans | {key: beneath[0] if beneath else None})

    @precondition(lambda self: self.note.marks)
    @rule(number=picks, where=edges)
    def resize(self, number, where):
        mark, old = self.pick(number)
        if (new := (*where, old[2])) not in self.work.spans:
            corrections.resize(self.note, mark, *where)
            others = {key: side for key, side in self.work.spans.items() if key != old}
            links = {tuple(new if end == old else end for end in link) for link in self.work.links}
            self.did(spans=others | {new: self.shown()[old]}, links=frozenset(links))

    @precondition(lambda self: self.note.marks)
    @rule(number=picks, side=st.sampled_from(["left", "right", None]))
    def set_side(self, number, side):
        mark, key = self.pick(number)
        corrections.set_attribute(self.note, mark, "side", side)
        if self.work.spans.get(key, "unconfirmed") != side:
            self.did(spans=self.work.spans | {key: side})

    @precondition(lambda self: self.note.marks)
    @rule(number=picks)
    def remove(self, number):
        mark, key = self.pick(number)
        corrections.remove(self.note, mark)
        left = {each: side for each, side in self.work.spans.items() if each != key}
        beneath = {each[:2] for each in self.undecided(left) if touch(each, key)}
        links = frozenset(link for link in self.work.links if key not in link)
        self.did(spans=left, links=links, rejected=self.work.rejected | beneath | {key[:2]})

    @precondition(lambda self: self.note.marks)
    @rule(first=picks, second=picks)
    def link(self, first, second):
        marks, link = zip(self.pick(first), self.pick(second), strict=True)
        if link[0] == link[1] or link in self.work.links:
            with pytest.raises(EditRefusedError):
                linking.link(self.note, "near", *marks)
        else:
            linking.link(self.note, "near", *marks)
            self.linked(link)

    @precondition(lambda self: self.note.open_relations)
    @rule(number=picks)
    def accept_a_relation(self, number):
        relation = self.note.open_relations[number % len(self.note.open_relations)]
        linking.accept(self.note, [relation])
        self.linked(self.ends(relation))

    @precondition(lambda self: self.note.relations)
    @rule(number=picks)
    def remove_a_relation(self, number):
        link = self.ends(relation := self.note.relations[number % len(self.note.relations)])
        linking.remove(self.note, relation)
        barred = {ranges(old) for old, new in self.followed().items() if new == link}
        rejected = self.work.rejected_links | barred | {ranges(link)}
        self.did(links=self.work.links - {link}, rejected_links=rejected)

    @precondition(lambda self: self.work.status is not Status.FINISHED)
    @rule(accept=st.booleans())
    def finish(self, accept):
        corrections.finish(self.note, accept_open=accept)
        accepted = {"spans": self.shown(), "links": self.work.links | self.open_links()}
        self.did(Status.FINISHED, **accepted if accept else {})

    @rule(found=st.lists(st.tuples(edges, names), max_size=4))
    def run_a_model(self, found):
        spans = keep_longest(Entity(*at, name, {"side": "left"}, score=0.5) for at, name in found)
        links = tuple(Relation("near", *ends, score=0.5) for ends in pairwise(spans))
        save_suggestions(self.project, "model", {1: Document("n", "", spans, links)})
        self.suggested = {span[:3]: "left" for span in spans}
        self.suggested_links = set(pairwise(self.suggested))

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
            sides = [(self.key(each), each.attributes.get("side")) for each in note.annotations]
            assert (dict(sides), len(sides)) == (self.work.spans, len(self.work.spans))
            assert set(map(self.key, note.open_suggestions)) == self.open().keys()
            assert sorted(map(self.ends, note.confirmed_relations)) == sorted(self.work.links)
            assert set(map(self.ends, note.open_relations)) == self.open_links()
            assert note.status is self.work.status

    @precondition(lambda self: self.work.status is Status.FINISHED)
    @invariant()
    def the_export_matches(self):
        (gold,) = export_documents(self.project, Report())
        assert {each[:3]: each.attributes.get("side") for each in gold.entities} == self.work.spans
        assert {(each.source[:3], each.target[:3]) for each in gold.relations} == self.work.links


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(max_examples=25, stateful_step_count=25)
