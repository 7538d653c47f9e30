"""The scheme editor. Each change is saved at once, and can be undone."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget, QWidget

from cner_desktop.app.scheme.editing import SchemeEditor
from cner_desktop.app.scheme.files import BUILT_IN_TITLES
from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.people import handed_to
from cner_desktop.ui.scheme.labels_tab import LabelsTab
from cner_desktop.ui.scheme.part_tabs import AttributesTab, RelationsTab
from cner_desktop.ui.widgets.controls import button, label, named
from cner_desktop.ui.widgets.dialog import Dialog
from cner_desktop.ui.widgets.layouts import column
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.menus import Menu
from cner_desktop.ui.widgets.prompts import explained
from cner_model.annotations.built_in import BUILT_IN


def edit_scheme(parent: QWidget, workspace: Workspace) -> None:
    dialog = SchemeDialog(parent, workspace.session)
    dialog.run_modal()
    dialog.editor.close()


class SchemeDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Scheme")
        self.editor = editor = SchemeEditor(session, self.prompts)
        self._pages = LabelsTab(editor), AttributesTab(editor), RelationsTab(editor)
        self._tabs = named(QTabWidget(usesScrollButtons=False), "Parts of the scheme")
        for page in self._pages:
            self._tabs.addTab(page, "")
        self._undo = button("Undo", self._take_back)
        QShortcut(QKeySequence.StandardKey.Undo, self).activated.connect(self._undo.click)
        load = button("Load", lambda: None)
        load.setMenu(self._sources())
        advice = "Notes finished before a part was added do not teach the model that part."
        if handed_to(editor.project):
            advice += "\nWhat you change here reaches the lead as a proposal."
        tools = [self._undo, load, button("Save as a file…", editor.save)]
        column(self._tabs, label(advice, "muted"), self.buttons(tools=tools), on=self, margin=16)
        self.resize(860, 600)
        listen(self, session.scheme_changed, self._refresh)
        listen(self, editor.counted, self._refresh)
        self._refresh()
        self._pages[0].setFocus()

    def _sources(self) -> Menu:
        menu = Menu(self)
        menu.addAction("A scheme file…", partial(self._run, self.editor.load_file))
        menu.addSeparator()
        for name, title in BUILT_IN_TITLES.items():
            load = partial(self.editor.load, name, BUILT_IN[name])
            menu.addAction(f"{title}…", partial(self._run, load))
        return menu

    def _run(self, command: Callable[[], object]) -> None:
        with explained(self):
            command()

    def _take_back(self) -> None:
        with self.editor.session.scheduler.blocking():
            self.editor.project.undo()
        self._refresh()

    def _refresh(self) -> None:
        scheme = self.editor.session.scheme
        parts = {
            "&Labels": scheme.labels,
            "A&ttributes": scheme.attributes,
            "&Relation types": scheme.relations,
        }
        for number, (title, held) in enumerate(parts.items()):
            self._tabs.setTabText(number, f"{title} ({len(held)})")
            self._pages[number].refresh()
        self._undo.setEnabled(self.editor.may_undo)
