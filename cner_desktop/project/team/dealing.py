"""Decides who gets which notes."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from sqlalchemy import func, or_, select

from cner_desktop.project.corpus.versions import excuse_id, is_awaited
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.people import known_spelling
from cner_desktop.project.project import Project
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables

MOST_PEOPLE = 50
# The ids of each person's notes.
Hands = dict[str, list[int]]
_notes, _reviews = tables.notes.c, tables.reviews.c


class Pool(StrEnum):
    """The notes to deal from."""

    NEW = "new"
    UNFINISHED = "unfinished"
    FINISHED_ONCE = "finished-once"


POOL_TITLES = {
    Pool.NEW: "notes that nobody has been dealt or has finished",
    Pool.UNFINISHED: "notes that were dealt, but that nobody has finished",
    Pool.FINISHED_ONCE: "notes that one person has finished, for a second opinion",
}


@dataclass(frozen=True)
class Dealable:
    note_id: int
    characters: int
    # Who has it, or has finished it, and so is not dealt it again.
    holders: frozenset[str]


def checked_people(project: Project, typed: Sequence[str]) -> list[str]:
    people = [known_spelling(project, name) for name in typed]
    if not 0 < len(people) <= MOST_PEOPLE:
        raise EditRefusedError(f"Name from 1 to {MOST_PEOPLE} people.")
    folded = Counter(name.casefold() for name in people)
    if repeated := next((name for name in people if folded[name.casefold()] > 1), None):
        raise EditRefusedError(f"{repeated} is named twice. Each person needs a name of their own.")
    return people


def pools(project: Project) -> dict[Pool, list[Dealable]]:
    held = select(*_reviews["note_id", "annotator", "status"]).where(
        ~_reviews.deleted, or_(_reviews.assigned, _reviews.status == Status.FINISHED)
    )
    with project.read() as connection:
        query = select(_notes.id, _notes.characters).where(~_notes.removed).order_by(_notes.id)
        notes = connection.execute(query).all()
        standing: dict[int, dict[str, str]] = {}
        for note_id, annotator, status in connection.execute(held):
            standing.setdefault(note_id, {})[annotator] = status
    found: dict[Pool, list[Dealable]] = {pool: [] for pool in Pool}
    for note_id, characters in notes:
        statuses = standing.get(note_id, {})
        finished = list(statuses.values()).count(Status.FINISHED)
        if finished < 2 and GOLD not in statuses:
            pool = Pool.FINISHED_ONCE if finished else Pool.UNFINISHED if statuses else Pool.NEW
            found[pool].append(Dealable(note_id, characters, frozenset(statuses)))
    return found


def deal(
    candidates: Sequence[Dealable],
    people: Sequence[str],
    *,
    twice: float = 0.0,
    most: int | None = None,
    seed: int = 0,
) -> Hands:
    """Deals a random sample evenly, with the share `twice` spread over every pair of people."""
    if not 0 <= twice <= 1:
        raise EditRefusedError("The share to be done twice is from 0 to 100%.")
    if twice and len(people) < 2:
        raise EditRefusedError("It takes two people to do a note twice. Name another.")
    notes = [note for note in candidates if not note.holders.issuperset(people)]
    random.Random(seed).shuffle(notes)
    notes = notes[:most]
    # Someone who asks for a share wants a figure for agreement, however few the notes.
    doubles = max(round(twice * len(notes)), twice > 0)
    hands: Hands = {name: [] for name in people}
    characters: Counter[str] = Counter()
    together: Counter[tuple[str, ...]] = Counter()
    for note in notes:
        free = [name for name in people if name not in note.holders]
        size = 2 if doubles and len(free) > 1 else 1
        doubles -= size - 1
        # Only those with the fewest notes are looked at, which keeps the hands even.
        limit = sorted(len(hands[name]) for name in free)[size - 1]
        takers = min(
            combinations([name for name in free if len(hands[name]) <= limit], size),
            key=lambda group: (
                sum(len(hands[name]) for name in group),
                together[group],
                sum(characters[name] for name in group),
            ),
        )
        together[takers] += size - 1
        for name in takers:
            hands[name].append(note.note_id)
            characters[name] += note.characters
    return {name: sorted(ids) for name, ids in hands.items() if ids}


def unfinished_hands(project: Project, people: Sequence[str]) -> Hands:
    """What these people were dealt and have yet to finish, to replace a lost file."""
    query = select(_reviews.note_id).join(tables.notes).order_by(_reviews.note_id)
    query = query.where(
        _reviews.assigned, ~_reviews.deleted, ~_notes.removed, _reviews.status != Status.FINISHED
    )
    with project.read() as connection:
        return {
            name: ids
            for name in people
            if (ids := list(connection.scalars(query.where(_reviews.annotator == name))))
        }


def done_twice(hands: Hands) -> int:
    return sum(map(len, hands.values())) - len(set().union(*hands.values()))


def awaited_people(project: Project) -> dict[str, int]:
    """How many notes gold waits for, by person."""
    query = select(_reviews.annotator, func.count()).join(tables.notes).group_by(_reviews.annotator)
    with project.read() as connection:
        rows = connection.execute(query.where(is_awaited(), ~_notes.removed))
        return {name: notes for name, notes in rows if name != GOLD}


def excuse(project: Project, typed: str) -> int:
    """Gold no longer waits for what this person has yet to finish, unless more of it arrives."""
    person = known_spelling(project, typed)
    query = (
        select(_reviews.id, _reviews.version_vector).filter_by(annotator=person).join(tables.notes)
    )
    with project.edit(f"Stop waiting for {person}") as edit:
        reviews = edit.connection.execute(query.where(is_awaited(), ~_notes.removed)).all()
        if not reviews:
            names = ", ".join(awaited_people(project)) or "nobody"
            raise EditRefusedError(f"No note waits for {person}. Notes wait for: {names}.")
        edit.put_all(tables.state, ({"id": excuse_id(id), "value": stage} for id, stage in reviews))
    return len(reviews)
