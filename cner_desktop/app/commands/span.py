"""The Span menu, part of which the project's scheme decides."""

from collections.abc import Callable, Collection
from functools import partial

from cner_desktop.app.application import Application
from cner_desktop.app.commands.action import EDITING, Action, Needs
from cner_desktop.app.host.screens import Screen
from cner_desktop.app.review.relations import RelationReviewer
from cner_desktop.app.review.reviewer import Reviewer
from cner_desktop.project.errors import EditRefusedError
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.scheme_files import LABEL_KEYS
from cner_model.annotations.schemes import Scheme

_MENU = "&Span"
ASSERTION_MENU = f"{_MENU}/Asser&tion"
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


def assertion_actions(scheme: Scheme, taken_keys: Collection[str]) -> list[Action]:
    """One for each value. A value whose key another action has goes without."""
    if (attribute := scheme.attribute(ASSERTION)) is None:
        return []
    actions, taken = [], {key.casefold() for key in taken_keys}
    for value in attribute.values:
        key, title = attribute.keys.get(value, ""), attribute.title(value).replace("&", "&&")
        keys = [key] if key and key.casefold() not in taken else []
        taken.add(key.casefold())
        command = _by_reviewer(partial(Reviewer.set_attribute, name=attribute.name, value=value))
        title = title[:1].upper() + title[1:]
        actions.append(_in_note(f"assert-{value}", title, command, *keys, menu=ASSERTION_MENU))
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
    _in_note("accept", "&Accept", _accept, "Space", "A", starts_group=True),
    _in_note("reject", "&Reject or delete", _reject, "X", "Del", "Backspace"),
    *map(_label_action, LABEL_KEYS),
)
RESHAPING = (
    *(_edge_action(key, by_word) for by_word in (True, False) for key in _EDGE_KEYS),
    _in_note("split", "Sp&lit", _by_reviewer(Reviewer.split), "B"),
    _in_note("merge", "&Merge with the next", _by_reviewer(Reviewer.merge), "M"),
    _in_note(
        "occurrences", "&Other occurrences…", lambda app: app.workspace.occurrences.choose(), "O"
    ),
)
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
