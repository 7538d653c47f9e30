"""The notes that a project, or some files, offer to learn from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from cner_desktop.formats import Report, read_documents
from cner_desktop.project.corpus.split import Split, choose_held_out, split_project
from cner_desktop.project.names import folded_name
from cner_desktop.project.preferences import Preferences
from cner_desktop.project.project import Project
from cner_desktop.project.storage.folders import is_project
from cner_model import Document
from cner_model.errors import SettingsError


@dataclass(frozen=True)
class TrainingNotes:
    split: Split
    # Today's names for labels that older models know by others.
    renamed: Mapping[str, str] = field(default_factory=dict)


def notes_at(
    source: Path, report: Report, *, hold_out: float = 0.0, annotator: str | None = None
) -> TrainingNotes:
    if is_project(source):
        if hold_out:
            raise SettingsError("A project keeps its own split, so no share can be held out.")
        with Project.open(source, Preferences.load().user) as project:
            return notes_in(project, report, annotator=annotator)
    documents = read_documents([source], report)
    notes = notes_among(documents, report, hold_out=hold_out, annotator=annotator)
    if annotator is not None and not notes.split.training:
        report.refuse(source, f"it holds no finished notes by {annotator}.")
    return notes


def notes_in(project: Project, report: Report, *, annotator: str | None = None) -> TrainingNotes:
    """Split as the project has split them before, which this extends to newly finished notes."""
    split = split_project(project, report, annotator=annotator)
    scheme = project.scheme()
    training = [replace(note, scheme=scheme) for note in split.training]
    return TrainingNotes(replace(split, training=training), project.labels().current_names())


def notes_among(
    documents: Iterable[Document],
    report: Report,
    *,
    hold_out: float = 0.0,
    annotator: str | None = None,
) -> TrainingNotes:
    notes = {}
    for number, note in enumerate(documents):
        if annotator is not None and folded_name(annotator) != folded_name(note.annotator or ""):
            report.notice("Notes by other annotators left out")
        elif note.is_finished:
            notes[number] = note
        else:
            report.notice("Notes left out, as they are unlabelled or unfinished", note.id)
    sides = choose_held_out(notes, {}, share=hold_out)
    training = [note for number, note in notes.items() if not sides[number]]
    return TrainingNotes(Split(training, [notes[number] for number in notes if sides[number]]))
