"""The parts of a row that may quote a note or name a patient.

The history never holds them, and removing a note erases them.
"""

from collections.abc import Callable, Collection, Mapping

from sqlalchemy import Connection, select

from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row

# The values that the scheme lists, by attribute. Any other value is free text.
Choices = Mapping[str, Collection[str]]
Eraser = Callable[[Row, Choices], Row | None]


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


def nothing_left(row: Row, choices: Choices) -> Row | None:
    """For a kind that is all text. A deleted one holds none."""
    return row if row["deleted"] else None


def is_erased_copy(row: Row, other: Row) -> bool:
    """Whether they are one version, of which the first has lost free text to a removal."""
    return (
        row["version_vector"] == other["version_vector"]
        and "annotator" in row
        and len(str(row)) < len(str(other))
        and without_free_text(row, {}) == without_free_text(other, {})
    )
