"""The Model menu."""

from cner_desktop.ui import dialogs
from cner_desktop.ui.actions import Action, Needs
from cner_desktop.ui.learning.dashboard import Dashboard
from cner_desktop.ui.learning.models_dialog import ModelsDialog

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
        "dashboard",
        "&Dashboard and errors",
        "&Model",
        lambda window: dialogs.show_beside(Dashboard(window.workspace, window.session)),
    ),
)
