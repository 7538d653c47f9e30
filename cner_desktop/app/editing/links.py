"""Makes relations between spans, and changes their types."""

from functools import partial

from cner_desktop.app.editing.choices import Choice, Choices, with_keys
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.session import Session
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import linking
from cner_model.annotations.entities import Entity, Relation

# In characters. A link made unseen to something further off would be a surprise.
_REACH = 1000
_DIGITS = "123456789"


def permitted(session: Session, first: Entity, second: Entity) -> list[Relation]:
    """From the first to the second, or if the scheme has none that way, the other way."""
    if first.key == second.key:
        return []
    return _from(session, first, second) or _from(session, second, first)


def link_on(workspace: Workspace) -> None:
    """The selected span: to the one that is held, or else to the nearest that it may have."""
    held, selected = workspace.selection.held, workspace.reviewer.target
    if held is not None and held.key != selected.key:
        link(workspace, held, selected)
    else:
        link(workspace, selected, _nearest(workspace, selected))


def link(workspace: Workspace, first: Entity, second: Entity) -> None:
    """Where there is a choice of types, the first is held and the second selected, to ask."""
    session, selection = workspace.session, workspace.selection
    if not (possible := permitted(session, first, second)):
        names = " and ".join(session.labels[each.label].name for each in (first, second))
        raise EditRefusedError(f"The scheme has no relation between {names}.")
    workspace.relations.check_ends_judged(possible[0])
    if len(possible) == 1:
        _make(workspace, possible[0], first)
    else:
        selection.hold(first)
        selection.select(second)
        session.screen_wanted.emit(Screen.RELATION_TYPE)


def ask_type(workspace: Workspace) -> None:
    relation = _selected_relation(workspace)
    if all(each.type == relation.type for each in _from(workspace.session, *relation[1:3])):
        raise EditRefusedError("The scheme has no other type of relation for these two.")
    workspace.selection.hold(None)
    workspace.selection.select_relation(relation)
    workspace.session.screen_wanted.emit(Screen.RELATION_TYPE)


def type_choices(workspace: Workspace) -> Choices:
    """For the selected relation, or else for a new one from the held span to the selected."""
    session, selection = workspace.session, workspace.selection
    if (old := selection.relation) is not None:
        possible, run = _from(session, old.source, old.target), partial(_change, workspace, old)
    elif selection.held is not None and selection.entity is not None:
        possible = permitted(session, selection.held, selection.entity)
        run = partial(_make, workspace, back_to=selection.held)
    else:
        return {}
    listed = [
        Choice(each.type, partial(run, each), _DIGITS[n : n + 1], bool(old and old.key == each.key))
        for n, each in enumerate(possible)
    ]
    return with_keys({workspace.relations.in_brief(possible[0]): listed}) if possible else {}


def give_up(workspace: Workspace) -> None:
    """No type was chosen for a new relation."""
    if (held := workspace.selection.held) is not None:
        workspace.selection.hold(None)
        workspace.selection.select(held, scroll=False)


def reverse(workspace: Workspace) -> None:
    old = _selected_relation(workspace)
    _change(workspace, old, old._replace(source=old.target, target=old.source))


def _make(workspace: Workspace, relation: Relation, back_to: Entity) -> None:
    """The selection goes back to where the link began, ready for its next."""
    linking.link(workspace.session.note, *relation[:3])
    workspace.selection.hold(None)
    workspace.selection.select_key(back_to.key)
    workspace.session.said.emit(
        f"Linked {workspace.relations.in_brief(relation)}: {relation.type}."
    )


def _change(workspace: Workspace, old: Relation, new: Relation) -> None:
    workspace.relations.check_ends_judged(old)
    linking.change(workspace.session.note, old, *new[:3])
    workspace.selection.select_relation_key(new.key)


def _from(session: Session, source: Entity, target: Entity) -> list[Relation]:
    first, second = (session.labels[each.label].name for each in (source, target))
    kinds = session.scheme.relations
    return [
        Relation(k.name, source, target)
        for k in kinds
        if first in k.sources and second in k.targets
    ]


def _nearest(workspace: Workspace, entity: Entity) -> Entity:
    """Of those not linked to it yet. Its own sentence comes first, and there what is still free."""
    session, note = workspace.session, workspace.session.note
    linked = {end.key for each in note.relations_of(entity) for end in (each.source, each.target)}
    start, end = workspace.selection.words.sentence(entity.start)

    def remoteness(other: Entity) -> tuple[bool, bool, int, int]:
        is_target = bool(_from(session, entity, other))
        is_taken = is_target and any(r.target.key == other.key for r in note.relations_of(other))
        distance = max(other.start - entity.end, entity.start - other.end, 0)
        return not start <= other.start < end, is_taken, distance, other.start

    near = session.index.touching(entity.start - _REACH, entity.end + _REACH)
    free = (each for each in near if each.key not in linked and permitted(session, entity, each))
    if (found := min(free, key=remoteness, default=None)) is None:
        raise EditRefusedError("No other span near this one can be linked to it.")
    return found


def _selected_relation(workspace: Workspace) -> Relation:
    """Or the only one that the selected span has."""
    selection = workspace.selection
    own = workspace.session.note.relations_of(selection.entity) if selection.entity else []
    if (relation := selection.relation or (own[0] if len(own) == 1 else None)) is None:
        raise EditRefusedError("Select a relation first: click its arc, or press Y.")
    return relation
