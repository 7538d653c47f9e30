from cner_desktop.formats import Report
from cner_desktop.project.importing import Importer, ImportOptions
from cner_desktop.project.notes import note_named
from cner_desktop.project.review import Review


def add(project, *documents, **options):
    report = Report()
    Importer(project, report, ImportOptions(**options)).run(documents)
    return report


def review(project, name, kind=Review):
    """One that follows the project's edits, as the window's does."""
    opened = kind(project, note_named(project, name))
    project.listeners.append(opened.apply)
    return opened


def label_id(project, name):
    return project.labels().named(name).id
