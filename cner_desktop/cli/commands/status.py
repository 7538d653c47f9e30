"""status."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from cner_desktop.cli import options
from cner_desktop.cli.console import printable, table
from cner_desktop.cli.opening import opened

if TYPE_CHECKING:
    from cner_desktop.project.team.progress import Progress, Totals


def status(project: options.ProjectArgument, as_json: options.AsJson = False) -> None:
    """Show where each note stands with each person, and which are gold or in dispute."""
    from cner_desktop.project.team import progress

    with opened(project) as lead:
        names, found = progress.note_names(lead), progress.read_progress(lead)
        found = progress.compared(lead, {id: found[id] for id in names if id in found})
    totals = progress.Totals(found, len(names))
    if as_json:
        notes = {name: found.get(id, progress.UNTOUCHED) for id, name in names.items()}
        print(json.dumps(_as_dict(notes, totals), indent=2))
        return
    if found:
        header = ["Note", "State", *totals.people]
        rows = [
            [names[id], note.state, *(str(note.parts.get(who, "")) for who in totals.people)]
            for id, note in found.items()
        ]
        print(_columns([header, *rows]), end="\n\n")
        print(table(["Person", *map(str.title, totals.PERSONAL)], totals.rows()), end="\n\n")
    print(totals.summary().replace(" ·", ","))


def _columns(rows: list[list[str]]) -> str:
    """`table` would take minutes over 100,000 rows."""
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _as_dict(notes: Mapping[str, "Progress"], totals: "Totals") -> dict[str, Any]:
    from cner_desktop.project.team.progress import State

    states = {each.value: totals.states[each] for each in State if each is not State.COMPARING}
    return {
        "totals": {"notes": totals.notes, **states, "flagged": totals.flagged},
        "people": {who: dict(counts) for who, counts in totals.people.items()},
        "notes": [
            {
                "id": name,
                "state": note.state,
                "flagged": note.flagged,
                "people": {who: part._asdict() for who, part in note.parts.items()},
            }
            for name, note in notes.items()
        ],
    }


COMMANDS: dict[str, Callable[..., None]] = {"status": status}
