"""What a right click in the text offers, for whatever is selected."""

from PySide6.QtWidgets import QWidget

from cner_desktop.app.commands.span import ASSERTION_MENU
from cner_desktop.app.editing import attributes
from cner_desktop.app.workspace import Workspace
from cner_desktop.ui.review.choice_menu import ChoiceMenu
from cner_desktop.ui.review.label_bar import LabelBar
from cner_desktop.ui.widgets.commands import Commands
from cner_desktop.ui.widgets.lifetimes import listen
from cner_desktop.ui.widgets.menus import Menu
from cner_model.annotations.entities import ASSERTION

# More labels than these go in a menu of their own.
_FEW_LABELS = 4


def context_menu(parent: QWidget, workspace: Workspace, commands: Commands, bar: LabelBar) -> Menu:
    session, selection = workspace.session, workspace.selection
    entity, may_edit = selection.entity, commands["accept"].isEnabled()
    has_relations, menu = bool(session.scheme.relations), Menu(parent)

    def add(*ids: str, to: Menu = menu) -> None:
        to.addSeparator()
        to.addActions([commands[each] for each in ids])

    def submenu(title: str) -> Menu:
        menu.addMenu(made := Menu(title, menu))
        return made

    if selection.relation is not None:
        add("accept", "reject")
        add("relation-type", "reverse")
    elif entity is not None:
        links = session.note.relations_of(entity)
        add("accept", *["accept-linked"] * any(not each.is_confirmed for each in links), "reject")
    menu.addSeparator()
    if may_edit and selection.relation is None:
        labels = list(session.labels)
        bar.add_to_menu(menu if len(labels) <= _FEW_LABELS else submenu("Label"), labels)
    if may_edit and (entity or selection.relation):
        _add_attributes(menu, workspace, commands)
    if entity is not None:
        add(*["link"] * has_relations, "hold")
        add("split", "merge", "join", "occurrences")
    elif selection.text:
        add(*["split", "take-out"] if session.index.touching(*selection.text) else ["join"])
    add("accept-sentence", "accept-visible", *["all-arcs"] * has_relations)
    menu.aboutToHide.connect(menu.deleteLater)
    # What it would act on may have changed.
    listen(menu, session.marks_changed, menu.close)
    return menu


def _add_attributes(menu: Menu, workspace: Workspace, commands: Commands) -> None:
    session, entity = workspace.session, workspace.selection.entity
    groups = attributes.choices(workspace)
    menu.addSeparator()
    if entity and ASSERTION in session.labels[entity.label].attributes:
        assertions = commands.in_menu(ASSERTION_MENU)
        menu.addActions(assertions)
        if len(assertions) == len(groups.get(ASSERTION, ())):
            groups.pop(ASSERTION, None)
    for name, choices in groups.items():
        values = ChoiceMenu(menu, session, name[:1].upper() + name[1:])
        values.add_choices(choices)
        menu.addMenu(values)
