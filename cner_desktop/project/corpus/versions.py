"""Reads each note with everyone's version of it, a page of notes at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from operator import le, or_

from sqlalchemy import ColumnElement, Connection, func, select

from cner_desktop.formats.annotations.common.kept import own_files
from cner_desktop.project.corpus.stored_work import Owner, StoredWork, WorkReader, work_by_owner
from cner_desktop.project.names import AGREED, GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.kinds import KIND_OF
from cner_desktop.project.records.rivals import contested
from cner_desktop.project.records.scheme.known import ids_in, known_among
from cner_desktop.project.records.scheme.stored import StoredScheme
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks
from cner_model import Document
from cner_model.annotations.consensus import Consensus
from cner_model.annotations.schemes import Known

# Each page is its own transaction, so that a long export never holds up an edit.
_PAGE = 100


@dataclass(frozen=True)
class Version:
    """One person's finished work on a note."""

    # As much of it as the scheme holds.
    document: Document
    # With whatever was proposed, declined, or removed from the scheme in another copy.
    whole: Document
    blind: bool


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

    @cached_property
    def gold(self) -> Version | None:
        """The adjudicated version; else, once all are in, the only one or the one all share."""
        if GOLD in self.finished:
            return self.finished[GOLD]
        versions = list(self.finished.values())
        if not versions or self.unsettled or self.awaited:
            return None
        if len(versions) == 1:
            return versions[0]
        if (document := _agreed([each.document for each in versions])) is None:
            return None
        is_whole = all(each.whole is each.document for each in versions)
        whole = document if is_whole else _united([each.whole for each in versions])
        return Version(document, whole, all(version.blind for version in versions))

    @property
    def is_disputed(self) -> bool:
        return bool(self.finished or self.unsettled) and self.gold is None and not self.is_waiting

    @property
    def is_waiting(self) -> bool:
        """Whether it has a finished version, which is not gold as another is still to come."""
        return bool(self.finished and self.awaited) and GOLD not in self.finished


def keeper_of(versions: Sequence[Document]) -> Document:
    """The version whose kept file, and so whose ids, the gold version takes over."""
    return max(
        versions, key=lambda each: (sum(map(len, own_files(each.kept).values())), len(each.kept))
    )


def _agreed(versions: Sequence[Document]) -> Document | None:
    return _united(versions) if Consensus(versions).is_complete else None


def _united(versions: Sequence[Document]) -> Document:
    consensus, keeper = Consensus(versions), keeper_of(versions)
    entities = (
        consensus.commonest(each, ids_of=keeper.annotator) for each in consensus.entities.values()
    )
    relations = (
        consensus.commonest(each, ids_of=keeper.annotator) for each in consensus.relations.values()
    )
    known = reduce(or_, (each.known for each in versions if each.known))
    united = replace(keeper, entities=tuple(entities), relations=tuple(relations), known=known)
    return replace(united, annotator=AGREED).mapped(lambda entity: entity._replace(person=AGREED))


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
        func.json_extract(tables.state.c.value, "$") == reviews.version_vector,
    )
    is_expected = reviews.assigned | reviews.known.is_not(None)
    return ~reviews.deleted & (reviews.status != Status.FINISHED) & is_expected & ~excuse.exists()


def read_page(
    connection: Connection, ids: Sequence[int], work: Mapping[Owner, StoredWork] | None = None
) -> dict[int, NoteVersions]:
    """`work` spares reading it again, for a caller that has it."""
    reader = WorkReader(StoredScheme(connection))
    with_text = select(tables.notes, tables.note_texts.c.text).join(tables.note_texts)
    notes = {
        row.id: NoteVersions(
            row.id,
            Document(
                row.name,
                row.text,
                patient=row.patient,
                date=row.date,
                meta=row.meta,
                tokenised=row.tokenised,
            ),
        )
        for row in connection.execute(with_text.where(tables.notes.c.id.in_(ids)))
    }
    work = work_by_owner(connection, ids) if work is None else work
    for table, rows in contested(connection, list(notes)):
        if KIND_OF[table].is_version:
            notes[rows[0]["note_id"]].unsettled.add(rows[0]["annotator"])

    @cache
    def known_from(stored: tuple[str, ...]) -> Known:
        return known_among(reader.stored, ids_in(connection, stored))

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
            theirs = replace(note.document, finished=True, annotator=row.annotator)
            whole = reader.on(theirs, work.get((row.note_id, row.annotator)) or StoredWork())
            inside, known = reader.in_scheme(whole), known_from(tuple(row.known or ()))
            document = _finished_under(inside, known)
            whole = document if inside is whole else _finished_under(whole, known)
            note.finished[row.annotator] = Version(document, whole, row.blind)
    return notes


def _finished_under(note: Document, known: Known) -> Document:
    """With the parts that it uses added to `known`, as its annotator clearly had them."""
    used = Known.used_by(note.entities or (), note.relations)
    return replace(note, known=known if all(map(le, used, known)) else known | used)
