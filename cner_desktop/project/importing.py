"""Adds notes, and the labels that come with them, in short transactions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from sqlalchemy import bindparam, func, insert, select, update

from cner_desktop.formats import Report
from cner_desktop.phrasing import plural
from cner_desktop.project import tables
from cner_desktop.project.edits import Change, Edit, chunks, log, new_id
from cner_desktop.project.label_set import LabelSet
from cner_desktop.project.people import checked_name
from cner_desktop.project.project import Project
from cner_desktop.project.review import Origin, Status, review_id
from cner_desktop.project.suggestions import IMPORTED, replace_suggestions
from cner_desktop.project.tables import Row
from cner_model import CnerError, Document, Span
from cner_model.alignment import spans_in
from cner_model.spans import relabelled

Arrival = Literal["finished", "suggestions"]
_NOTES_NAMED = (
    select(*tables.notes.c["id", "uuid", "name", "tokenised"], tables.note_texts.c.text)
    .join(tables.note_texts)
    .where(~tables.notes.c.removed, tables.notes.c.name.in_(bindparam("names", expanding=True)))
)


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    # Whose work the labels are. By default the note's own annotator, else the project's user.
    annotator: str | None = None
    arrival: Arrival | None = None
    # Where an id is taken by another text, whether to add the note as "ID (2)".
    keep_both: bool = False


@dataclass(frozen=True)
class _Note:
    id: int
    uuid: str
    text: str
    tokenised: bool


def in_batches(documents: Iterable[Document], size: int = 1_000_000) -> Iterator[list[Document]]:
    """`size` is in characters, with a note or a span weighing as much as it costs to store."""
    batch: list[Document] = []
    weight = 0
    for document in documents:
        batch.append(document)
        weight += len(document.text) + 200 * (1 + len(document.spans or ()))
        if weight >= size:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


@dataclass
class Importer:
    project: Project
    report: Report
    options: ImportOptions = field(default_factory=ImportOptions)
    added: int = 0
    # Notes that arrived with a person's labels, and with suggestions.
    finished: int = 0
    suggested: int = 0
    # Notes refused because another text has their id.
    conflicts: int = 0
    _reviews: list[str] = field(default_factory=list)
    _labels_grew: bool = False

    def run(self, documents: Iterable[Document]) -> None:
        for batch in in_batches(documents):
            self.add(batch)
        self.close()

    def add(self, documents: Sequence[Document]) -> None:
        with self.project.write() as connection:
            edit = Edit(connection, self.project.user, "Import", None)
            labels = LabelSet.read(connection)
            before = self.added
            for note, document, is_new in self._place(edit, documents):
                with self.report.guard(f"Note {document.id}"):
                    self._add_labels(edit, labels, note, document, is_new)
            edit.finish()
            if self.added > before:
                log(connection, self.project.user, f"Import {plural(self.added - before, 'note')}")
        self.project.announce(Change("Import", everything=True))

    def close(self) -> None:
        """A label first met late in an import was known to the annotator of its early notes too."""
        if self._labels_grew:
            with self.project.write() as connection:
                known = [label.id for label in LabelSet.read(connection)]
                for some in chunks(self._reviews):
                    theirs = update(tables.reviews).where(tables.reviews.c.id.in_(some))
                    connection.execute(theirs.values(known_labels=known))

    def summary(self) -> str:
        parts = [f"Imported {plural(self.added, 'new note')}."]
        if self.finished:
            parts.append(f"{self.finished:,} came labelled, as finished.")
        if self.suggested:
            parts.append(f"{self.suggested:,} came with suggestions.")
        return " ".join(parts)

    def _place(
        self, edit: Edit, documents: Sequence[Document]
    ) -> list[tuple[_Note, Document, bool]]:
        """Finds or adds each document's note, and says whether it is new."""
        connection = edit.connection
        known: dict[str, _Note] = {}

        def look_up(names: Sequence[str]) -> None:
            for some in chunks(names):
                for row in connection.execute(_NOTES_NAMED, {"names": some}):
                    known[row.name] = _Note(row.id, row.uuid, row.text, row.tokenised)

        look_up([document.id for document in documents])
        last_id = connection.scalar(select(func.max(tables.notes.c.id))) or 0
        placed = []
        rows: list[Row] = []
        for document in documents:
            for attempt in count(1):
                name = document.id if attempt == 1 else f"{document.id} ({attempt})"
                if attempt > 1:
                    look_up([name])
                if name not in known:
                    known[name] = _Note(
                        last_id + len(rows) + 1, new_id(), document.text, document.tokenised
                    )
                    rows.append(_note_row(known[name], name, document))
                    placed.append((known[name], document, True))
                elif (same := _as_copy_of(known[name], document)) is not None:
                    placed.append((known[name], same, False))
                elif self.options.keep_both:
                    continue
                else:
                    self.conflicts += 1
                    self.report.refuse(
                        f"Note {name}",
                        "the project has another text under this id. To add this one beside it, "
                        "import again and keep both (--keep-both).",
                    )
                break
        if rows:
            connection.execute(insert(tables.notes), rows)
            texts = [{"id": note.id, "text": note.text} for note, _, is_new in placed if is_new]
            connection.execute(insert(tables.note_texts), texts)
        self.added += len(rows)
        return placed

    def _add_labels(
        self, edit: Edit, labels: LabelSet, note: _Note, document: Document, is_new: bool
    ) -> None:
        arrival = self.options.arrival
        as_finished = arrival == "finished" if arrival else document.is_finished
        if document.spans is None and not (as_finished and document.finished):
            self.report.notice("Notes that were in the project already", count=not is_new)
            return
        # brat and CoNLL write a label's spaces as underscores.
        spaced = {label.name.replace(" ", "_"): label.name for label in labels}
        names = {theirs: ours for theirs, ours in spaced.items() if not labels.named(theirs)}
        spans = relabelled(document.spans or (), names)
        document = replace(document, spans=spans)
        for span in spans:
            label = labels.named(span.label)
            if label is None:
                labels.add(
                    edit,
                    span.label,
                    asserted=any(other.assertion for other in spans if other.label == span.label),
                )
                self.report.notice("New labels added", span.label)
                self._labels_grew = True
            elif span.assertion and not label.asserted:
                labels.allow_assertions(edit, label)
        if as_finished:
            self._add_work(edit, labels, note, document, is_new)
        elif spans:
            replace_suggestions(edit.connection, labels, IMPORTED, {note.id: spans})
            self.suggested += 1

    def _add_work(
        self, edit: Edit, labels: LabelSet, note: _Note, document: Document, is_new: bool
    ) -> None:
        annotator = checked_name(
            self.options.annotator or document.annotator or self.project.user, allow_gold=True
        )
        if annotator != self.project.user and self.options.annotator is None:
            self.report.notice(
                "Notes whose labels are kept under their annotator's name", annotator
            )
        owner = {"note_id": note.id, "annotator": annotator}
        wanted = {_identity(labels, span) for span in document.spans or ()}
        their_review = review_id(note.uuid, annotator)
        if not is_new:
            rows = edit.connection.execute(select(tables.annotations).filter_by(**owner)).all()
            held = {(r.start, r.end, r.label_id, r.assertion): r for r in rows if not r.deleted}
            status = edit.connection.scalar(
                select(tables.reviews.c.status).filter_by(id=their_review, deleted=False)
            )
            if held.keys() == wanted and status == Status.FINISHED:
                self.report.notice("Notes that were in the project already")
                return
            corrected = select(tables.rejections.c.id).filter_by(**owner, deleted=False)
            is_own_work = edit.connection.scalar(corrected) is not None or any(
                row.origin != Origin.IMPORTED for row in held.values()
            )
            if is_own_work and held.keys() != wanted:
                raise CnerError(
                    f"{annotator} has worked on it in this project, so the file's labels were not "
                    "taken. To put them beside that work, import under another name (--annotator)."
                )
            if held.keys() - wanted:
                self.report.notice("Notes whose imported labels were replaced", document.id)
            edit.delete_all(tables.annotations, [held[key].id for key in held.keys() - wanted])
            wanted -= held.keys()
        columns = ("start", "end", "label_id", "assertion")
        edit.put_all(
            tables.annotations,
            (
                {"id": new_id(), "origin": Origin.IMPORTED, **owner}
                | dict(zip(columns, span, strict=True))
                for span in wanted
            ),
        )
        edit.put(
            tables.reviews,
            their_review,
            **owner,
            deleted=False,
            status=Status.FINISHED,
            known_labels=[label.id for label in labels],
        )
        self._reviews.append(their_review)
        self.finished += 1


def _identity(labels: LabelSet, span: Span) -> tuple[int, int, str, str | None]:
    label = labels.named(span.label)
    return span.start, span.end, label.id if label else "", span.assertion


def _as_copy_of(note: _Note, document: Document) -> Document | None:
    """The document on the note's own text, if it is that note, or one is the other tokenised."""
    if document.text == note.text:
        return document
    if not (document.tokenised or note.tokenised):
        return None
    try:
        spans = spans_in(note.text, document)
    except CnerError:
        return None
    return replace(document, text=note.text, spans=None if document.spans is None else spans)


def _note_row(note: _Note, name: str, document: Document) -> Row:
    return {
        "id": note.id,
        "uuid": note.uuid,
        "name": name,
        "patient": document.patient or None,
        "meta": dict(document.meta),
        "tokenised": document.tokenised,
        "characters": len(document.text),
        "added_at": tables.now(),
    }
