"""The File menu."""

from cner_desktop import formats
from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import Action, Needs, showing
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.opening import PROJECT_FILES

_MENU = "&File"


def _choose_project(app: Application) -> None:
    if path := app.host.choose_file("Open a project", app.last_folder, PROJECT_FILES):
        app.open_project(path)


def _import_files(app: Application) -> None:
    kinds = f"Notes and annotations ({' '.join(formats.READABLE_PATTERNS)});;All files (*)"
    if paths := app.host.choose_files("Import notes", app.last_folder, kinds):
        app.workspace.intake.add(paths)


def _import_folder(app: Application) -> None:
    if folder := app.host.choose_folder("Import a folder of notes", app.last_folder):
        app.workspace.intake.add([folder])


def _restore(app: Application) -> None:
    app.restore_backup(app.session.project.path)


def _close_project(app: Application) -> None:
    if app.may_close_project():
        app.close_project()


ACTIONS = (
    Action("new", "&New project…", _MENU, Application.new_project, ("Ctrl+N",), Needs.NOTHING),
    Action("open", "&Open a project…", _MENU, _choose_project, ("Ctrl+O",), Needs.NOTHING),
    Action("demo", "Open the &demo", _MENU, Application.open_demo, needs=Needs.NOTHING),
    Action(
        "import",
        "&Import files…",
        _MENU,
        _import_files,
        ("Ctrl+I",),
        Needs.WRITING,
        starts_group=True,
    ),
    Action("import-folder", "Import a &folder…", _MENU, _import_folder, needs=Needs.WRITING),
    Action("paste", "&Paste a note…", _MENU, showing(Screen.PASTE), ("Ctrl+V",), Needs.WRITING),
    Action("export", "&Export…", _MENU, showing(Screen.EXPORT), ("Ctrl+E",)),
    Action("restore", "&Restore a backup…", _MENU, _restore, starts_group=True),
    Action("close", "&Close the project", _MENU, _close_project, ("Ctrl+W",)),
    Action("quit", "&Quit", _MENU, lambda app: app.quit_wanted.emit(), ("Ctrl+Q",), Needs.NOTHING),
)
