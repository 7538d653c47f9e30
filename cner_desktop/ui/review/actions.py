"""The Edit, Span and Note menus."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from cner_desktop.project.review import corrections
from cner_desktop.ui.actions import EDITING, Action, Needs
from cner_desktop.ui.identity import change_name
from cner_desktop.ui.note.looks import assertion_title
from cner_desktop.ui.review import note_commands
from cner_desktop.ui.review.labels_dialog import edit_labels
from cner_desktop.ui.review.reviewer import Reviewer
from cner_model.annotations.built_in import ASSERTIONS

if TYPE_CHECKING:
    from cner_desktop.ui.window import MainWindow

_ASSERTION_KEYS = {
    "present": "P",
    "absent": "N",
    "possible": "U",
    "conditional": "C",
    "hypothetical": "H",
    "associated_with_someone_else": "F",
}
# Four keys in a row: the start's two, then the end's two.
_EDGE_KEYS = {"Q": (True, -1), "W": (True, 1), "E": (False, -1), "R": (False, 1)}


def _on_span(
    id: str,
    title: str,
    command: Callable[[Reviewer], object],
    *keys: str,
    menu: str = "&Span",
    needs: Needs = EDITING,
    starts_group: bool = False,
) -> Action:
    def run(window: "MainWindow") -> None:
        command(window.workspace.reviewer)

    return Action(id, title, menu, run, keys, needs, in_note=True, starts_group=starts_group)


def _edge_action(key: str, by_word: bool) -> Action:
    of_start, direction = _EDGE_KEYS[key]
    edge, way = "Start" if of_start else "End", "right" if direction > 0 else "left"
    unit = "word" if by_word else "character"
    return _on_span(
        f"{edge.lower()}-{way}-{unit}",
        f"{edge} a {unit} {way}",
        partial(Reviewer.move_edge, of_start=of_start, direction=direction, by_word=by_word),
        key if by_word else f"Shift+{key}",
        menu="&Span/Move an &edge",
    )


_EDIT = (
    Action("undo", "&Undo", "&Edit", note_commands.undo, ("Ctrl+Z",), Needs.WRITING),
    Action(
        "redo",
        "&Redo",
        "&Edit",
        partial(note_commands.undo, again=True),
        ("Ctrl+Shift+Z", "Ctrl+Y"),
        Needs.WRITING,
    ),
    Action(
        "search",
        "&Search the notes",
        "&Edit",
        lambda window: window.workspace.show_panel(window.workspace.search),
        ("Ctrl+F",),
        starts_group=True,
    ),
    Action("labels", "&Labels…", "&Edit", edit_labels, ("Ctrl+L",), Needs.WRITING),
    Action("name", "Your &name…", "&Edit", lambda window: change_name(window, window.session)),
)
_SPAN = (
    _on_span("next-span", "&Next span", lambda it: it.step(1), "Tab", needs=Needs.NOTE),
    _on_span("last-span", "&Previous span", lambda it: it.step(-1), "Shift+Tab", needs=Needs.NOTE),
    _on_span(
        "next-doubtful",
        "Next &doubtful suggestion",
        lambda it: it.step(1, it.session.is_doubtful),
        "D",
        needs=Needs.NOTE,
    ),
    _on_span("accept", "&Accept", Reviewer.accept_and_go_on, "Space", "A", starts_group=True),
    _on_span("reject", "&Reject or delete", Reviewer.reject_and_go_on, "X", "Del", "Backspace"),
    *(
        _on_span(
            f"assert-{assertion}",
            assertion_title(assertion).capitalize(),
            partial(Reviewer.set_assertion, assertion=assertion),
            _ASSERTION_KEYS[assertion],
            menu="&Span/Asser&tion",
        )
        for assertion in ASSERTIONS
    ),
    *(_edge_action(key, by_word) for by_word in (True, False) for key in _EDGE_KEYS),
    _on_span("split", "Sp&lit", Reviewer.split, "B"),
    _on_span("merge", "&Merge with the next", Reviewer.merge, "M"),
    Action(
        "occurrences",
        "&Other occurrences…",
        "&Span",
        lambda window: window.workspace.editor.offer.show_dialog(),
        ("O",),
        EDITING,
        in_note=True,
    ),
    _on_span(
        "accept-sentence", "Accept the &sentence", Reviewer.accept_sentence, "S", starts_group=True
    ),
    _on_span(
        "accept-visible",
        "Accept what is &visible",
        lambda it: it.accept_in_bulk(it.view.fully_visible_marks()),
        "V",
    ),
    Action(
        "accept-above",
        "Accept a&bove a score…",
        "&Span",
        note_commands.accept_above_score,
        ("Shift+A",),
        EDITING,
        in_note=True,
    ),
)
_NOTE = (
    Action(
        "finish",
        "&Finish and go on",
        "&Note",
        note_commands.finish,
        ("Ctrl+Return", "Ctrl+Enter"),
        EDITING,
    ),
    Action(
        "reopen",
        "Re&open",
        "&Note",
        lambda window: corrections.reopen(window.session.note),
        (),
        EDITING,
    ),
    Action(
        "next-note",
        "&Next note",
        "&Note",
        partial(note_commands.turn_page, 1),
        ("Ctrl+PgDown",),
        starts_group=True,
    ),
    Action(
        "last-note", "&Previous note", "&Note", partial(note_commands.turn_page, -1), ("Ctrl+PgUp",)
    ),
    Action(
        "flag",
        "F&lag",
        "&Note",
        lambda window: corrections.set_flag(window.session.note, not window.session.note.flagged),
        ("Ctrl+D",),
        EDITING,
        checked=lambda window: window.session.note.flagged,
        starts_group=True,
    ),
    Action(
        "comment",
        "&Comment",
        "&Note",
        lambda window: window.workspace.show_panel(window.workspace.comments),
        ("Ctrl+M",),
        Needs.NOTE,
    ),
    Action("remove-note", "&Remove…", "&Note", note_commands.remove, needs=EDITING),
)
ACTIONS = (*_EDIT, *_SPAN, *_NOTE)
