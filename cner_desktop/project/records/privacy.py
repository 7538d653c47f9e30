"""The parts of a row that may quote a note or name a patient.

The history never holds them, and removing a note erases them.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from sqlalchemy import Connection, select

from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row

# The values that the scheme lists, by attribute. Any other value is free text.
Choices = Mapping[str, Collection[str]]
Eraser = Callable[[Row, Choices], Row]


def choices_in(connection: Connection) -> Choices:
    rows = connection.execute(select(*tables.attributes.c["id", "definition"]))
    return {name: frozenset(definition.get("values", ())) for name, definition in rows}


def without_free_text(row: Row, choices: Choices) -> Row:
    """Of an annotation, and of the suggestion that it came from. A code loses only its name."""
    erased = dict(row)
    if attributes := row.get("attributes"):
        chosen = {name: v for name, v in attributes.items() if v in choices.get(name, ())}
        erased["attributes"] = chosen or None
    if codes := row.get("codes"):
        erased["codes"] = [[system, code, ""] for system, code, _ in codes]
    if suggested := row.get("suggested"):
        erased["suggested"] = without_free_text(suggested, choices)
    return erased


def emptied(**blanks: Any) -> Eraser:
    """For a kind that is nothing but text, and so is deleted with it."""
    return lambda row, choices: row | blanks | {"deleted": True}
