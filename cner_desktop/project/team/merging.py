"""Takes a returned file back into the project.

Each page of notes is one short transaction. A merge that is cut off leaves whole notes, and
merging the file again completes it.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, Table, delete, insert, select

from cner_desktop.formats import Report
from cner_desktop.phrasing import plural
from cner_desktop.project import tables
from cner_desktop.project.backups import make_backup
from cner_desktop.project.database import damage_in
from cner_desktop.project.edits import (
    Change,
    chunks,
    log,
    removal_id,
    rivals_of,
    rows_by_id,
    store,
)
from cner_desktop.project.errors import DamagedProjectError, ProjectError
from cner_desktop.project.folders import SUFFIX
from cner_desktop.project.people import GOLD, handed_to
from cner_desktop.project.project import Project
from cner_desktop.project.review import Status, review_id
from cner_desktop.project.tables import Row
from cner_desktop.project.team import lineage
from cner_desktop.project.team.note_matching import NoteMatcher
from cner_desktop.project.team.rivals import rival_rows
from cner_model import CnerError

_PAGE = 25
_OF_PROJECT = [table for table in tables.SHARED if "note_id" not in table.c]
_OF_NOTES = [table for table in tables.SHARED if "note_id" in table.c]
# These rows' ids derive from their note's, which two copies may each have given it.
_DERIVED_IDS = {tables.reviews: review_id, tables.removals: removal_id}


@dataclass
class Merged:
    """What one file brought."""

    path: Path
    # The notes in which anything changed.
    notes: set[int] = field(default_factory=set)
    # How many notes arrived finished, by annotator.
    finished: Counter[str] = field(default_factory=Counter)
    labels_or_guide: bool = False

    def summary(self) -> str:
        parts = []
        if self.notes:
            parts.append(f"changes to {plural(len(self.notes), 'note')}")
        parts += [f"{count:,} finished by {name}" for name, count in sorted(self.finished.items())]
        if self.labels_or_guide:
            parts.append("changes to the labels or the guide")
        return f"{self.path.name}: {', '.join(parts) or 'nothing new'}."


def take_back(
    project: Project,
    paths: Sequence[Path],
    report: Report,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Merged]:
    """Merges files, and the project files in folders. One that is refused changes nothing."""
    results: list[Merged] = []
    is_backed_up = False
    try:
        for path in _files_in(project, paths, report):
            try:
                with Project.open(path, project.user, read_only=True) as source:
                    _check(project, source)
                    if not is_backed_up:
                        make_backup(project.database, "before-merge")
                        is_backed_up = True
                    results.append(_merge(project, source, report, progress))
            except CnerError as error:
                report.faults.append(str(error))
    finally:
        if is_backed_up:
            # An earlier edit, undone now, would overwrite what has just arrived.
            project.forget_undo()
            project.announce(Change("Take back", everything=True))
    return results


def _files_in(project: Project, paths: Sequence[Path], report: Report) -> list[Path]:
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            each
            for each in sorted(path.rglob(f"*{SUFFIX}"))
            # Neither a project's backups, nor what macOS leaves on a memory stick.
            if not any(
                part.startswith(".") or part.endswith(f"{SUFFIX}-files")
                for part in each.relative_to(path).parts
            )
            and each.is_file()
            and not each.samefile(project.path)
        ]
        if not found:
            report.refuse(path, f"it holds no {SUFFIX} files to take back.")
        files += found
    return files


def _check(project: Project, source: Project) -> None:
    if source.path.samefile(project.path):
        raise ProjectError(f"{source.path} is this project itself. Choose a returned file.")
    if source.recall("uuid") != project.recall("uuid"):
        raise ProjectError(
            f"{source.path} does not come from {project.path.name}, so it was not merged. "
            "To bring in its finished notes, import it."
        )
    if (owner := handed_to(project)) not in (None, handed_to(source)):
        raise ProjectError(
            f"{project.path.name} was handed out to {owner}, and {source.path.name} holds others' "
            "work. Take files back into the project that they were dealt from."
        )
    with source.read() as connection:
        if damage_in(connection):
            raise DamagedProjectError(f"{source.path} is damaged. Ask for it to be sent again.")


def _merge(
    project: Project, source: Project, report: Report, progress: Callable[[int, int], None]
) -> Merged:
    merged = Merged(source.path)
    with source.read() as theirs, project.write() as ours:
        rivals = rival_rows(theirs)
        for table in _OF_PROJECT:
            incoming = [*_rows(theirs, table), *rivals.get(table, ())]
            merged.labels_or_guide |= bool(_merge_rows(ours, table, incoming))
        general = select(tables.history).filter_by(note_id=None)
        _add_history(ours, [dict(row) for row in theirs.execute(general).mappings()])
        notes = _rows(theirs, tables.notes)
        matcher = NoteMatcher(ours, notes, report)
    for number, page in enumerate(chunks(notes, _PAGE)):
        with source.read() as theirs, project.write() as ours:
            _merge_page(ours, theirs, page, matcher, merged, report)
        progress(number * _PAGE + len(page), len(notes))
    with project.write() as ours:
        matcher.finish(ours)
        merged.notes |= matcher.changed
        if merged.notes or merged.labels_or_guide:
            log(ours, project.user, f"Take back {source.path.name}")
    return merged


def _merge_page(
    ours: Connection,
    theirs: Connection,
    page: Sequence[Row],
    matcher: NoteMatcher,
    merged: Merged,
    report: Report,
) -> None:
    texts = rows_by_id(theirs, tables.note_texts, [note["id"] for note in page])
    arrivals = [(note, texts.get(note["id"], {}).get("text")) for note in page]
    here = {note["id"]: own for note, text in arrivals if (own := matcher.place(ours, note, text))}

    def translated(table: Table, row: Row) -> Row:
        note = here[row["note_id"]]
        row = row | {"note_id": note["id"]}
        if table in _DERIVED_IDS:
            row["id"] = _DERIVED_IDS[table](note["uuid"], row["annotator"])
        return row

    rivals = rival_rows(theirs, list(here))
    changed: dict[Table, list[Row]] = {}
    for table in _OF_NOTES:
        incoming = [*_rows(theirs, table, list(here)), *rivals.get(table, ())]
        changed[table] = _merge_rows(ours, table, [translated(table, row) for row in incoming])
    history = _rows(theirs, tables.history, list(here))
    _add_history(ours, [translated(tables.history, row) for row in history])
    for note, text in arrivals:
        if note["id"] in here:
            matcher.follow_removals(ours, here[note["id"]], note, text)
    _tell(ours, list(here.values()), changed, merged, report)


def _tell(
    ours: Connection,
    notes: list[Row],
    changed: dict[Table, list[Row]],
    merged: Merged,
    report: Report,
) -> None:
    live = {note["id"]: note["name"] for note in notes if not note["removed"]}
    merged.notes |= {row["note_id"] for rows in changed.values() for row in rows} & live.keys()
    finished = [
        row
        for row in changed[tables.reviews]
        if row["status"] == Status.FINISHED and not row["deleted"]
    ]
    merged.finished.update(row["annotator"] for row in finished if row["note_id"] in live)
    lost = {row["note_id"] for row in finished} - live.keys()
    report.notice("Finished notes that have been removed, and stay so", count=len(lost))
    arrived = {row["note_id"] for row in finished}
    arrived -= {row["note_id"] for row in finished if row["annotator"] == GOLD}
    adjudicated = select(tables.reviews.c.note_id).filter_by(
        annotator=GOLD, status=Status.FINISHED, deleted=False
    )
    for note_id in ours.scalars(adjudicated.where(tables.reviews.c.note_id.in_(arrived - lost))):
        report.notice("Adjudicated notes with newer work, worth another look", live[note_id])


def _rows(connection: Connection, table: Table, note_ids: list[int] | None = None) -> list[Row]:
    query = select(table)
    if note_ids is not None:
        query = query.where(table.c.note_id.in_(note_ids))
    return [dict(row) for row in connection.execute(query).mappings()]


def _add_history(connection: Connection, rows: list[Row]) -> None:
    if rows:
        connection.execute(insert(tables.history).prefix_with("OR IGNORE"), rows)


def _merge_rows(connection: Connection, table: Table, incoming: list[Row]) -> list[Row]:
    """Keeps each row's latest versions. Returns the row in force wherever that changed anything."""
    offered: dict[str, list[Row]] = {}
    for row in incoming:
        offered.setdefault(row["id"], []).append(row)
    in_force = rows_by_id(connection, table, list(offered))
    rivals = rivals_of(connection, table, list(in_force))
    winners, losers = [], []
    for id, versions in offered.items():
        held = (
            [in_force[id], *(each["row"] for each in rivals.get(id, ()))] if id in in_force else []
        )
        if all(version in held for version in versions):
            continue
        kept = lineage.latest([*held, *versions]) if held or len(versions) > 1 else versions
        if all(version in held for version in kept):
            continue
        if id in rivals:
            connection.execute(delete(tables.rivals).filter_by(table_name=table.name, row_id=id))
        winners.append(kept[0])
        losers += [
            {"id": f"{table.name}:{id}:{n}", "table_name": table.name, "row_id": id, "row": row}
            for n, row in enumerate(kept[1:])
        ]
    store(connection, table, winners)
    store(connection, tables.rivals, losers)
    return winners
