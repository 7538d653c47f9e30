"""Gives a span words that lie apart from it, and takes words out of it."""

from cner_desktop.app.workspace import Workspace
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.review import corrections
from cner_model.annotations.entities import Entity, Range


def join_on(workspace: Workspace) -> None:
    """The selection joins the held span. With none held, the partner is sought in the sentence."""
    selection = workspace.selection
    held, selected, words = selection.held, selection.entity, selection.text
    if words is not None:
        add_words(workspace, held or _nearest(workspace, words), words)
    elif selected is None:
        raise EditRefusedError("Select a span, or the words to add to one.")
    elif held is not None and held.key != selected.key:
        join(workspace, held, selected)
    else:
        join(workspace, selected, _next_alike(workspace, selected))


def take_out(workspace: Workspace) -> None:
    """The selected words, of the held span or else of the shortest that has them."""
    selection = workspace.selection
    if selection.text is None:
        raise EditRefusedError("Select the words to take out of their span first.")
    remove_words(workspace, selection.held or workspace.reviewer.target, selection.text)


def toggle_words(workspace: Workspace, entity: Entity, words: Range) -> None:
    is_inside = any(start <= words[0] and words[1] <= end for start, end in entity.fragments)
    (remove_words if is_inside else add_words)(workspace, entity, words)


def join(workspace: Workspace, first: Entity, second: Entity) -> None:
    key = corrections.merge(workspace.session.note, first, second, with_between=False)
    workspace.selection.hold(None)
    workspace.selection.select_key(key)


def add_words(workspace: Workspace, entity: Entity, words: Range) -> None:
    key = corrections.add_fragment(workspace.session.note, entity, words)
    workspace.selection.hold(None)
    workspace.selection.select_key(key)


def remove_words(workspace: Workspace, entity: Entity, words: Range) -> None:
    key = corrections.take_out(workspace.session.note, entity, words)
    workspace.selection.hold(None)
    workspace.selection.select_key(key)


def _nearest(workspace: Workspace, words: Range) -> Entity:
    near = _in_sentence(workspace, words[0])
    if not near:
        raise EditRefusedError("Say which span they join: select it, and press K.")
    return min(near, key=lambda each: max(each.start - words[1], words[0] - each.end, 0))


def _next_alike(workspace: Workspace, entity: Entity) -> Entity:
    near = _in_sentence(workspace, entity.start)
    found = next((e for e in near if e.label == entity.label and e.start >= entity.end), None)
    if found is None:
        raise EditRefusedError(
            "No span with this label follows in the sentence. Press K, select the rest, then J."
        )
    return found


def _in_sentence(workspace: Workspace, offset: int) -> list[Entity]:
    return workspace.session.index.touching(*workspace.selection.words.sentence(offset))
