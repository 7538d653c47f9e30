"""A project of fictional notes to practise on."""

from dataclasses import replace
from pathlib import Path

from cner_desktop import formats
from cner_desktop.formats import Report
from cner_desktop.project.corpus.importing import Importer
from cner_desktop.project.preferences import data_folder
from cner_desktop.project.project import Project
from cner_resources import fictional_notes, is_validation_note

DEMO_FILE = "Demo.cner"


def demo_project(user: str) -> Path:
    """Made once, then kept. The bundled model never learnt from them, so it errs a little."""
    path = data_folder() / DEMO_FILE
    if not path.exists():
        notes = [
            replace(note, entities=None, finished=None)
            for file in fictional_notes()
            for position, note in enumerate(formats.read_documents([file], Report()))
            if is_validation_note(position)
        ]
        with Project.create(path, user) as project:
            Importer(project, Report()).run(notes)
    return path
