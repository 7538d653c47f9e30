"""Reads each note with everyone's version of it, a page of notes at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import ColumnElement, Connection, Table, func, select

from cner_desktop.project.names import AGREED, GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.known_labels import ids_in
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.records.rivals import contested
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks
from cner_model import Document, Entity
from cner_model.annotations.entities import ASSERTION, Key, in_order

# Each page is its own transaction, so that a long export never holds up an edit.
_PAGE = 100


@dataclass(frozen=True)
class Version:
    """One person's finished work on a note."""

    annotator: str
    spans: tuple[Entity, ...]
    known_labels: frozenset[str]
    blind: bool
    # Of labels that are not in the scheme: proposed, declined, or removed in another copy.
    outside: tuple[Entity, ...] = ()


@dataclass(frozen=True)
class NoteVersions:
    note_id: int
    # Unlabelled.
    document: Document
    finished: dict[str, Version] = field(default_factory=dict)
    # Whose work on it a merge left in conflict. It counts as finished only once that is settled.
    unsettled: set[str] = field(default_factory=set)
    # Who was dealt it, or has reopened it, and has yet to finish.
    awaited: set[str] = field(default_factory=set)

    @property
    def people(self) -> dict[str, Version]:
        return {name: version for name, version in self.finished.items() if name != GOLD}

    @property
    def gold(self) -> Version | None:
        """The adjudicated version; else, once all are in, the only one or the one all share."""
        if GOLD in self.finished:
            return self.finished[GOLD]
        versions = list(self.finished.values())
        if not versions or self.unsettled or self.awaited:
            return None
        if len(versions) == 1:
            return versions[0]
        shared = common_spans(versions)
        if any(len(version.spans) != len(shared) for version in versions):
            return None
        return Version(
            AGREED,
            shared,
            frozenset.union(*(version.known_labels for version in versions)),
            all(version.blind for version in versions),
            tuple({span.key: span for each in versions for span in each.outside}.values()),
        )

    @property
    def is_disputed(self) -> bool:
        return bool(self.finished or self.unsettled) and self.gold is None and not self.is_waiting

    @property
    def is_waiting(self) -> bool:
        """Whether it has a finished version, which is not gold as another is still to come."""
        return bool(self.finished and self.awaited) and GOLD not in self.finished


def common_spans(versions: Sequence[Version]) -> tuple[Entity, ...]:
    """The spans that all have. One with no assertion says nothing against one that has."""
    found: dict[Key, list[str | None]] = {}
    for version in versions:
        for span in version.spans:
            found.setdefault(span.key, []).append(span.assertion)
    return in_order(
        Entity(*key[:3]).with_attribute(ASSERTION, min(stated, default=None))
        for key, assertions in found.items()
        if len(assertions) == len(versions) and len(stated := set(filter(None, assertions))) < 2
    )


def note_versions(project: Project, note_ids: Sequence[int]) -> Iterator[NoteVersions]:
    for page in chunks(note_ids, _PAGE):
        with project.read() as connection:
            notes = read_page(connection, page)
        yield from (notes[note_id] for note_id in page if note_id in notes)


def finished_note_ids(project: Project) -> list[int]:
    """The notes that anyone has finished."""
    query = select(tables.reviews.c.note_id).filter_by(status=Status.FINISHED, deleted=False)
    query = query.join(tables.notes).where(~tables.notes.c.removed).distinct()
    with project.read() as connection:
        return sorted(connection.scalars(query))


def excuse_id(review_id: str) -> str:
    """Of the state row which says that gold need not wait for this review, as it then stood."""
    return f"excused:{review_id}"


def is_awaited() -> ColumnElement[bool]:
    reviews = tables.reviews.c
    excuse = select(tables.state).where(
        tables.state.c.id == excuse_id("") + reviews.id,
        func.json_extract(tables.state.c.value, "$") == reviews.lineage,
    )
    is_expected = reviews.assigned | reviews.known_labels.is_not(None)
    return ~reviews.deleted & (reviews.status != Status.FINISHED) & is_expected & ~excuse.exists()


def spans_by_owner(
    connection: Connection, table: Table, labels: LabelSet, ids: Sequence[int]
) -> dict[tuple[int, str], list[Entity]]:
    """The confirmed or the rejected ones, by note and annotator, under today's labels."""
    columns = table.c
    wanted = ("note_id", "annotator", "start", "end", "label_id", "assertion")
    query = select(*(columns[name] for name in wanted if name in columns))
    query = query.where(columns.note_id.in_(ids), ~columns.deleted).order_by(columns.changed_at)
    # By key: one person may have marked the same words in two copies that were then merged.
    spans: dict[tuple[int, str], dict[Key, Entity]] = {}
    for note_id, annotator, start, end, label_id, *assertion in connection.execute(query):
        label = labels.shown_as(label_id) or labels[label_id]
        span = Entity(start, end, label.name).with_attribute(ASSERTION, *assertion or [None])
        spans.setdefault((note_id, annotator), {})[span.key] = span
    return {owner: list(in_order(theirs.values())) for owner, theirs in spans.items()}


def read_page(connection: Connection, ids: Sequence[int]) -> dict[int, NoteVersions]:
    labels = LabelSet.read(connection)
    with_text = select(tables.notes, tables.note_texts.c.text).join(tables.note_texts)
    notes = {
        row.id: NoteVersions(
            row.id,
            Document(
                row.name, row.text, patient=row.patient, meta=row.meta, tokenised=row.tokenised
            ),
        )
        for row in connection.execute(with_text.where(tables.notes.c.id.in_(ids)))
    }
    spans = spans_by_owner(connection, tables.annotations, labels, ids)
    for table, rows in contested(connection, list(notes)):
        if table in (tables.annotations, tables.reviews):
            notes[rows[0]["note_id"]].unsettled.add(rows[0]["annotator"])

    @cache
    def names_in(stored: tuple[str, ...]) -> frozenset[str]:
        known = ids_in(connection, stored)
        return frozenset(label.name for label in labels if label.id in known)

    reviews = tables.reviews.c
    query = select(tables.reviews, is_awaited().label("is_awaited")).filter_by(deleted=False)
    query = query.where(reviews.note_id.in_(list(notes)))
    for row in connection.execute(query.order_by(reviews.note_id, reviews.annotator)):
        note = notes[row.note_id]
        if row.annotator in note.unsettled:
            continue
        if row.is_awaited:
            note.awaited.add(row.annotator)
        elif row.status == Status.FINISHED:
            theirs = spans.get((row.note_id, row.annotator), [])
            inside = tuple(span for span in theirs if labels.named(span.label))
            outside = tuple(span for span in theirs if not labels.named(span.label))
            known = names_in(tuple(row.known_labels or ()))
            if not known.issuperset(used := [span.label for span in inside]):
                known = known.union(used)
            note.finished[row.annotator] = Version(row.annotator, inside, known, row.blind, outside)
    return notes
