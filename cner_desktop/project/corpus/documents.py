"""A project's notes as documents, for export, training and scoring."""

from collections.abc import Iterator
from dataclasses import replace

from cner_desktop.formats import Report
from cner_desktop.formats.other_texts import without_copies
from cner_desktop.project.corpus.versions import NoteVersions, Version, note_versions
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.names import GOLD, folded_name, spelt_as_in
from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.review.review import Review
from cner_model import Document, Entity
from cner_model.annotations.entities import in_order
from cner_model.annotations.schemes import Known


def labelled(note: NoteVersions, version: Version) -> Document:
    return replace(
        note.document,
        entities=version.spans,
        finished=True,
        annotator=version.annotator,
        known=Known(version.known_labels),
    )


def chosen_version(note: NoteVersions, annotator: str | None, report: Report) -> Version | None:
    """One person's finished work, or else the gold version. What gold leaves out is counted."""
    if annotator is not None:
        version = note.finished.get(annotator)
        if version is None or not version.outside:
            return version
        known = version.known_labels | {span.label for span in version.outside}
        return replace(version, spans=in_order(version.spans + version.outside), known_labels=known)
    if (gold := note.gold) is not None:
        for span in gold.outside:
            report.notice("Spans left out, as their label is not in the scheme", span.label)
    elif note.is_waiting:
        awaited = " and ".join(sorted(note.awaited)).replace(GOLD, "the adjudicator")
        report.notice(f"Notes that are not gold yet, as they wait for {awaited}", note.document.id)
    elif note.is_disputed:
        cause = "a conflict is not settled" if note.unsettled else "their annotators disagree"
        report.notice(f"Notes left out, as {cause}", note.document.id)
    return gold


def known_annotator(project: Project, typed: str | None) -> str | None:
    """As the project spells it."""
    people = project.people()
    alike = [name for name in people if folded_name(name) == folded_name(typed or "")]
    if len(alike) > 1 and typed not in alike:
        raise ProjectError(f"{typed} could be {' or '.join(alike)}, who each have work here.")
    if (name := typed and spelt_as_in(people, typed)) not in (None, GOLD, *people):
        names = ", ".join(people) or "nobody"
        raise ProjectError(f"{project.path.name} has no work by {typed}. It has: {names}.")
    return name


def export_documents(
    project: Project, report: Report, *, suggestions: bool = False, annotator: str | None = None
) -> Iterator[Document]:
    """The finished notes; with `suggestions`, all the others too, as they stand in review."""
    annotator = known_annotator(project, annotator)
    for note in notes_to_export(project, report):
        if (version := chosen_version(note, annotator, report)) is not None:
            yield labelled(note, version)
        elif note.is_disputed and annotator is None:
            continue
        elif suggestions:
            review = Review(project, note.note_id, annotator=annotator)
            has_work = any(mark.is_confirmed for mark in review.marks)
            draft = _with_marks(note.document, review, review.marks)
            yield replace(draft, annotator=review.annotator if has_work else None)
        elif annotator or not note.is_waiting:
            report.notice("Unfinished notes left out")


def notes_to_export(project: Project, report: Report) -> Iterator[NoteVersions]:
    """A project from release 9a320a5 may hold a note's identified text among its metadata."""
    for note in note_versions(project, note_ids(project)):
        meta = without_copies(note.document.meta, note.document.text, report)
        yield replace(note, document=replace(note.document, meta=meta))


def suggested_documents(project: Project) -> Iterator[Document]:
    """Every note with what the model gave it, whatever people made of that."""
    for note in note_versions(project, note_ids(project)):
        review = Review(project, note.note_id)
        yield _with_marks(note.document, review, review.suggestions)


def plain_documents(project: Project, report: Report) -> Iterator[Document]:
    return (note.document for note in notes_to_export(project, report))


def _with_marks(document: Document, review: Review, marks: list[Entity]) -> Document:
    spans = (
        Entity(
            mark.start,
            mark.end,
            review.labels[mark.label].name,
            mark.attributes,
            person=review.annotator if mark.is_confirmed else None,
            score=None if mark.is_confirmed else mark.score,
        )
        for mark in marks
    )
    return replace(
        document, entities=tuple({span.key: span for span in spans}.values()), finished=False
    )
