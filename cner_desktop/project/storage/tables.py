"""The schema. A change here needs a migration, and a test compares the two."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    text,
)

# The last migration. Named here so that opening a current project need not import Alembic.
REVISION = "0001"
metadata = MetaData()
Row = dict[str, Any]


def now() -> str:
    """Times are stored as text in UTC, which sorts in time order."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def _required(name: str, kind: Any, *extras: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *extras, nullable=False, **options)


def _shared(name: str, *columns: Any) -> Table:
    """A table of people's work, which merges between copies of a project.

    `lineage` counts the edits that made a row what it is, so a merge can tell a later version
    from a rival one. A deleted row stays, so that its deletion merges too.
    """
    return Table(
        name,
        metadata,
        Column("id", Text, primary_key=True),
        _required("lineage", Text),
        _required("changed_at", Text),
        _required("changed_by", Text),
        _required("deleted", Boolean, default=False),
        *columns,
    )


def _in_note() -> Column[Any]:
    return _required("note_id", Integer, ForeignKey("notes.id"), index=True)


def _range() -> tuple[Column[Any], ...]:
    label = _required("label_id", Text, ForeignKey("labels.id"))
    return _required("start", Integer), _required("end", Integer), label


def _suggested() -> Column[Any]:
    """The suggestion that was acted on, copied here so that it outlives later model runs."""
    return Column("suggested", JSON(none_as_null=True))


# What belongs to this file alone: its current model, where the user left off, and so on.
state = Table("state", metadata, Column("id", Text, primary_key=True), Column("value", JSON))

notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("uuid", Text, unique=True),
    # The id that the user knows the note by.
    _required("name", Text),
    Column("patient", Text, index=True),
    _required("meta", JSON),
    _required("tokenised", Boolean),
    _required("characters", Integer),
    _required("added_at", Text),
    # A removed note that keeps its name and text is one that a hand-out has proposed.
    _required("removed", Boolean, default=False),
    Index("ix_notes_name", "name", unique=True, sqlite_where=text("removed = 0")),
)

# Apart from the notes, so that listing them reads no text. Triggers keep `note_search` in step.
note_texts = Table(
    "note_texts",
    metadata,
    Column("id", Integer, ForeignKey("notes.id"), primary_key=True),
    _required("text", Text),
)

# A note's side of the split, chosen once and for good.
splits = Table(
    "splits",
    metadata,
    Column("note_id", Integer, ForeignKey("notes.id"), primary_key=True),
    _required("held_out", Boolean),
)

labels = _shared(
    "labels",
    _required("name", Text),
    _required("colour", Text),
    Column("key", Text),
    _required("position", Integer),
    _required("asserted", Boolean),
    # Earlier names, and those of labels merged into this one, which older models still give.
    _required("aliases", JSON),
)

models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    _required("name", Text),
    _required("added_at", Text),
    # How it fared against the model before it, on the held-out notes.
    Column("comparison", JSON(none_as_null=True)),
)

# The last model run over each note.
runs = Table(
    "runs",
    metadata,
    Column("note_id", Integer, ForeignKey("notes.id"), primary_key=True),
    _required("model_id", Text),
    # Another model has been made current since.
    _required("stale", Boolean),
)

suggestions = Table(
    "suggestions",
    metadata,
    Column("note_id", Integer, ForeignKey("notes.id"), primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, primary_key=True),
    Column("label_id", Text, ForeignKey("labels.id"), primary_key=True),
    Column("assertion", Text),
    Column("score", Float),
    _required("model_id", Text),
    sqlite_with_rowid=False,
)

annotations = _shared(
    "annotations",
    _in_note(),
    _required("annotator", Text),
    *_range(),
    Column("assertion", Text),
    _required("origin", Text),
    _suggested(),
    Index("ix_annotations_label", "label_id", "annotator", "deleted", "note_id"),
)

rejections = _shared(
    "rejections", _in_note(), _required("annotator", Text), *_range(), _suggested()
)

# One person's standing on one note.
reviews = _shared(
    "reviews",
    _in_note(),
    _required("annotator", Text),
    _required("status", Text, default="new"),
    _required("assigned", Boolean, default=False),
    _required("flagged", Boolean, default=False),
    _required("blind", Boolean, default=False),
    # The labels that existed when it was last finished, as `known_labels.py` stores them.
    Column("known_labels", JSON(none_as_null=True)),
    Index("ix_reviews_annotator", "annotator", "note_id", unique=True),
)

comments = _shared("comments", _in_note(), _required("author", Text), _required("text", Text))

# That someone removed a note. `seen` names the people whose work on it they had before them, so
# that a merge can tell whether the removal would take anyone else's work with it.
removals = _shared("removals", _in_note(), _required("annotator", Text), _required("seen", JSON))

# Texts that a team shares: the guide, and long lists of labels.
pages = _shared("pages", _required("text", Text))

# Versions of a shared row that were made apart from the one in force, until someone chooses.
rivals = Table(
    "rivals",
    metadata,
    Column("id", Text, primary_key=True),
    _required("table_name", Text),
    _required("row_id", Text, index=True),
    _required("row", JSON),
)

history = Table(
    "history",
    metadata,
    Column("id", Text, primary_key=True),
    _required("at", Text, index=True),
    _required("by", Text),
    _required("action", Text),
    Column("note_id", Integer, ForeignKey("notes.id"), index=True),
    # Offsets, labels and marks, before and after. Never a note's or a comment's text.
    _required("details", JSON),
)

SHARED = (labels, annotations, rejections, reviews, comments, removals, pages)
