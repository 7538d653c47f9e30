"""Orders unfinished notes by how much a model would learn from them, for the time they take."""

import heapq
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from sqlalchemy import func, select

from cner_desktop.project.project import Project
from cner_desktop.project.review.notes import NoteFilter, note_ids, note_texts
from cner_desktop.project.review.review import Status
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks

Key = TypeVar("Key", int, str)
# Opening and finishing a note takes about as long as reading this many characters.
_OVERHEAD = 300
# What a phrase that no finished note holds is worth, however sure the model is of it.
_NOVELTY = 0.1
# The most doubtful notes are ranked, which is more than anyone reads between two models.
_MOST_RANKED = 1000


class Candidate(NamedTuple):
    characters: int
    # How likely the model is to be wrong about each phrase that it suggests.
    doubts: dict[str, float]

    @classmethod
    def of(cls, text: str, spans: Iterable[tuple[int, int, float | None]]) -> "Candidate":
        """From the start, end and score of each suggestion."""
        doubts: dict[str, float] = {}
        for start, end, score in spans:
            phrase = " ".join(text[start:end].casefold().split())
            doubts[phrase] = max(doubts.get(phrase, 0.0), 0.0 if score is None else 1 - score)
        return cls(len(text), doubts)


def by_benefit(candidates: Mapping[Key, Candidate], known: Iterable[str] = ()) -> list[Key]:
    """Greedy: a phrase counts only in the first note that has it, which keeps the order varied."""
    seen = set(known)

    def benefit(key: Key) -> float:
        characters, doubts = candidates[key]
        fresh = sum(doubt + _NOVELTY for phrase, doubt in doubts.items() if phrase not in seen)
        return fresh / (characters + _OVERHEAD)

    waiting = sorted((-benefit(key), key) for key in candidates)
    order = []
    while waiting:
        _, key = heapq.heappop(waiting)
        # Benefits only fall, so a note that still leads after a recount is the best.
        entry = (-benefit(key), key)
        if waiting and entry > waiting[0]:
            heapq.heappush(waiting, entry)
        else:
            order.append(key)
            seen.update(candidates[key].doubts)
    return order


def most_useful_first(project: Project) -> list[int]:
    """The unfinished notes that are most worth reviewing, best first."""
    finished = note_ids(project, NoteFilter(statuses=(Status.FINISHED,)))
    unfinished = note_ids(project, NoteFilter(statuses=(Status.NEW, Status.STARTED)))
    suggestions = tables.suggestions.c
    doubt = func.total(1 - suggestions.score) / (tables.notes.c.characters + _OVERHEAD)
    query = select(suggestions.note_id, doubt).join(tables.notes).group_by(suggestions.note_id)
    doubts: list[tuple[float, int]] = []
    for some in chunks(unfinished):
        with project.read() as connection:
            rows = connection.execute(query.where(suggestions.note_id.in_(some)))
            doubts += [(value, note_id) for note_id, value in rows]
    doubtful = [note_id for _, note_id in heapq.nlargest(_MOST_RANKED, doubts)]
    read = _candidates(project, finished[-_MOST_RANKED:]).values()
    return by_benefit(_candidates(project, doubtful), (p for note in read for p in note.doubts))


def _candidates(project: Project, ids: list[int]) -> dict[int, Candidate]:
    query = select(*tables.suggestions.c["start", "end", "score"])
    found = {}
    for some in chunks(ids, 50):
        texts = note_texts(project, some)
        with project.read() as connection:
            for note_id, text in texts.items():
                spans = connection.execute(query.filter_by(note_id=note_id)).tuples()
                found[note_id] = Candidate.of(text, spans)
    return found
