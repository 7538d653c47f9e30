"""Writes each person's project file. It is built from nothing, so it holds only what is put in.

The files come first, and the project then takes its record of the deal from them. So no note counts
as dealt until its file is there, and a deal that is cut off can simply be made again.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, true

from cner_desktop.formats.columns import listed, meant_by
from cner_desktop.formats.io.file_names import FileNames
from cner_desktop.formats.io.staging import put_in_place, scratch_in
from cner_desktop.phrasing import numbered
from cner_desktop.project.corpus.models import BUNDLED, copy_model, current_model
from cner_desktop.project.corpus.versions import excuse_id
from cner_desktop.project.errors import EditRefusedError, ProjectError
from cner_desktop.project.people import handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Change
from cner_desktop.project.records.edits import Edit, Mode
from cner_desktop.project.records.history import history_of
from cner_desktop.project.records.kinds import OF_NOTES, OF_PROJECT, review_id
from cner_desktop.project.records.row_merging import merge_rows
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.database import last_entry
from cner_desktop.project.storage.folders import SUFFIX, files_beside, make_private, models_folder
from cner_desktop.project.storage.rows import (
    add_missing,
    chunks,
    rows_by_id,
    rows_of,
    store,
    store_state,
)
from cner_desktop.project.storage.tables import Row
from cner_desktop.project.team.dealing import Hands

# What a note has in columns of its own. Like its metadata, each is sent only if it is asked for.
_OWN_COLUMNS = ("patient", "date")
_ACTION = "Hand out"
_PAGE = 100


@dataclass(frozen=True)
class Handout:
    person: str
    path: Path
    notes: int
    # The folder that holds the model and must travel with the file, if one is sent.
    model_folder: Path | None

    def summary(self) -> str:
        beside = (
            f" Keep the folder {self.model_folder.name} beside it." if self.model_folder else ""
        )
        return f"{self.person} gets {self.notes:,} in {self.path}.{beside}"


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


def hand_out(
    project: Project,
    hands: Hands,
    folder: Path,
    *,
    blind: bool = False,
    columns: Sequence[str] = (),
    with_model: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Handout]:
    """Writes all the files, and then records the deal. No file is overwritten."""
    if owner := handed_to(project):
        raise EditRefusedError(
            f"{project.path.name} was handed out to {owner}. Deal from the project it came from."
        )
    if folder.exists() and not folder.is_dir():
        raise ProjectError(f"{folder} is a file, but a folder is needed here.")
    if with_model and current_model(project).id == BUNDLED:
        raise EditRefusedError("No fine-tuned model is in use, and everyone has the bundled one.")
    writer = _Writer(project, blind, _chosen_columns(project, columns), with_model)
    total, done, handouts, names = sum(map(len, hands.values())), 0, [], FileNames()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_in(folder) as scratch:
            for person, note_ids in hands.items():
                stem = names.stem_for(f"{project.path.stem[:40]} - {person}")
                path = writer.place_for(folder, stem, person, note_ids)
                if not path.exists():
                    for written in writer.write(scratch / path.name, person, note_ids):
                        progress(done := done + written, total)
                beside = files_beside(path) if with_model else None
                handouts.append(Handout(person, path, len(note_ids), beside))
            # Each model's folder before its file.
            for staged in sorted(scratch.iterdir(), key=Path.is_file):
                put_in_place(staged, folder / staged.name)
    except OSError as error:
        raise ProjectError(f"{folder} cannot be written: {error.strerror or error}.") from error
    try:
        with project.edit(_ACTION, mode=Mode.MERGE) as edit:
            for each in handouts:
                _record(edit.connection, each, hands[each.person])
    except ProjectError as error:
        advice = "The files are written, but the deal is not recorded. Deal the same again."
        raise ProjectError(f"{error} {advice}") from error
    project.announce(Change(_ACTION, everything=True))
    return handouts


def _chosen_columns(project: Project, typed: Sequence[str]) -> frozenset[str]:
    offered, chosen = columns_of(project) if typed else [], set()
    for wish in typed:
        if not (found := meant_by(wish, offered)):
            raise EditRefusedError(
                f'The notes have no column "{wish}". They have {listed(offered) or "none"}.'
            )
        chosen.update(found)
    return frozenset(chosen)


@dataclass(frozen=True)
class _Writer:
    project: Project
    blind: bool
    columns: frozenset[str]
    with_model: bool

    def place_for(self, folder: Path, stem: str, person: str, note_ids: Sequence[int]) -> Path:
        """A free path, or the file that this same deal left when it was cut off."""
        paths = (folder / f"{name}{SUFFIX}" for name in numbered(stem, " ({})"))
        terms = self._terms(person, note_ids)
        return next(
            path
            for path in paths
            if not (path.exists() or files_beside(path).exists())
            or self._is_unrecorded(path, terms)
        )

    def write(self, path: Path, person: str, note_ids: Sequence[int]) -> Iterator[int]:
        """Yields how many more notes are written."""
        lead = self.project
        # Numbered afresh, as even the gaps would tell of other notes.
        numbers = {note_id: number for number, note_id in enumerate(note_ids, 1)}
        with Project.building(path, lead.user) as handout:
            with handout.edit(_ACTION, mode=Mode.MERGE) as edit:
                edit.changes_everything = True
                with lead.read() as source:
                    for kind in OF_PROJECT:
                        store(edit.connection, kind.table, rows_of(source, kind.table))
                for page in chunks(note_ids, _PAGE):
                    with lead.read() as source:
                        content = self._their_part(source, person, page)
                    for table, rows in content.items():
                        key = "id" if table in (tables.notes, tables.note_texts) else "note_id"
                        store(edit.connection, table, [r | {key: numbers[r[key]]} for r in rows])
                    self._assign(edit, person, [numbers[note_id] for note_id in page])
                    yield len(page)
                if self.with_model:
                    model = current_model(lead)
                    copy_model(model.folder, make_private(models_folder(path)) / model.id)
                    row = {
                        "id": model.id,
                        "name": model.name,
                        "added_at": tables.now(),
                        "comparison": None,
                    }
                    store(edit.connection, tables.models, [row])
                    store_state(edit.connection, {"model": model.id})
                edit.log(f"Write the file for {person}")
            with handout.edit(_ACTION, mode=Mode.MERGE) as edit:
                deal = [self._terms(person, note_ids), last_entry(edit.connection)]
                state = {"uuid": lead.recall("uuid"), "handed_to": person, "deal": deal}
                store_state(edit.connection, state)

    def _terms(self, person: str, note_ids: Sequence[int]) -> str:
        """The same only for the same deal from a project that has not changed since."""
        with self.project.read() as connection:
            terms = last_entry(connection), person, note_ids, self.blind, self.with_model
        return hashlib.sha256(ascii([*terms, sorted(self.columns)]).encode()).hexdigest()

    def _is_unrecorded(self, path: Path, terms: str) -> bool:
        """Only if nobody has worked in it since."""
        with (
            suppress(ProjectError),
            Project.open(path, "", read_only=True) as left,
            left.read() as file,
        ):
            return bool(left.recall("deal") == [terms, last_entry(file)])
        return False

    def _their_part(
        self, source: Connection, person: str, page: Sequence[int]
    ) -> dict[Table, list[Row]]:
        def rows(table: Table, *conditions: ColumnElement[bool]) -> list[Row]:
            query = select(table).where(*conditions)
            return [dict(row) for row in source.execute(query).mappings()]

        content = {
            table: rows(table, table.c.id.in_(page)) for table in (tables.notes, tables.note_texts)
        }
        for note in content[tables.notes]:
            note |= dict.fromkeys({*_OWN_COLUMNS} - self.columns)
            note["meta"] = {name: v for name, v in note["meta"].items() if name in self.columns}
        # A record of removing a note stays here: in their file it would remove the note again.
        for table, owner in (
            (k.table, k.owner) for k in OF_NOTES if k.table is not tables.removals
        ):
            content[table] = rows(table, table.c.note_id.in_(page), table.c[owner or ""] == person)
        blind = {
            row["note_id"] for row in content[tables.reviews] if _is_dealt(row) and row["blind"]
        }
        sighted = [] if self.blind else [note_id for note_id in page if note_id not in blind]
        for table in tables.SUGGESTED:
            content[table] = rows(table, table.c.note_id.in_(sighted))
        return content

    def _assign(self, edit: Edit, person: str, note_ids: Sequence[int]) -> None:
        """A note that was dealt blind stays so when it is dealt again."""
        notes = rows_by_id(edit.connection, tables.notes, note_ids).values()
        wanted = {review_id(note["uuid"], person): note["id"] for note in notes}
        known, rows = rows_by_id(edit.connection, tables.reviews, list(wanted)), []
        for id, note_id in wanted.items():
            row = {"id": id, "note_id": note_id, "annotator": person, "deleted": False}
            if (old := known.get(id)) is None or old["deleted"]:
                row |= {"status": "new", "flagged": False}
            was_blind = old is not None and _is_dealt(old) and old["blind"]
            rows.append(row | {"assigned": True, "blind": self.blind or was_blind})
        edit.put_all(tables.reviews, rows)


def _is_dealt(review: Row) -> bool:
    return bool(review["assigned"] and not review["deleted"])


def _record(ours: Connection, handout: Handout, note_ids: Sequence[int]) -> None:
    with Project.open(handout.path, handout.person, read_only=True) as file, file.read() as theirs:
        for numbers in chunks(range(1, len(note_ids) + 1)):
            reviews, history = (
                [row | {"note_id": note_ids[row["note_id"] - 1]} for row in rows]
                for rows in (rows_of(theirs, tables.reviews, numbers), history_of(theirs, numbers))
            )
            merge_rows(ours, tables.reviews, reviews)
            add_missing(ours, tables.history, history)
            excuses = [excuse_id(row["id"]) for row in reviews]
            ours.execute(delete(tables.state).where(tables.state.c.id.in_(excuses)))
        add_missing(ours, tables.history, history_of(theirs, None))
