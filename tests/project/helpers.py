from cner_desktop.formats import Report
from cner_desktop.project.corpus.documents import export_documents
from cner_desktop.project.corpus.importing import Importer, ImportOptions
from cner_desktop.project.review import corrections
from cner_desktop.project.review.notes import note_named
from cner_desktop.project.review.review import Review
from cner_desktop.project.team.merging.taking_back import take_back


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


def finish_with(project, name, **labels):
    """Marks each word of the note with its label, and finishes it."""
    note = review(project, name)
    for word, label in labels.items():
        start = note.text.index(word)
        corrections.mark(note, start, start + len(word), label_id(project, label))
    corrections.finish(note)
    project.listeners.remove(note.apply)


def marked(project, annotator=None):
    """The gold, or one person's finished work, as {note: {words: label}}."""
    return {
        note.id: {note.text[span.start : span.end]: span.label for span in note.entities}
        for note in export_documents(project, Report(), annotator=annotator)
    }


def merge(project, *paths):
    report = Report()
    take_back(project, paths, report)
    assert report.faults == []
    return report
