"""A project's notes as documents, for export, training and scoring."""

from collections.abc import Iterator
from dataclasses import fields, replace

from cner_desktop.formats import Report
from cner_desktop.formats.concepts import Draft
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.notes import note_ids
from cner_desktop.project.people import GOLD, annotators
from cner_desktop.project.project import Project
from cner_desktop.project.review import Mark, Review
from cner_desktop.project.versions import NoteVersions, Version, note_versions
from cner_model import Document, Span


def labelled(note: NoteVersions, version: Version) -> Document:
    return replace(
        note.document,
        spans=version.spans,
        finished=True,
        annotator=version.annotator,
        known_labels=version.known_labels,
    )


def chosen_version(note: NoteVersions, annotator: str | None, report: Report) -> Version | None:
    """One person's finished work, or else the gold version. A note in dispute is counted."""
    if annotator is not None:
        return note.finished.get(annotator)
    if note.is_disputed:
        report.notice("Notes left out, as their annotators disagree", note.document.id)
    return note.gold


def check_annotator(project: Project, annotator: str | None) -> None:
    people = annotators(project)
    if annotator not in (None, GOLD, *people):
        names = ", ".join(people) or "nobody"
        raise ProjectError(f"{project.path.name} has no work by {annotator}. It has: {names}.")


def export_documents(
    project: Project, report: Report, *, suggestions: bool = False, annotator: str | None = None
) -> Iterator[Document]:
    """The finished notes; with `suggestions`, all the others too, as they stand in review."""
    check_annotator(project, annotator)
    for note in note_versions(project, note_ids(project)):
        if (version := chosen_version(note, annotator, report)) is not None:
            yield labelled(note, version)
        elif note.is_disputed and annotator is None:
            continue
        elif suggestions:
            review = Review(project, note.note_id, annotator=annotator)
            has_work = any(mark.is_confirmed for mark in review.marks)
            draft = _with_marks(note.document, review, review.marks)
            yield replace(draft, annotator=review.annotator if has_work else None)
        else:
            report.notice("Unfinished notes left out")


def suggested_documents(project: Project) -> Iterator[Document]:
    """Every note with what the model gave it, whatever people made of that."""
    for note in note_versions(project, note_ids(project)):
        review = Review(project, note.note_id)
        yield _with_marks(note.document, review, review.suggestions)


def plain_documents(project: Project) -> Iterator[Document]:
    return (note.document for note in note_versions(project, note_ids(project)))


def _with_marks(document: Document, review: Review, marks: list[Mark]) -> Document:
    spans = (
        Span(
            mark.start,
            mark.end,
            review.labels[mark.label_id].name,
            mark.assertion,
            None if mark.is_confirmed else mark.score,
        )
        for mark in marks
    )
    draft = Draft(**{each.name: getattr(document, each.name) for each in fields(Document)})
    return replace(
        draft,
        spans=tuple({span.key: span for span in spans}.values()),
        finished=False,
        confirmed=frozenset((mark.start, mark.end) for mark in marks if mark.is_confirmed),
    )
