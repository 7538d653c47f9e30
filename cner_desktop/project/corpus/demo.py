"""A project of fictional notes to practise on."""

from pathlib import Path

from cner_desktop import formats
from cner_desktop.formats import Report
from cner_desktop.project.corpus.importing import Importer
from cner_desktop.project.preferences import data_folder
from cner_desktop.project.project import Project
from cner_resources import fictional_notes, is_validation_note

DEMO_FILE = "Demo.cner"
# In characters. Some of the training notes are only excerpts.
_SHORTEST = 500


def demo_project(user: str) -> Path:
    """Made once, then kept. The bundled model never learnt from them, so it errs a little."""
    path = data_folder() / DEMO_FILE
    if not path.exists():
        unseen = [
            (position, note.unlabelled())
            for file in fictional_notes()
            for position, note in enumerate(formats.read_documents([file], Report()))
            if is_validation_note(position) and len(note.text) >= _SHORTEST
        ]
        # One of each kind in turn, so that prose and typed notes are both met at once.
        notes = [note for _, note in sorted(unseen, key=lambda each: each[0])]
        with Project.create(path, user) as project:
            Importer(project, Report()).run(notes)
    return path
