"""Notes from whatever a user names: files, folders or projects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from cner_desktop.formats import Progress, ReadOptions, Report, read_documents
from cner_desktop.formats.reading import with_labels_mapped
from cner_desktop.project.folders import is_project
from cner_desktop.project.preferences import Preferences
from cner_model import CnerError, Document


class Wanted(Enum):
    """What is meant where a project is named."""

    TEXT = auto()
    FINISHED = auto()
    SUGGESTIONS = auto()
    # Finished notes, and the others as they stand.
    EVERYTHING = auto()


def read_inputs(
    paths: Sequence[Path],
    report: Report,
    wanted: Wanted,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Iterator[Document]:
    options = replace(options or ReadOptions(), ignore_labels=wanted is Wanted.TEXT)
    for path in filter(is_project, paths):
        try:
            for document in _from_project(path, report, wanted):
                yield with_labels_mapped(document, options)
        except CnerError as error:
            report.faults.append(str(error))
    files = [path for path in paths if not is_project(path)]
    yield from read_documents(files, report, options, progress)


def _from_project(path: Path, report: Report, wanted: Wanted) -> Iterator[Document]:
    # Here, so that tagging a file does not wait for SQLAlchemy.
    from cner_desktop.project import corpus
    from cner_desktop.project.project import Project

    with Project.open(path, Preferences.load().user, read_only=True) as project:
        if wanted is Wanted.TEXT:
            yield from corpus.plain_documents(project)
        elif wanted is Wanted.SUGGESTIONS:
            yield from corpus.suggested_documents(project)
        else:
            yield from corpus.export_documents(
                project, report, suggestions=wanted is Wanted.EVERYTHING
            )
