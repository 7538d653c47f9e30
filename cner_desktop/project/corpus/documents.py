"""A project's notes as documents, for export, training and scoring."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cner_desktop.formats import Report
from cner_desktop.formats.intake.other_texts import without_copies
from cner_desktop.project.corpus.stored_work import StoredWork, count_outside, work_by_owner
from cner_desktop.project.corpus.versions import (
    NoteVersions,
    Version,
    finished_note_ids,
    note_versions,
)
from cner_desktop.project.errors import ProjectError
from cner_desktop.project.names import GOLD, folded_name, spelt_as_in
from cner_desktop.project.project import Project
from cner_desktop.project.review.memory import is_remembering, memory_of
from cner_desktop.project.review.notes import note_ids
from cner_desktop.project.review.review import Review
from cner_desktop.project.storage import tables
from cner_model import Document, Entity, Relation
from cner_model.annotations.consensus import Annotation
from cner_model.annotations.schemes import UNDECIDED
from cner_model.text.phrases import REMEMBERED


def chosen_version(note: NoteVersions, annotator: str | None, report: Report) -> Version | None:
    """One person's finished work, or else the gold version. What gold leaves out is counted."""
    if annotator is not None:
        version = note.finished.get(annotator)
        return version and replace(version, document=version.whole)
    if (gold := note.gold) is not None:
        count_outside(gold.whole, gold.document, report)
        # Gold comes first, so that the person whose file it took over stands for that file.
        if gold.whole.kept and _kept_lines_differ(gold, note):
            what = "Gold notes with one annotator's events or other kept lines, where others differ"
            report.notice(what, note.document.id)
    elif note.is_waiting:
        awaited = " and ".join(sorted(note.awaited)).replace(GOLD, "the adjudicator")
        report.notice(f"Notes that are not gold yet, as they wait for {awaited}", note.document.id)
    elif note.is_disputed:
        cause = "a conflict is not settled" if note.unsettled else "their annotators disagree"
        report.notice(f"Notes left out, as {cause}", note.document.id)
    return gold


def _kept_lines_differ(gold: Version, note: NoteVersions) -> bool:
    # Here, so that the window does not load brat's modules at its start.
    from cner_desktop.formats.annotations.brat.comparing import kept_lines_differ

    return kept_lines_differ([gold.whole, *(each.whole for each in note.people.values())])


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
    project: Project,
    report: Report,
    *,
    suggestions: bool = False,
    annotator: str | None = None,
    among: Sequence[int] | None = None,
) -> Iterator[Document]:
    """The finished notes; with `suggestions`, all the others too, as they stand in review."""
    annotator = known_annotator(project, annotator)
    remembers = suggestions and is_remembering(project)
    memory = memory_of(project, annotator or project.annotator) if remembers else None
    for note in notes_to_export(project, report, among):
        if (version := chosen_version(note, annotator, report)) is not None:
            yield replace(version.document, meta=note.document.meta)
        elif note.is_disputed and annotator is None:
            continue
        elif suggestions:
            review = Review(project, note.note_id, annotator=annotator, memory=memory)
            annotations: list[Entity | Relation] = [*review.marks, *review.relations]
            if any(UNDECIDED in each.attributes.values() for each in annotations):
                report.notice("Notes left out, as their annotators disagree", note.document.id)
                continue
            for _ in (each for each in review.open_suggestions if each.model == REMEMBERED):
                report.notice("Suggestions that repeat a phrase marked elsewhere")
            yield _as_it_stands(note, review)
        elif annotator or not note.is_waiting:
            report.notice("Unfinished notes left out")


def finished_documents(project: Project, *, latest: int | None = None) -> dict[int, Document]:
    """By note id: the gold version, or where there is none yet, the annotator's own."""
    ids = finished_note_ids(project)[-(latest or 0) :]
    notes = note_versions(project, ids)
    chosen = ((n.note_id, n.gold or n.finished.get(project.annotator)) for n in notes)
    return {note_id: replace(each.document, kept={}) for note_id, each in chosen if each}


def notes_to_export(
    project: Project, report: Report, among: Sequence[int] | None = None
) -> Iterator[NoteVersions]:
    """A project from release 9a320a5 may hold a note's identified text among its metadata."""
    for note in note_versions(project, note_ids(project) if among is None else among):
        meta = without_copies(note.document.meta, note.document.text, report)
        yield replace(note, document=replace(note.document, meta=meta))


def suggested_documents(project: Project) -> Iterator[Document]:
    """Every note with what the model gave it, whatever people made of that."""
    for note in note_versions(project, note_ids(project)):
        review = Review(project, note.note_id)
        suggested = _named(note.document, review, review.suggestions, review.suggested_relations)
        with project.read() as connection:
            kept = review.suggested_file(connection)
        yield replace(suggested, kept=kept or {})


def plain_documents(project: Project, report: Report) -> Iterator[Document]:
    return (note.document for note in notes_to_export(project, report))


def _as_it_stands(note: NoteVersions, review: Review) -> Document:
    """A person's unfinished work, with the suggestions that are still open."""
    with review.project.read() as connection:
        owner = note.note_id, review.annotator
        work = work_by_owner(connection, [note.note_id]).get(owner) or StoredWork()
        suggested_file = review.suggested_file(connection) or {}
    file_ids = {
        r["id"]: r["file_id"] for t in (tables.entities, tables.relations) for r in work.of(t)
    }
    kept = work.kept or suggested_file

    def exported(annotation: Annotation) -> Annotation:
        if annotation.is_confirmed:
            return annotation._replace(id=file_ids.get(annotation.id), score=None)
        return annotation if kept == suggested_file else annotation._replace(id=None)

    draft = _named(
        note.document, review, map(exported, review.marks), map(exported, review.relations)
    )
    return replace(draft, kept=kept, annotator=review.annotator if review.annotations else None)


def _named(
    note: Document, review: Review, entities: Iterable[Entity], relations: Iterable[Relation]
) -> Document:
    """With labels' names in the place of their ids."""
    annotated = replace(note, entities=tuple(entities), relations=tuple(relations), finished=False)
    named = annotated.mapped(lambda each: each._replace(label=review.labels[each.label].name))
    return replace(named, scheme=review.scheme)
