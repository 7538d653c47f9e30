"""Where each note stands with each person, and which notes are gold.

The reviews alone settle that, except where several people have finished a note. Those versions must
be read and compared, which is slow, so it is a step of its own.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.versions import Version, is_awaited, note_versions
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.kinds import KIND_OF
from cner_desktop.project.records.rivals import contested
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks
from cner_desktop.project.view import View

_notes, _reviews = tables.notes.c, tables.reviews.c
# Each is a transaction of its own, so that an edit never waits long.
_PAGE = 5000


class State(StrEnum):
    """Of a note."""

    GOLD = "gold"
    DISPUTED = "disputed"
    # Finished by someone, while another's version is still to come.
    WAITING = "waiting"
    STARTED = "started"
    DEALT = "dealt"
    NEW = "new"
    # Gold or disputed, once its versions are compared.
    COMPARING = "comparing"


class Stage(StrEnum):
    """Of one person's work on a note."""

    # They have only flagged it.
    NEW = "new"
    DEALT = "dealt"
    STARTED = "started"
    FINISHED = "finished"
    # A merge left it in conflict.
    CONFLICT = "conflict"


class Part(NamedTuple):
    """One person's part in a note."""

    stage: Stage
    flagged: bool
    dealt: bool
    # Whether gold waits for it.
    awaited: bool

    def __str__(self) -> str:
        excused = self.dealt and not self.awaited and self.stage in (Stage.DEALT, Stage.STARTED)
        words = [self.stage.value] * (self.stage is not Stage.NEW)
        return ", ".join(words + ["excused"] * excused + ["flagged"] * self.flagged)


@dataclass(frozen=True, eq=False)
class Progress:
    """Of one note. Notes that stand alike share one, so that 100,000 are quick to count."""

    # By person, with the adjudicator's under GOLD.
    parts: Mapping[str, Part] = field(default_factory=dict)
    state: State = State.NEW
    # The annotator whose rows stand for the gold.
    source: str | None = None

    def at(self, *stages: Stage) -> list[str]:
        return [who for who, part in self.parts.items() if part.stage in stages and who != GOLD]

    @property
    def flagged(self) -> bool:
        return any(part.flagged for part in self.parts.values())

    @property
    def has_a_finished_version(self) -> bool:
        return any(part.stage is Stage.FINISHED for part in self.parts.values())

    def in_words(self) -> str:
        finished = _listed(self.at(Stage.FINISHED))
        match self.state:
            case State.GOLD if self.source == GOLD:
                return "adjudicated"
            case State.GOLD if len(self.at(Stage.FINISHED)) > 1:
                return f"agreed by {finished}"
            case State.GOLD | State.COMPARING:
                return f"finished by {finished}"
            case State.DISPUTED if unsettled := self.at(Stage.CONFLICT):
                return f"in conflict between copies of the work of {_listed(unsettled)}"
            case State.DISPUTED:
                return f"in dispute between {finished}" if finished else "in conflict"
            case State.WAITING:
                awaited = _listed(who for who, part in self.parts.items() if part.awaited)
                return f"finished by {finished}, and waiting for {awaited}"
            case State.STARTED:
                started = (who for who, part in self.parts.items() if part.stage is Stage.STARTED)
                return f"started by {_listed(started)}"
            case State.DEALT:
                return f"dealt to {_listed(self.at(Stage.DEALT))}"
        return "not begun"


UNTOUCHED = Progress()


def _listed(people: Iterable[str]) -> str:
    names = ["the adjudicator" if name == GOLD else name for name in people]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def read_progress(project: Project, note_ids: Sequence[int] | None = None) -> dict[int, Progress]:
    """Of those notes, or all, that anyone has. No versions are compared."""
    if note_ids is None:
        with project.read() as connection:
            last = connection.scalar(select(func.max(_notes.id))) or 0
        pages = [_reviews.note_id.between(n, n + _PAGE - 1) for n in range(0, last + 1, _PAGE)]
    else:
        pages = [_reviews.note_id.in_(some) for some in chunks(note_ids)]
    found: dict[int, Progress] = {}
    for page in pages:
        with project.read() as connection:
            found |= _read_page(connection, page)
    with project.read() as connection:
        clashes = list(contested(connection))
    for table, (row, *_) in clashes:
        if KIND_OF[table].is_version and (note := found.get(row["note_id"])):
            part = note.parts.get(row["annotator"], Part(Stage.NEW, False, False, False))
            unsettled = part._replace(stage=Stage.CONFLICT, awaited=False)
            found[row["note_id"]] = _judged({**note.parts, row["annotator"]: unsettled})
    return found


def _read_page(connection: Connection, page: ColumnElement[bool]) -> dict[int, Progress]:
    part = func.json_array(*_reviews["annotator", "status", "flagged", "assigned"], is_awaited())
    query = select(_reviews.note_id, func.json_group_array(part)).join(tables.notes)
    query = query.where(page, ~_reviews.deleted, ~_notes.removed).group_by(_reviews.note_id)
    parsed = cache(_parsed)
    return {note_id: parsed(parts) for note_id, parts in connection.execute(query).all()}


def _parsed(stored: str) -> Progress:
    parts = {}
    for who, status, flagged, dealt, awaited in sorted(json.loads(stored)):
        stage = Stage.DEALT if dealt and status == Status.NEW else Stage(status)
        parts[who] = Part(stage, bool(flagged), bool(dealt), bool(awaited))
    return _judged(parts)


