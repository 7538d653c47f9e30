"""What of a project may go to one person. Hand-outs and updates hold nothing else."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, Table, func, select, true

from cner_desktop.formats.columns import listed, meant_by
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.people import handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.kinds import OF_NOTES, OF_PROJECT, review_id
from cner_desktop.project.review.comments import THREAD
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import rows_by_id, rows_of, store
from cner_desktop.project.storage.tables import Row

Content = dict[Table, list[Row]]
# What a note has in columns of its own. Like its metadata, each is sent only if it is asked for.
_OWN_COLUMNS = ("patient", "date")


def check_is_leads(project: Project) -> None:
    if owner := handed_to(project):
        raise EditRefusedError(
            f"{project.path.name} was handed out to {owner}. Deal from the project it came from."
        )


def columns_of(project: Project) -> list[str]:
    """What the notes have besides their text and id. Any of it may identify a patient."""
    notes, meta = tables.notes.c, func.json_each(tables.notes.c.meta).table_valued("key")
    names = select(meta.c.key).select_from(tables.notes.join(meta, true())).where(~notes.removed)
    with project.read() as connection:
        own = [
            name
            for name in _OWN_COLUMNS
            if connection.scalar(select(notes.id).where(notes[name].is_not(None)))
        ]
        return list(dict.fromkeys([*own, *connection.scalars(names.distinct())]))


def chosen_columns(project: Project, typed: Sequence[str]) -> frozenset[str]:
    offered, chosen = columns_of(project) if typed else [], set()
    for wish in typed:
        if not (found := meant_by(wish, offered)):
            raise EditRefusedError(
                f'The notes have no column "{wish}". They have {listed(offered) or "none"}.'
            )
        chosen.update(found)
    return frozenset(chosen)


def shared_part(source: Connection, person: str) -> Content:
    """The scheme, the guide, and the replies to this person's proposals."""
    content = {kind.table: rows_of(source, kind.table) for kind in OF_PROJECT}
    replies = content[tables.proposal_replies]
    content[tables.proposal_replies] = [row for row in replies if row["addressee"] == person]
    ends = {
        id
        for row in content[tables.relation_types]
        if row["version_vector"]
        for id in row["sources"] + row["targets"]
    }
    for table in (tables.labels, tables.attributes, tables.relation_types):
        # A part with no version is someone's proposal, and goes only where a row refers to it.
        content[table] = [
            row if row["version_vector"] else _anonymous(table, row)
            for row in content[table]
            if row["version_vector"] or row["id"] in ends or _is_used(source, table, row, person)
        ]
    return content


def _anonymous(table: Table, proposed: Row) -> Row:
    ends: Row = {"sources": [], "targets": []} if table is tables.relation_types else {}
    return proposed | ends | {"changed_by": ""}


def _is_used(source: Connection, table: Table, part: Row, person: str) -> bool:
    return any(
        source.scalar(select(kind.table.c.id).filter_by(annotator=person, **{column: part["id"]}))
        for kind in OF_NOTES
        for column, referred in kind.refers_to.items()
        if referred is table
    )


def their_notes(
    source: Connection,
    person: str,
    page: Sequence[int],
    columns: Collection[str],
    *,
    blind: bool = False,
) -> Content:
    def rows(table: Table, *conditions: ColumnElement[bool]) -> list[Row]:
        query = select(table).where(*conditions)
        return [dict(row) for row in source.execute(query).mappings()]

    content = {
        table: rows(table, table.c.id.in_(page)) for table in (tables.notes, tables.note_texts)
    }
    for note in content[tables.notes]:
        note |= dict.fromkeys({*_OWN_COLUMNS} - {*columns})
        note["meta"] = {name: v for name, v in note["meta"].items() if name in columns}
    # A record of removing a note stays here: in their file it would remove the note again.
    for kind in (each for each in OF_NOTES if each.table is not tables.removals):
        table = kind.table
        owner = THREAD if table is tables.comments else table.c[kind.owner or ""]
        content[table] = rows(table, table.c.note_id.in_(page), owner == person)
    unseen = {row["note_id"] for row in content[tables.reviews] if _is_dealt(row) and row["blind"]}
    sighted = [] if blind else [note_id for note_id in page if note_id not in unseen]
    for table in tables.SUGGESTED:
        content[table] = rows(table, table.c.note_id.in_(sighted))
    return content


def store_renumbered(connection: Connection, content: Content, numbers: Mapping[int, int]) -> None:
    """Each file numbers its notes afresh, as even the gaps would tell of other notes."""
    for table, rows in content.items():
        key = "id" if table in (tables.notes, tables.note_texts) else "note_id"
        store(connection, table, [row | {key: numbers[row[key]]} for row in rows])


def assign(edit: Edit, person: str, note_ids: Sequence[int], *, blind: bool) -> list[str]:
    """Returns the reviews' ids. A note that was dealt blind stays so when it is dealt again."""
    notes = rows_by_id(edit.connection, tables.notes, note_ids).values()
    wanted = {review_id(note["uuid"], person): note["id"] for note in notes}
    known, rows = rows_by_id(edit.connection, tables.reviews, list(wanted)), []
    for id, note_id in wanted.items():
        row = {"id": id, "note_id": note_id, "annotator": person, "deleted": False}
        if (old := known.get(id)) is None or old["deleted"]:
            row |= {"status": "new", "flagged": False}
        was_blind = old is not None and _is_dealt(old) and old["blind"]
        rows.append(row | {"assigned": True, "blind": blind or was_blind})
    edit.put_all(tables.reviews, rows)
    return list(wanted)


def _is_dealt(review: Row) -> bool:
    return bool(review["assigned"] and not review["deleted"])
