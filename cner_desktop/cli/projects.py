"""import, suggest and export."""

from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cner_desktop.cli import options
from cner_desktop.cli.console import conclude, counted, progress, say
from cner_desktop.formats import (
    DEFAULT_FORMAT,
    Columns,
    Progress,
    Report,
    writable_format,
    write_documents,
)
from cner_desktop.phrasing import plural
from cner_desktop.project.folders import project_path
from cner_desktop.project.preferences import Preferences

if TYPE_CHECKING:
    from cner_desktop.project.project import Project


class ArriveAs(StrEnum):
    FINISHED = "finished"
    SUGGESTIONS = "suggestions"


def opened(project: Path, *, writing: bool = False, take_over: bool = False) -> "Project":
    from cner_desktop.project.project import Project

    path, user = project_path(project), Preferences.load().user
    return Project.open(path, user, read_only=not writing, take_over=take_over)


def import_notes(
    project: options.ProjectArgument,
    paths: options.Paths,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose work the labels are.")
    ] = None,
    arrive_as: Annotated[
        ArriveAs | None, typer.Option("--as", help="How labelled notes arrive.")
    ] = None,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Add a note whose id another text has, as 'ID (2)'.")
    ] = False,
    map_label: options.MapLabel = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    patient_column: options.PatientColumn = None,
    take_over: options.TakeOver = False,
) -> None:
    """Add notes to a project, which is made if it is missing."""
    from cner_desktop.jobs.inputs import Wanted, read_inputs
    from cner_desktop.project.backups import back_up_if_due
    from cner_desktop.project.importing import Importer, ImportOptions
    from cner_desktop.project.people import checked_name
    from cner_desktop.project.project import Project

    options.checked_by(checked_name)(annotator)
    path, user, report = project_path(project), Preferences.load().user, Report()
    reading = options.read_options(Columns(text_column, id_column, patient_column), map_label)
    read = Progress()
    documents = read_inputs(paths, report, Wanted.EVERYTHING, reading, read)
    existed = path.exists()
    if not existed:
        first = list(islice(documents, 1))
        if not first:
            report.refuse(path, "it was not made, as there are no notes to put in it.")
            conclude(report)
        documents = chain(first, documents)
    chosen = ImportOptions(
        annotator=annotator, arrival=arrive_as.value if arrive_as else None, keep_both=keep_both
    )
    with (
        Project.open(path, user, take_over=take_over) if existed else Project.create(path, user)
    ) as target:
        if existed:
            back_up_if_due(target.database)
        importer = Importer(target, report, chosen)
        importer.run(counted("Importing", documents, read))
    conclude(report, importer.summary())


def suggest(
    project: options.ProjectArgument,
    model: options.Model = None,
    device: options.Device = "auto",
    take_over: options.TakeOver = False,
) -> None:
    """Run the project's current model, or another, over the notes that it has not seen."""
    from cner_desktop.jobs.suggesting import suggest_all
    from cner_desktop.project.models import current_model
    from cner_model import Tagger

    with opened(project, writing=True, take_over=take_over) as target:
        tagger = Tagger.load(model or current_model(target).folder, device=device)
        with progress("Suggesting", unit="notes") as update:
            done = suggest_all(target, tagger, update)
    if done:
        say(f"Made suggestions for {plural(done, 'note')}.")
    else:
        say("Every note has this model's suggestions already.")


def export(
    project: options.ProjectArgument,
    out: Annotated[Path, typer.Argument(help="A file for a one-file format, else a folder.")],
    format: options.FormatName = DEFAULT_FORMAT,
    suggestions: Annotated[
        bool, typer.Option("--suggestions", help="Every note, open suggestions included.")
    ] = False,
    annotator: options.Whose = None,
    force: options.Force = False,
) -> None:
    """Write a project's finished notes."""
    from cner_desktop.project.corpus import export_documents

    path, report = project_path(project), Report()
    with opened(path) as source:
        documents = export_documents(source, report, suggestions=suggestions, annotator=annotator)
        written = write_documents(
            counted("Exporting", documents),
            out,
            writable_format(format),
            report,
            force=force,
            inputs=[path],
        )
    nothing = "There are no finished notes, so nothing was written. --suggestions exports the rest."
    conclude(report, f"Wrote {plural(written, 'note')} to {out}." if written else nothing)
