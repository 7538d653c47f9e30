"""A phrase that was marked once, offered wherever else it stands."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.corrections import labelled
from cner_desktop.project.review.marks import MarkIndex
from cner_desktop.project.review.notes import NoteFilter, note_ids
from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Origin, Review, Status
from cner_desktop.project.review.search import (
    MOST_HITS,
    Hit,
    hit_in,
    notes_that_may_hold,
    phrase_pattern,
)
from cner_model import Entity


class Occurrence(NamedTuple):
    hit: Hit
    label_id: str
    # The suggestion, or the annotation with another label, that taking it would replace.
    replaces: Entity | None

    @property
    def is_safe(self) -> bool:
        """False for "pain" within a suggested "chest pain", which is likely right as it is."""
        old, place = self.replaces, self.hit.place
        return old is None or old.end - old.start <= place.end - place.start


def other_occurrences(
    project: Project, note_id: int, mark: Entity, *, blind: bool = False
) -> list[Occurrence]:
    """In this note, then in the unfinished ones; less those that are marked or suggested so."""
    if mark.gaps:
        return []
    first = Review(project, note_id)
    phrase = first.text[mark.start : mark.end]
    finished = set(note_ids(project, NoteFilter(statuses=(Status.FINISHED,))))
    holders = (each for each, _, _ in notes_that_may_hold(project, phrase, whole=True))
    others = (each for each in holders if each != note_id and each not in finished)
    reviews = chain([first], (Review(project, each) for each in islice(others, MOST_HITS)))
    found = (each for review in reviews for each in _in_note(review, phrase, mark.label, blind))
    return list(islice(found, MOST_HITS))


def _in_note(review: Review, phrase: str, label_id: str, blind: bool) -> Iterator[Occurrence]:
    index = MarkIndex(review.annotations if blind or review.dealt_blind else review.marks)
    rejected = review.rejected_ranges
    for match in phrase_pattern(phrase, whole=True).finditer(review.text):
        edges = match.span()
        there = index.touching(*edges)
        if edges in rejected or any(
            old.key == (*edges, label_id, ()) or old.gaps or (old.is_confirmed and old[:2] != edges)
            for old in there
        ):
            continue
        old = max(there, key=lambda each: each.end - each.start, default=None)
        remark = ""
        if old is not None:
            remark = review.labels[old.label].name
            if old[:2] != edges:
                remark += f" “{' '.join(review.text[old.start : old.end].split())}”"
        hit = hit_in(review.text, Place(review.note_id, *edges), review.name, remark)
        yield Occurrence(hit, label_id, old)


def take_occurrences(project: Project, chosen: Sequence[Occurrence]) -> None:
    """One step of undo. Attributes are not copied: they belong to each sentence."""
    if not chosen:
        return
    reviews = {each: Review(project, each) for each in {one.hit.place.note_id for one in chosen}}
    with project.edit(f"Mark {len(chosen):,} more in bulk", chosen[0].hit.place) as edit:
        recorders = {note_id: Recorder(edit, review) for note_id, review in reviews.items()}
        for hit, label_id, old in chosen:
            note_id, start, end = hit.place
            new = (old or Entity(start, end, label_id)).at([(start, end)])
            new = labelled(reviews[note_id], new, label_id, defaults=False)
            if old is not None and old.is_confirmed:
                recorders[note_id].replace(old, new)
            else:
                recorders[note_id].add(new, Origin.PROPAGATED, old)
        for recorder in recorders.values():
            recorder.put_review(status=Status.STARTED)
