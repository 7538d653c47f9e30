"""The Model menu."""

from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import Action, Needs, showing
from cner_desktop.app.host.screens import Screen
from cner_desktop.phrasing import plural
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review.suggestions import count_imported, give_up_imported

_MENU = "&Model"


def _fine_tune(app: Application) -> None:
    app.workspace.teacher.set_up()


def _replace_imported(app: Application) -> None:
    if not (notes := count_imported(app.session.project)):
        raise EditRefusedError("No note has suggestions that came from a file.")
    question = f"Replace the imported suggestions of {plural(notes, 'note')} with the model's?"
    explanation = "Nobody's spans change. Only importing their files again brings them back."
    if app.host.ask(question, explanation, "Replace them", wary=True):
        give_up_imported(app.session.project)


ACTIONS = (
    Action("fine-tune", "&Fine-tune…", _MENU, _fine_tune, ("Ctrl+T",), Needs.WRITING),
    Action("models", "&Models…", _MENU, showing(Screen.MODELS)),
    Action(
        "replace-imported",
        "&Replace imported suggestions…",
        _MENU,
        _replace_imported,
        needs=Needs.WRITING,
    ),
    Action(
        "remember",
        "Suggest the &phrases that I mark",
        _MENU,
        lambda app: app.workspace.remembering.switch(not app.workspace.remembering.is_on),
        needs=Needs.WRITING,
        checked=lambda app: app.workspace.remembering.is_on,
    ),
    Action("dashboard", "&Dashboard and errors", _MENU, showing(Screen.DASHBOARD)),
)
