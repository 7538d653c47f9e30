"""The Span menu, part of which the project's scheme decides."""

from collections.abc import Callable, Collection
from functools import partial

from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import EDITING, Action, Needs
from cner_desktop.app.editing import attributes, fragments, links
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.relations import RelationReviewer
from cner_desktop.app.review.reviewer import Reviewer
from cner_desktop.app.workspace import Workspace
from cner_desktop.project.errors import EditRefusedError
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.scheme_files import LABEL_KEYS
from cner_model.annotations.schemes import FLAG, Scheme

_MENU = "&Span"
ASSERTION_MENU = f"{_MENU}/Asser&tion"
_LINKS = f"{_MENU}/Relations and ar&cs"
# Four keys in a row: the start's two, then the end's two.
_EDGE_KEYS = {"Q": (True, -1), "W": (True, 1), "E": (False, -1), "R": (False, 1)}


def _in_note(
    id: str,
    title: str,
    command: Callable[[Application], object],
    *keys: str,
    menu: str = _MENU,
    needs: Needs = EDITING,
    starts_group: bool = False,
) -> Action:
    return Action(id, title, menu, command, keys, needs, in_note=True, starts_group=starts_group)


def _by_reviewer(method: Callable[[Reviewer], object]) -> Callable[[Application], object]:
    return lambda app: method(app.workspace.reviewer)


def _reviewer_in_use(app: Application) -> Reviewer | RelationReviewer:
    workspace = app.workspace
    return workspace.relations if workspace.relations.has_the_keys else workspace.reviewer


def _step(direction: int, app: Application) -> None:
    _reviewer_in_use(app).step(direction)


def _accept(app: Application) -> None:
    _reviewer_in_use(app).accept_and_go_on()


def _reject(app: Application) -> None:
    _reviewer_in_use(app).reject_and_go_on()


def _accept_above_score(app: Application) -> None:
    if not app.session.open_suggestions:
        raise EditRefusedError("This note has no open suggestions.")
    app.session.screen_wanted.emit(Screen.LEAST_SCORE)


def _edge_action(key: str, by_word: bool) -> Action:
    of_start, direction = _EDGE_KEYS[key]
    edge, way = "Start" if of_start else "End", "right" if direction > 0 else "left"
    unit = "word" if by_word else "character"
    move = partial(Reviewer.move_edge, of_start=of_start, direction=direction, by_word=by_word)
    return _in_note(
        f"{edge.lower()}-{way}-{unit}",
        f"{edge} a {unit} {way}",
        _by_reviewer(move),
        key if by_word else f"Shift+{key}",
        menu=f"{_MENU}/Move an &edge",
    )


def _label_action(key: str) -> Action:
    command = _by_reviewer(partial(Reviewer.apply_label_of_key, key=key))
    return _in_note(f"label-{key}", f"Label {key}", command, key, menu="")


def _in_workspace(command: Callable[[Workspace], object]) -> Callable[[Application], object]:
    return lambda app: command(app.workspace)


def _accept_with_links(app: Application) -> None:
    if app.workspace.relations.has_the_keys:
        _accept(app)
    else:
        app.workspace.reviewer.accept_with_links_and_go_on()


def _hold(workspace: Workspace) -> None:
    selection, target = workspace.selection, workspace.reviewer.target
    selection.hold(None if target == selection.held else target)
    if selection.held is not None:
        workspace.session.said.emit(
            "Now select another span and press L to link them, or J to join them. Esc lets go."
        )


def value_actions(scheme: Scheme, taken_keys: Collection[str]) -> list[Action]:
    """For each assertion, and each other value that has a key. A key serves only its first."""
    actions, taken = [], {key.casefold() for key in taken_keys}
    for attribute in sorted(scheme.attributes, key=lambda each: each.name != ASSERTION):
        for value in attribute.values:
            key, title = attribute.keys.get(value, ""), attribute.title(value)
            keys = [key] if key and key.casefold() not in taken else []
            taken.add(key.casefold())
            if attribute.name == ASSERTION:
                id, menu, title = f"assert-{value}", ASSERTION_MENU, title[:1].upper() + title[1:]
            elif keys:
                id, menu = f"set-{attribute.name}={value}", f"{_MENU}/Ot&her values"
                title = title if value == FLAG else f"{attribute.name}: {title}"
            else:
                continue
            command = _in_workspace(partial(attributes.choose, name=attribute.name, value=value))
            actions.append(_in_note(id, title.replace("&", "&&"), command, *keys, menu=menu))
    return actions


DECIDING = (
    _in_note("next-span", "&Next span", partial(_step, 1), "Tab", needs=Needs.NOTE),
    _in_note("last-span", "&Previous span", partial(_step, -1), "Shift+Tab", needs=Needs.NOTE),
    _in_note(
        "next-doubtful",
        "Next &doubtful suggestion",
        _by_reviewer(Reviewer.step_to_doubtful),
        "D",
        needs=Needs.NOTE,
    ),
    _in_note("accept", "&Accept", _accept, "Space", starts_group=True),
    _in_note("accept-linked", "Accept &with its links", _accept_with_links, "A"),
    _in_note("reject", "&Reject or delete", _reject, "X", "Del", "Backspace"),
    *map(_label_action, LABEL_KEYS),
)
ATTRIBUTES = _in_note("attributes", "Attr&ibutes…", _in_workspace(attributes.ask), "I")
RESHAPING = (
    *(_edge_action(key, by_word) for by_word in (True, False) for key in _EDGE_KEYS),
    _in_note("split", "Sp&lit", _by_reviewer(Reviewer.split), "B"),
    _in_note("merge", "&Merge with the next", _by_reviewer(Reviewer.merge), "M"),
    _in_note("hold", "Hold, to lin&k or join", _in_workspace(_hold), "K"),
    _in_note("join", "&Join as a fragment", _in_workspace(fragments.join_on), "J"),
    _in_note("take-out", "Take the words o&ut", _in_workspace(fragments.take_out), "Shift+J"),
    _in_note(
        "occurrences", "&Other occurrences…", lambda app: app.workspace.occurrences.choose(), "O"
    ),
)
LINKING = (
    _in_note(
        "link", "Link to the &nearest or held span", _in_workspace(links.link_on), "L", menu=_LINKS
    ),
    _in_note(
        "next-relation",
        "Ne&xt relation of the span",
        lambda app: app.workspace.relations.step_in_text(),
        "Y",
        menu=_LINKS,
        needs=Needs.NOTE,
    ),
    _in_note("relation-type", "Change the &type…", _in_workspace(links.ask_type), "T", menu=_LINKS),
    _in_note("reverse", "&Reverse", _in_workspace(links.reverse), "Shift+T", menu=_LINKS),
    Action(
        "all-arcs",
        "Show all ar&cs",
        _LINKS,
        lambda app: app.workspace.selection.show_all_arcs(
            not app.workspace.selection.shows_all_arcs
        ),
        ("Z",),
        in_note=True,
        checked=lambda app: app.workspace.selection.shows_all_arcs,
    ),
)
# A scheme may give these to its values, and then the actions above go without them.
YIELDING_KEYS = frozenset("IJKLTYZ") | {"Shift+J", "Shift+T"}
IN_BULK = (
    _in_note(
        "accept-sentence",
        "Accept the &sentence",
        _by_reviewer(Reviewer.accept_sentence),
        "S",
        starts_group=True,
    ),
    _in_note(
        "accept-visible", "Accept what is &visible", _by_reviewer(Reviewer.accept_visible), "V"
    ),
    _in_note("accept-above", "Accept a&bove a score…", _accept_above_score, "Shift+A"),
)
