"""Sets the attributes of the selected span or relation."""

from collections.abc import Iterator
from functools import partial

from cner_desktop.app.editing.choices import Choice, Choices, with_keys
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import linking
from cner_model.annotations.entities import Entity, Relation
from cner_model.annotations.schemes import FLAG, UNDECIDED, Attribute


def ask(workspace: Workspace) -> None:
    if not choices(workspace):
        name = _kind_of(workspace, _subject(workspace))
        raise EditRefusedError(f"The scheme gives {name} no attributes.")
    workspace.session.screen_wanted.emit(Screen.ATTRIBUTES)


def choices(workspace: Workspace) -> Choices:
    """By attribute. One that the scheme no longer gives it can only be unset."""
    subject, scheme = _subject(workspace), workspace.session.scheme
    kind, is_relation = _kind_of(workspace, subject), isinstance(subject, Relation)
    taken = [a for a in scheme.attributes if kind in (a.relations if is_relation else a.labels)]
    stale = sorted(subject.attributes.keys() - {each.name for each in taken})
    attributes = [*taken, *map(Attribute, stale)]
    held = subject.attributes
    keyed = with_keys(
        {each.name: list(_choices(workspace, each, held.get(each.name))) for each in attributes}
    )
    return {name: group for name, group in keyed.items() if group}


def choose(workspace: Workspace, name: str, value: str | None) -> None:
    """None unsets it. So does choosing a flag that is set."""
    subject, note = _subject(workspace), workspace.session.note
    if value == FLAG == subject.attributes.get(name) and _is_flag(note.scheme.attribute(name)):
        value = None
    if isinstance(subject, Relation):
        workspace.relations.check_ends_judged(subject)
        linking.set_attribute(note, subject, name, value)
    else:
        workspace.reviewer.set_attribute(name, value)


def _choices(workspace: Workspace, attribute: Attribute, held: str | None) -> Iterator[Choice]:
    pick = partial(choose, workspace, attribute.name)
    for value in attribute.values:
        title, key = attribute.title(value), attribute.keys.get(value, "")
        yield Choice(title, partial(pick, value), key, value == held)
    if attribute.free_text:
        is_typed = held not in (None, UNDECIDED, *attribute.values)
        yield Choice("Type a value…", partial(_type, workspace, attribute, held), "", is_typed)
    # Unset, an attribute would look just as it does at its default.
    if not (_is_flag(attribute) or attribute.default):
        yield Choice("Not set", partial(pick, None), "0", held is None)


def _type(workspace: Workspace, attribute: Attribute, held: str | None) -> None:
    subject, so_far = _subject(workspace), "" if held in (None, UNDECIDED) else str(held)
    typed = workspace.session.host.ask_text(attribute.name, "Its value:", so_far)
    if typed is None:
        return
    # A model's suggestions may have arrived meanwhile.
    if _subject(workspace).key != subject.key:
        raise EditRefusedError("The selection changed while you typed, so nothing was set.")
    choose(workspace, attribute.name, " ".join(typed.split()) or attribute.default)


def _is_flag(attribute: Attribute | None) -> bool:
    return attribute is not None and attribute.values == (FLAG,) and not attribute.free_text


def _subject(workspace: Workspace) -> Entity | Relation:
    return workspace.selection.relation or workspace.reviewer.target


def _kind_of(workspace: Workspace, subject: Entity | Relation) -> str:
    return (
        subject.type
        if isinstance(subject, Relation)
        else workspace.session.labels[subject.label].name
    )
