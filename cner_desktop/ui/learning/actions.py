"""The Model menu."""

from typing import TYPE_CHECKING

from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review.suggestions import count_imported, give_up_imported
from cner_desktop.ui import dialogs
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.learning.dashboard import Dashboard
from cner_desktop.ui.learning.models_dialog import ModelsDialog

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow


def _replace_imported(window: "MainWindow") -> None:
    if not (notes := count_imported(window.session.project)):
        raise EditRefusedError("No note has suggestions that came from a file.")
    question = f"Replace the imported suggestions of {plural(notes, 'note')} with the model's?"
    explanation = "Nobody's spans change. Only importing their files again brings them back."
    if dialogs.ask(window, question, explanation, "Replace them", wary=True):
        give_up_imported(window.session.project)


ACTIONS = (
    Action(
        "fine-tune",
        "&Fine-tune…",
        "&Model",
        lambda window: window.workspace.teacher.set_up(),
        ("Ctrl+T",),
        Needs.WRITING,
    ),
    Action(
        "models",
        "&Models…",
        "&Model",
        lambda window: dialogs.run_modal(ModelsDialog(window, window.session)),
    ),
    Action(
        "replace-imported",
        "&Replace imported suggestions…",
        "&Model",
        _replace_imported,
        needs=Needs.WRITING,
    ),
    Action(
        "dashboard",
        "&Dashboard and errors",
        "&Model",
        lambda window: dialogs.show_beside(Dashboard(window.workspace, window.session)),
    ),
)
