"""The notes that a training source offers."""

from pathlib import Path

from cner_desktop.formats import Report, read_documents
from cner_desktop.project.corpus.split import Split, choose_held_out, split_project
from cner_desktop.project.names import folded_name
from cner_desktop.project.preferences import Preferences
from cner_desktop.project.project import Project
from cner_desktop.project.storage.folders import is_project


def training_notes(
    source: Path, report: Report, *, hold_out: float = 0.0, annotator: str | None = None
) -> tuple[Split, dict[str, str]]:
    """The split, and today's names for renamed labels. A project has its own lasting split."""
    if is_project(source):
        with Project.open(source, Preferences.load().user) as project:
            split = split_project(project, report, annotator=annotator)
            return split, project.labels().current_names()
    notes = {}
    for number, note in enumerate(read_documents([source], report)):
        if annotator is not None and folded_name(annotator) != folded_name(note.annotator or ""):
            report.notice("Notes by other annotators left out")
        elif note.is_finished:
            notes[number] = note
        else:
            report.notice("Notes left out, as they are unlabelled or unfinished", note.id)
    if annotator is not None and not notes:
        report.refuse(source, f"it holds no finished notes by {annotator}.")
    sides = choose_held_out(notes, {}, share=hold_out)
    training = [note for number, note in notes.items() if not sides[number]]
    return Split(training, [note for number, note in notes.items() if sides[number]]), {}
