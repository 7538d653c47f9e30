"""One answer for all like disputes: the same words, with the same rival answers."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.versions import note_versions
from cner_desktop.project.errors import EditRefusedError
from cner_desktop.project.names import GOLD
from cner_desktop.project.project import Project
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.known import part_ids, stored_form
from cner_desktop.project.review.notes import note_texts
from cner_desktop.project.review.recording import Recorder
from cner_desktop.project.review.review import Status
from cner_desktop.project.scheme.guide import PAGE, read_guide
from cner_desktop.project.storage import tables
from cner_desktop.project.storage.rows import chunks
from cner_desktop.project.team.adjudication import Adjudication, begin_all, open_to_adjudication
from cner_desktop.project.team.disputes.dispute import Answer, Dispute, folded
from cner_desktop.project.team.disputes.finding import Disputes
from cner_model.annotations.schemes import Known

# Each holds its note's versions in memory. Another ruling takes the next so many.
MOST_CASES = 500
LONGEST_SENTENCE = 1000
_HEADING = "## Rulings"
_MARKDOWN = re.compile(r"([\\`*_\[\]<>#|~&!])")


class Case(NamedTuple):
    dispute: Dispute
    # How many disputes its note has, or None if deciding them all could not finish it.
    disputes_in_note: int | None


class Outcome(NamedTuple):
    decided: int
    notes: int
    finished: int


def like_cases(project: Project, likeness: Hashable, words: Collection[str]) -> list[Case]:
    """The open ones, sought in the notes that hold all of `words`. It writes nothing."""
    cases: list[Case] = []
    for note_id in _candidates(project, words):
        cases += _cases_in(Adjudication(project, note_id, begin=False), likeness)
        if len(cases) >= MOST_CASES:
            break
    return cases[:MOST_CASES]


def notes_settled(cases: Sequence[Case], answer: Answer) -> set[int]:
    """Those that would have nothing left to decide."""
    decided = Counter(
        each.dispute.place.note_id for each in cases if not each.dispute.leaves_a_dispute(answer)
    )
    return {
        note_id
        for dispute, disputes_in_note in cases
        if decided[note_id := dispute.place.note_id] == disputes_in_note
    }


def rule(
    project: Project,
    cases: Sequence[Case],
    answer: Answer,
    *,
    finish: bool = False,
    sentence: str = "",
) -> Outcome:
    """One step of undo, with the `sentence` for the guide. `finish` finishes `notes_settled`."""
    guide = _with_ruling(read_guide(project), sentence) if sentence.strip() else None
    chosen = {(each.dispute.place.note_id, each.dispute.order) for each in cases}
    notes = begin_all(project, dict.fromkeys(each.dispute.place.note_id for each in cases))
    # Found again, as those of the preview were made from notes that only seemed begun.
    now = [
        each
        for note in notes
        for each in _cases_in(note, cases[0].dispute.likeness)
        if (note.note_id, each.dispute.order) in chosen
    ]
    if len(now) != len(cases):
        raise EditRefusedError("Some of those notes have changed. Nothing was decided.")
    finished = notes_settled(cases, answer) & notes_settled(now, answer) if finish else set()
    action = f"Rule on {plural(len(now), 'dispute')}" if now else "Add a ruling to the guide"
    with project.edit(action, now[0].dispute.place if now else None) as edit:
        records = {note.note_id: Recorder(edit, note) for note in notes}
        for dispute, _ in now:
            dispute.record(records[dispute.place.note_id], answer)
        for note in (each for each in notes if each.note_id in finished):
            _finish(edit, note)
        if guide is not None:
            edit.put(tables.pages, PAGE, text=guide, deleted=False)
    return Outcome(len(now), len(notes), len(finished))


def _candidates(project: Project, words: Collection[str]) -> Iterator[int]:
    sought = [folded(each) for each in words]
    for some in chunks(open_to_adjudication(project)):
        texts = ((id, folded(text)) for id, text in note_texts(project, some).items())
        holders = [id for id, text in texts if all(each in text for each in sought)]
        for note in note_versions(project, holders):
            if len(note.people) > 1 and GOLD not in note.finished and note.gold is None:
                yield note.note_id


def _cases_in(note: Adjudication, likeness: Hashable) -> list[Case]:
    disputes = Disputes(note)
    could_finish = note.has_everyone and not disputes.has_waiting_relations
    return [
        Case(each, len(disputes.open) if could_finish else None)
        for each in disputes.open
        if each.is_untouched and each.likeness == likeness
    ]


def _finish(edit: Edit, note: Adjudication) -> None:
    """Nobody has read it now, so it is finished under only what its annotators had."""
    had = (each.known or Known() for each in note.comparison.versions.values())
    known = stored_form(edit, part_ids(note.stored_scheme, reduce(or_, had)))
    Recorder(edit, note).put_review(status=Status.FINISHED, blind=False, known=known)


def _with_ruling(guide: str, sentence: str) -> str:
    """Last in the guide's list of rulings. The sentence is plain text, and the guide Markdown."""
    if len(sentence) > LONGEST_SENTENCE:
        raise EditRefusedError(f"A ruling has at most {LONGEST_SENTENCE:,} characters.")
    item = "- " + _MARKDOWN.sub(r"\\\1", " ".join(sentence.split()))
    lines = guide.rstrip().splitlines()
    if item in lines:
        return guide
    if _HEADING not in lines:
        lines += ["", _HEADING]
    first = lines.index(_HEADING) + 1
    end = next((n for n in range(first, len(lines)) if lines[n].startswith("#")), len(lines))
    while not lines[end - 1].strip():
        end -= 1
    lines[end:end] = ["", item] if end == first else [item]
    return "\n".join(lines) + "\n"
