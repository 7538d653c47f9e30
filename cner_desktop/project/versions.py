"""Reads each note with everyone's version of it, a page of notes at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from cner_desktop.project import tables
from cner_desktop.project.edits import chunks
from cner_desktop.project.label_set import LabelSet
from cner_desktop.project.people import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.review import Status
from cner_desktop.project.team.rivals import contested
from cner_model import Document, Span
from cner_model.spans import in_order

# Each page is its own transaction, so that a long export never holds up an edit.
_PAGE = 100


@dataclass(frozen=True)
class Version:
    """One person's finished work on a note."""

    annotator: str
    spans: tuple[Span, ...]
    known_labels: frozenset[str]
    blind: bool


@dataclass(frozen=True)
class NoteVersions:
    note_id: int
    # Unlabelled.
    document: Document
    finished: dict[str, Version] = field(default_factory=dict)
    # Whose work on it a merge left in conflict. It counts as finished only once that is settled.
    unsettled: set[str] = field(default_factory=set)

    @property
    def people(self) -> dict[str, Version]:
        return {name: version for name, version in self.finished.items() if name != GOLD}

    @property
    def gold(self) -> Version | None:
        """The adjudicated version, else the only finished one, else the one that all share."""
        if GOLD in self.finished:
            return self.finished[GOLD]
        versions = list(self.finished.values())
        if not versions or self.unsettled:
            return None
        if len(versions) == 1:
            return versions[0]
        shared = common_spans(versions)
        if any(len(version.spans) != len(shared) for version in versions):
            return None
        return Version(
            GOLD,
            shared,
            frozenset.union(*(version.known_labels for version in versions)),
            all(version.blind for version in versions),
        )

    @property
    def is_disputed(self) -> bool:
        return bool(self.finished or self.unsettled) and self.gold is None


def common_spans(versions: Sequence[Version]) -> tuple[Span, ...]:
    """The spans that all have. One with no assertion says nothing against one that has."""
    found: dict[tuple[int, int, str], list[str | None]] = {}
    for version in versions:
        for span in version.spans:
            found.setdefault(span.key, []).append(span.assertion)
    return in_order(
        Span(*key, assertion=min(stated, default=None))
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
    columns = tables.annotations.c
    marked = select(*columns["note_id", "annotator", "start", "end", "label_id", "assertion"])
    marked = marked.where(columns.note_id.in_(ids), ~columns.deleted).order_by(columns.changed_at)
    # By key: one person may have marked the same words in two copies that were then merged.
    spans: dict[tuple[int, str], dict[tuple[int, int, str], Span]] = {}
    for note_id, annotator, start, end, label_id, assertion in connection.execute(marked):
        label = labels.shown_as(label_id) or labels[label_id]
        span = Span(start, end, label.name, assertion)
        spans.setdefault((note_id, annotator), {})[span.key] = span
    for table, rows in contested(connection, list(notes)):
        if table in (tables.annotations, tables.reviews):
            notes[rows[0]["note_id"]].unsettled.add(rows[0]["annotator"])
    reviews = select(tables.reviews).filter_by(status=Status.FINISHED, deleted=False)
    reviews = reviews.order_by(tables.reviews.c.note_id, tables.reviews.c.annotator)
    for row in connection.execute(reviews.where(tables.reviews.c.note_id.in_(list(notes)))):
        if row.annotator in notes[row.note_id].unsettled:
            continue
        theirs = in_order(spans.get((row.note_id, row.annotator), {}).values())
        known = {label.name for label in labels if label.id in (row.known_labels or ())}
        known |= {span.label for span in theirs}
        notes[row.note_id].finished[row.annotator] = Version(
            row.annotator, theirs, frozenset(known), row.blind
        )
    return notes
