"""How a command opens a project, and backs it up after a change."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cner_desktop.cli.console import say
from cner_desktop.project.preferences import Preferences
from cner_desktop.project.storage.folders import project_path
from cner_model import CnerError

if TYPE_CHECKING:
    from cner_desktop.project.project import Project


def opened(
    project: Path, *, writing: bool = False, take_over: bool = False, advising: bool = True
) -> "Project":
    from cner_desktop.project.lost_work import lost_work_advice
    from cner_desktop.project.project import Project

    path, user = project_path(project), Preferences.load().user
    found = Project.open(path, user, read_only=not writing, take_over=take_over)
    for advice in lost_work_advice(found) if advising else ():
        say(advice)
    return found


@contextmanager
def changing(project: "Project") -> Iterator["Project"]:
    """Closes it in the end, after a backup."""
    with project:
        yield project
        back_up(project)


def back_up(project: "Project") -> None:
    """By which an older copy that later takes the file's place is noticed, and made good."""
    try:
        project.guard.back_up()
    except CnerError as error:
        say(str(error))
