"""Making, opening and closing projects, and the way out when one is locked or damaged."""

from pathlib import Path
from typing import TYPE_CHECKING

from cner_desktop.project.corpus.demo import DEMO_FILE, demo_project
from cner_desktop.project.errors import DamagedProjectError, LockedProjectError, ProjectError
from cner_desktop.project.lost_work import backups_with_lost_work, do_without
from cner_desktop.project.project import Project
from cner_desktop.project.storage.backups import Backup, list_backups, restore
from cner_desktop.project.storage.folders import SUFFIX
from cner_desktop.ui import dialogs
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.team.merging import merge_files
from cner_desktop.ui.widgets import Dialog, column, label, local_time, table

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

PROJECT_FILES = f"CNER projects (*{SUFFIX})"
_READ_ONLY, _TAKE_OVER = "Open read-only", "Take it over"
_TOGETHER, _AS_IT_IS = "Bring both together", "Keep this copy as it is"


def last_folder(window: "MainWindow") -> Path:
    recent = (Path(name) for name in window.preferences.recent)
    return next((path.parent for path in recent if path.name != DEMO_FILE), Path.home())


def new_project(window: "MainWindow") -> bool:
    suggested = last_folder(window) / f"My notes{SUFFIX}"
    path = dialogs.choose_target(window, "New project", suggested, PROJECT_FILES)
    if path is None or not window.may_close_project():
        return False
    if path.suffix != SUFFIX:
        path = path.with_name(path.name + SUFFIX)
    window.show_project(Project.create(path, window.preferences.user))
    return True


def choose_project(window: "MainWindow") -> None:
    if path := dialogs.choose_file(window, "Open a project", last_folder(window), PROJECT_FILES):
        open_project(window, path)


def open_demo(window: "MainWindow") -> None:
    open_project(window, demo_project(window.preferences.user))


def open_project(window: "MainWindow", path: Path) -> None:
    if not window.may_close_project():
        return
    if window.has_project and window.session.project.path.resolve() == path.resolve():
        window.close_project()
    try:
        if project := _opened(window, path):
            window.show_project(project)
            _offer_lost_work(window, project)
    except DamagedProjectError as error:
        if not list_backups(path):
            raise
        if dialogs.ask(window, "This project cannot be opened.", str(error), "Choose a backup…"):
            restore_backup(window, path)


def open_replaced(window: "MainWindow") -> None:
    """Another file has taken the open project's place, so nothing on show can be trusted."""
    path, uuid = window.session.project.path, window.session.project.guard.uuid
    at_hand = window.workspace.at_hand()
    window.close_project()
    open_project(window, path)
    if window.has_project and window.session.project.guard.uuid != uuid:
        explanation = "What you did is safe. File ▸ Restore a backup makes a project of it."
        dialogs.tell(window, f"Another project has taken the place of {path.name}.", explanation)
    elif window.has_project:
        window.workspace.go_on_with(at_hand)
        window.session.said.emit(f"Another copy took the place of {path.name}, and is now open.")


def _offer_lost_work(window: "MainWindow", project: Project) -> None:
    if project.read_only or not (backups := backups_with_lost_work(project)):
        return
    question = f"Another copy has taken the place of {project.path.name}."
    explanation = (
        "A sync client may have done that. It lacks some of the work done on this computer up to "
        f"{local_time(backups[0].made)}, which is safe in a backup.\n\n"
        "Bringing both together keeps the work of each."
    )
    answer = dialogs.ask(window, question, explanation, _TOGETHER, _AS_IT_IS, cancel="Decide later")
    if answer == _TOGETHER:
        merge_files(window, [each.path for each in backups], "Both copies are together again.")
    elif answer == _AS_IT_IS:
        do_without(project, backups)


def _opened(window: "MainWindow", path: Path) -> Project | None:
    user = window.preferences.user
    try:
        return Project.open(path, user)
    except LockedProjectError as error:
        answers = [_READ_ONLY, *[_TAKE_OVER] * error.may_be_stale]
        answer = dialogs.ask(window, "This project is in use.", str(error), *answers)
    except ProjectError as error:
        if isinstance(error, DamagedProjectError) or not _can_be_read(path, user):
            raise
        answer = dialogs.ask(window, "This project cannot be changed.", str(error), _READ_ONLY)
    if answer is None:
        return None
    return Project.open(path, user, read_only=answer == _READ_ONLY, take_over=answer == _TAKE_OVER)


def _can_be_read(path: Path, user: str) -> bool:
    try:
        Project.open(path, user, read_only=True).close()
    except ProjectError:
        return False
    return True


def restore_backup(window: "MainWindow", project: Path) -> None:
    backups = list_backups(project)
    if not backups:
        dialogs.tell(window, "This project has no backups yet.")
    elif backup := _chosen_backup(window, backups):
        open_project(window, restore(project, backup.path))


def _chosen_backup(window: "MainWindow", backups: list[Backup]) -> Backup | None:
    dialog = Dialog(window, "Restore a backup")
    rows = [[local_time(each.made), each.reason.replace("-", " ")] for each in backups]
    listed = table("Backups", ["Made", "Why"], rows)
    listed.selectRow(0)
    listed.activated.connect(dialog.accept)
    note = "The backup becomes a new project beside this one, which is left as it is."
    column(label(note, wrap=True), listed, dialog.answers("Restore"), on=dialog, margin=16)
    dialog.resize(460, 380)
    return backups[listed.currentRow()] if dialogs.run_modal(dialog) else None


def _close_project(window: "MainWindow") -> None:
    if window.may_close_project():
        window.close_project()


ACTIONS = (
    Action("new", "&New project…", "&File", new_project, ("Ctrl+N",), Needs.NOTHING),
    Action("open", "&Open a project…", "&File", choose_project, ("Ctrl+O",), Needs.NOTHING),
    Action("demo", "Open the &demo", "&File", open_demo, needs=Needs.NOTHING),
)
LEAVING = (
    Action(
        "restore",
        "&Restore a backup…",
        "&File",
        lambda window: restore_backup(window, window.session.project.path),
        starts_group=True,
    ),
    Action("close", "&Close the project", "&File", _close_project, ("Ctrl+W",)),
    Action("quit", "&Quit", "&File", lambda window: window.close(), ("Ctrl+Q",), Needs.NOTHING),
)
