"""Writes each person's project file. It is built from nothing, so it holds only what is put in."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, Table, select

from cner_desktop.formats.file_names import FileNames
from cner_desktop.project import tables
from cner_desktop.project.edits import Change, Edit, chunks, log, rows_by_id, store
from cner_desktop.project.errors import EditRefusedError, ProjectError
from cner_desktop.project.folders import SUFFIX, make_private, models_folder
from cner_desktop.project.models import BUNDLED, ProjectModel, copy_model, current_model
from cner_desktop.project.people import handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.review import review_id
from cner_desktop.project.tables import Row
from cner_desktop.project.team.dealing import Hands

_PAGE = 100
_OWNED = {
    tables.annotations: "annotator",
    tables.rejections: "annotator",
    tables.reviews: "annotator",
    tables.comments: "author",
}


@dataclass(frozen=True)
class Handout:
    person: str
    path: Path
    notes: int
    # The folder that holds the model and must travel with the file. The bundled model needs none.
    model_folder: Path | None

    def summary(self) -> str:
        beside = (
            f" Keep the folder {self.model_folder.name} beside it." if self.model_folder else ""
        )
        return f"{self.person} gets {self.notes:,} in {self.path}.{beside}"


def hand_out(
    project: Project,
    hands: Hands,
    folder: Path,
    *,
    blind: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Handout]:
    """Records the deal and writes all the files, or does neither. No file is overwritten."""
    if owner := handed_to(project):
        raise EditRefusedError(
            f"{project.path.name} was handed out to {owner}. Deal from the project it came from."
        )
    if folder.exists() and not folder.is_dir():
        raise ProjectError(f"{folder} is a file, but a folder is needed here.")
    model = current_model(project)
    own_model = model if model.id != BUNDLED else None
    total, done = sum(map(len, hands.values())), 0

    def advance(notes: int) -> None:
        nonlocal done
        done += notes
        progress(done, total)

    handouts, names = [], FileNames()
    with ExitStack() as on_failure:
        on_failure.callback(_withdraw, project, _assign(project, hands, blind))
        for person, note_ids in hands.items():
            path = _free_path(folder, names.stem_for(f"{project.path.stem[:40]} - {person}"))
            _write(project, person, note_ids, path, own_model, advance)
            on_failure.callback(path.unlink)
            beside = models_folder(path).parent if own_model else None
            if own_model and beside:
                on_failure.callback(shutil.rmtree, beside, ignore_errors=True)
                copy_model(own_model.folder, make_private(models_folder(path)) / own_model.id)
            handouts.append(Handout(person, path, len(note_ids), beside))
        on_failure.pop_all()
    # Undoing an earlier edit could now take back an assignment whose file is out.
    project.forget_undo()
    project.announce(Change("Hand out", everything=True))
    return handouts


def _assign(project: Project, hands: Hands, blind: bool) -> Change:
    with project.write() as connection:
        edit = Edit(connection, project.user, "Hand out", None)
        for person, note_ids in hands.items():
            notes = rows_by_id(connection, tables.notes, note_ids).values()
            wanted = {review_id(note["uuid"], person): note["id"] for note in notes}
            known = rows_by_id(connection, tables.reviews, list(wanted))
            rows = []
            for id, note_id in wanted.items():
                row = {"id": id, "note_id": note_id, "annotator": person, "deleted": False}
                if id not in known or known[id]["deleted"]:
                    row |= {"status": "new", "flagged": False}
                elif known[id]["assigned"]:
                    continue
                rows.append(row | {"assigned": True, "blind": blind})
            edit.put_all(tables.reviews, rows)
        return edit.finish()


def _withdraw(project: Project, assignment: Change) -> None:
    with project.write() as connection:
        edit = Edit(connection, project.user, "Undo: Hand out", None)
        edit.reverse(assignment)
        edit.finish()


def _free_path(folder: Path, stem: str) -> Path:
    paths = (folder / f"{stem}{f' ({n})' if n > 1 else ''}{SUFFIX}" for n in count(1))
    return next(
        path for path in paths if not (path.exists() or models_folder(path).parent.exists())
    )


def _write(
    project: Project,
    person: str,
    note_ids: Sequence[int],
    path: Path,
    model: ProjectModel | None,
    advance: Callable[[int], None],
) -> None:
    state = {"uuid": project.recall("uuid"), "handed_to": person, "model": model and model.id}
    # Numbered afresh, as even the gaps would tell of other notes.
    numbers = {note_id: number for number, note_id in enumerate(note_ids, 1)}
    with Project.building(path, person) as handout, handout.write() as target:
        store(target, tables.state, [{"id": id, "value": value} for id, value in state.items()])
        if model:
            row = {"id": model.id, "name": model.name, "added_at": tables.now(), "comparison": None}
            store(target, tables.models, [row])
        for page in chunks(note_ids, _PAGE):
            with project.read() as source:
                content = _their_part(source, person, page)
            for table, rows in content.items():
                key = "id" if table in (tables.notes, tables.note_texts) else "note_id"
                if key in table.c:
                    rows = [row | {key: numbers[row[key]]} for row in rows]
                store(target, table, rows)
            advance(len(page))
        log(target, project.user, f"Write the file for {person}")


def _their_part(source: Connection, person: str, page: Sequence[int]) -> dict[Table, list[Row]]:
    def rows(table: Table, *conditions: ColumnElement[bool]) -> list[Row]:
        query = select(table).where(*conditions)
        return [dict(row) for row in source.execute(query).mappings()]

    content = {table: rows(table) for table in (tables.labels, tables.pages)}
    for table in (tables.notes, tables.note_texts):
        content[table] = rows(table, table.c.id.in_(page))
    for table, owner in _OWNED.items():
        content[table] = rows(table, table.c.note_id.in_(page), table.c[owner] == person)
    sighted = [row["note_id"] for row in content[tables.reviews] if not row["blind"]]
    for table in (tables.runs, tables.suggestions):
        content[table] = rows(table, table.c.note_id.in_(sighted))
    return content
