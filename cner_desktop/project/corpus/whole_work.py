"""All that people did in a project, as documents, so that another project can import it."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, Table, func, select

from cner_desktop.formats import Report
from cner_desktop.project.corpus.versions import read_page, spans_by_owner
from cner_desktop.project.project import Project
from cner_desktop.project.records.label_set import LabelSet
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.review.review import Status
from cner_desktop.project.scheme import guide
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks, rows_of
from cner_desktop.project.storage.tables import Row
from cner_model import Document, Entity
from cner_model.annotations.entities import ASSERTION, with_value
from cner_model.annotations.schemes import Known

_PAGE = 100


@dataclass(frozen=True, slots=True)
class NoteCopy(Document):
    """A note with its comments. Its spans are the suggestions of `model_id`."""

    model_id: str | None = None
    comments: tuple[Row, ...] = ()


@dataclass(frozen=True, slots=True)
class Work(Document):
    """One person's work on a note, finished or not."""

    status: Status = Status.NEW
    assigned: bool = False
    flagged: bool = False
    blind: bool = False
    rejected: tuple[Entity, ...] = ()


def whole_work(project: Project, report: Report) -> Iterator[Document]:
    """Each note, and then each person's work on it."""
    _count_the_rest(project, report)
    for page in chunks(note_ids(project), _PAGE):
        with project.read() as connection:
            documents = list(_page(connection, list(page), report))
        yield from documents


def count_all_but_gold(project: Project, report: Report) -> None:
    """For an import that takes one version of each note."""
    started = tables.reviews.c.status == Status.STARTED
    with project.read() as connection:
        for what, table, wanted in (
            ("Comments left out", tables.comments, ~tables.comments.c.deleted),
            ("Unfinished versions left out", tables.reviews, started & ~tables.reviews.c.deleted),
        ):
            query = select(func.count()).select_from(table.join(tables.notes))
            report.notice(
                what, count=connection.scalar(query.where(wanted, ~tables.notes.c.removed)) or 0
            )
    _count_the_rest(project, report)


def _count_the_rest(project: Project, report: Report) -> None:
    with project.read() as connection:
        page = select(tables.pages.c.text).filter_by(id=guide.PAGE, deleted=False)
        parts = {
            "history": True,
            "guide": connection.scalar(page),
            "models": connection.scalar(select(tables.models.c.id)),
        }
    left = [name for name, is_there in parts.items() if is_there]
    report.notice(f"Parts of {project.path.name} that an import leaves", *left, count=len(left))


def _page(connection: Connection, ids: list[int], report: Report) -> Iterator[Document]:
    labels, notes = LabelSet.read(connection), read_page(connection, ids)
    marked, rejected = (
        spans_by_owner(connection, table, labels, ids)
        for table in (tables.annotations, tables.rejections)
    )
    comments, reviews, suggestions = (
        _by_note(connection, table, ids)
        for table in (tables.comments, tables.reviews, tables.suggestions)
    )

    def in_scheme(spans: list[Entity]) -> tuple[Entity, ...]:
        return tuple(span for span in spans if labels.named(span.label))

    for note_id in (each for each in ids if each in notes):
        note, suggested = notes[note_id], suggestions.get(note_id, [])
        spans = tuple(
            Entity(
                row["start"],
                row["end"],
                label.name,
                with_value({}, ASSERTION, row["assertion"]),
                score=row["score"],
            )
            for row in suggested
            if (label := labels.shown_as(row["label_id"]))
        )
        yield note.document.as_a(
            NoteCopy,
            entities=spans or None,
            finished=False,
            model_id=suggested[0]["model_id"] if suggested else None,
            comments=tuple(comments.get(note_id, ())),
        )
        for row in reviews.get(note_id, ()):
            owner, version = (note_id, row["annotator"]), note.finished.get(row["annotator"])
            spans = in_scheme(marked.get(owner, []))
            outside = len(marked.get(owner, [])) - len(spans)
            report.notice("Spans left out, as their label is not in the scheme", count=outside)
            is_unsettled = row["status"] == Status.FINISHED and version is None
            yield note.document.as_a(
                Work,
                entities=spans,
                finished=version is not None,
                annotator=row["annotator"],
                known=version and Known(version.known_labels),
                status=Status.STARTED if is_unsettled else Status(row["status"]),
                # So that gold waits for it in the other project too.
                assigned=row["annotator"] in note.awaited | note.unsettled,
                flagged=row["flagged"],
                blind=row["blind"],
                rejected=in_scheme(rejected.get(owner, [])),
            )


def _by_note(connection: Connection, table: Table, ids: list[int]) -> dict[int, list[Row]]:
    found: dict[int, list[Row]] = {}
    for row in rows_of(connection, table, ids):
        if not row.get("deleted"):
            found.setdefault(row["note_id"], []).append(row)
    return found
