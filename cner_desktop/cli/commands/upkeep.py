"""check and restore."""

from typing import Annotated

import typer

from cner_desktop.cli import options
from cner_desktop.cli.console import conclude, say
from cner_desktop.cli.opening import opened
from cner_desktop.formats import Report
from cner_desktop.project.errors import DamagedProjectError
from cner_desktop.project.storage.folders import project_path
from cner_model import CnerError


def check(project: options.ProjectArgument) -> None:
    """Verify a project's file, its offsets, labels and models. The file is not changed."""
    from cner_desktop.project.storage.backups import list_backups
    from cner_desktop.project.upkeep.checking import faults_in, slips_in

    path, report, slips = project_path(project), Report(), []
    try:
        with opened(path, advising=False) as checked:
            report.faults += faults_in(checked)
            slips = [] if report.faults else list(slips_in(checked))
    except DamagedProjectError as error:
        report.faults.append(str(error))
    advice = "`cner restore` makes a new project from a backup." if list_backups(path) else None
    if report.faults:
        conclude(report, advice)
    conclude(Report(faults=slips), None if slips else f"{path} is sound.")


def restore(
    project: options.ProjectArgument,
    backup: Annotated[int | None, typer.Option(min=1, metavar="N", help="Its number.")] = None,
) -> None:
    """List a project's backups, or make a new project of one. Nothing is overwritten."""
    from cner_desktop.project.storage import backups

    path = project_path(project)
    found = backups.list_backups(path)
    if not found:
        raise CnerError(f"{path} has no backups.")
    if backup is None:
        for number, each in enumerate(found, 1):
            print(f"{number}  {each.made.astimezone():%Y-%m-%d %H:%M}  {each.reason}")
        say("To restore one, add --backup and its number.")
    elif backup > len(found):
        raise typer.BadParameter(f"The last is number {len(found)}.", param_hint="--backup")
    else:
        say(f"The backup is now the project {backups.restore(path, found[backup - 1].path)}.")