def _judged(parts: Mapping[str, Part]) -> Progress:
    """As `NoteVersions` does, short of comparing."""
    finished = [who for who, part in parts.items() if part.stage is Stage.FINISHED]
    stages = {part.stage for part in parts.values()}
    if GOLD in finished:
        return Progress(parts, State.GOLD, GOLD)
    if finished and any(part.awaited for part in parts.values()):
        return Progress(parts, State.WAITING)
    if Stage.CONFLICT in stages:
        return Progress(parts, State.DISPUTED)
    if len(finished) == 1:
        return Progress(parts, State.GOLD, finished[0])
    if finished:
        return Progress(parts, State.COMPARING)
    begun = (State(each) for each in (Stage.STARTED, Stage.DEALT) if each in stages)
    return Progress(parts, next(begun, State.NEW))


def uncompared(notes: Mapping[int, Progress]) -> list[int]:
    return [note_id for note_id, each in notes.items() if each.state is State.COMPARING]


def compared(project: Project, notes: Mapping[int, Progress]) -> dict[int, Progress]:
    """The same notes, with the versions compared where that is needed."""

    @cache
    def concluded(progress: Progress, source: str | None) -> Progress:
        return replace(progress, state=State.GOLD if source else State.DISPUTED, source=source)

    found = dict(notes)
    for note in note_versions(project, uncompared(notes)):
        source = note.gold and max(note.finished, key=lambda who: _detail(note.finished[who]))
        found[note.note_id] = concluded(notes[note.note_id], source)
    return found


def _detail(version: Version) -> int:
    """Versions that agree may still differ in what one of them leaves unsaid."""
    return sum(len(each.attributes) + len(each.codes) for each in version.document.entities or ())


def progress_of(project: Project, note_id: int) -> Progress:
    return compared(project, read_progress(project, [note_id])).get(note_id, UNTOUCHED)


class Totals:
    PERSONAL = ("dealt", "awaited", "started", "finished", "disputed", "gold", "flagged")

    def __init__(self, notes: Mapping[int, Progress], count: int) -> None:
        """`count` is of all the project's notes."""
        self.notes, self.flagged = count, 0
        self.states = Counter({State.NEW: count - len(notes)})
        # Each counts `PERSONAL`. Disputed and gold are of the notes that the person has finished.
        self.people: dict[str, Counter[str]] = {}
        for progress, alike in Counter(notes.values()).items():
            self.states[progress.state] += alike
            self.flagged += alike * progress.flagged
            for who, part in progress.parts.items():
                is_finished = part.stage is Stage.FINISHED
                holds = (
                    part.dealt,
                    part.awaited,
                    part.stage is Stage.STARTED,
                    is_finished,
                    part.stage is Stage.CONFLICT
                    or (is_finished and progress.state is State.DISPUTED),
                    is_finished and progress.state is State.GOLD,
                    part.flagged,
                )
                counts = {name: alike * n for name, n in zip(self.PERSONAL, holds, strict=True)}
                self.people.setdefault(who, Counter()).update(counts)
        self.people = {
            who: self.people[who]
            for who in sorted(self.people, key=lambda who: (who == GOLD, who.casefold()))
        }

    def summary(self) -> str:
        gold = f"{self.states[State.GOLD]:,} of {plural(self.notes, 'note')} gold"
        told = (State.DISPUTED, State.WAITING, State.STARTED, State.DEALT)
        counts = [(self.states[each], each.value) for each in told]
        counts += [(self.states[State.COMPARING], "being compared"), (self.flagged, "flagged")]
        return " · ".join([gold, *(f"{count:,} {what}" for count, what in counts if count)])

    def rows(self) -> list[list[str]]:
        return [
            [who, *(f"{counts[name]:,}" for name in self.PERSONAL)]
            for who, counts in self.people.items()
        ]


def count_notes(project: Project) -> int:
    with project.read() as connection:
        return connection.scalar(select(func.count()).where(~_notes.removed)) or 0


def note_names(project: Project, note_ids: Sequence[int] | None = None) -> dict[int, str]:
    """Of a few notes, or of all, in the order of import."""
    query = select(_notes.id, _notes.name).where(~_notes.removed).order_by(_notes.id)
    with project.read() as connection:
        wanted = query if note_ids is None else query.where(_notes.id.in_(note_ids))
        return dict(connection.execute(wanted).all())


def view_of(project: Project, person: str | None, notes: Mapping[int, Progress]) -> View:
    """Of that person's work, or with None, of the gold among these notes."""
    gold: dict[str, list[int]] = {}
    for note_id, progress in notes.items() if person is None else ():
        if progress.source is not None:
            gold.setdefault(progress.source, []).append(note_id)
    withheld = frozenset() if person == project.user else blind_notes(project)
    return View(person, {who: json.dumps(sorted(ids)) for who, ids in gold.items()}, withheld)


def blind_notes(project: Project) -> frozenset[int]:
    """Those that were dealt blind to the user, and still wait for them."""
    query = select(_reviews.note_id).filter_by(annotator=project.user, assigned=True, blind=True)
    with project.read() as connection:
        return frozenset(connection.scalars(query.where(is_awaited())))


def only_leads(project: Project) -> bool:
    """Whether dealt work has come back to a user who has none of their own."""
    live = select(_reviews.id).filter_by(deleted=False)
    with project.read() as connection:
        return connection.scalar(live.filter_by(annotator=project.user).limit(1)) is None and bool(
            connection.scalar(live.filter_by(assigned=True, status=Status.FINISHED).limit(1))
        )
