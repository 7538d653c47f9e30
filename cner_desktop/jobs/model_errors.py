"""Where a model differs from finished notes, whether those were corrected here or imported."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cner_desktop.jobs.child import Link
from cner_desktop.jobs.training.comparison import suggested_for
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.search import MOST_HITS, Hit, hit_in
from cner_model import Document
from cner_model.annotations.evaluation import Evaluation, judged_by
from cner_model.annotations.mistakes import Mistake, MistakeKind

WORK = f"{__name__}:work"
# The latest. More would take minutes, to list errors that nobody reads.
MOST_NOTES = 300


@dataclass
class ModelErrors:
    notes: int = 0
    counts: Counter[MistakeKind] = field(default_factory=Counter)
    # The first of each kind.
    hits: dict[MistakeKind, list[Hit]] = field(default_factory=dict)


def work(
    link: Link, folder: Path, notes: Mapping[int, Document], renamed: Mapping[str, str]
) -> ModelErrors:
    """`notes` are by their ids in the project. Sends the share that is done."""
    from cner_model import Tagger

    tagger, pairs = Tagger.load(folder), []
    found = suggested_for(tagger, list(notes.values()), renamed)
    for gold, guess in zip(notes.values(), found, strict=True):
        pairs.append((gold, judged_by(gold, guess)))
        link.send(len(pairs) / len(notes))
    errors, ids = ModelErrors(len(notes)), {note.id: number for number, note in notes.items()}
    for each in Evaluation(pairs).errors:
        errors.counts[each.kind] += 1
        if len(hits := errors.hits.setdefault(each.kind, [])) < MOST_HITS:
            place = Place(ids[each.note.id], *each.edges)
            hits.append(hit_in(each.note.text, place, each.note.id, _remark(each)))
    return errors


def _remark(mistake: Mistake) -> str:
    gold, guess = mistake.gold, mistake.predicted
    if gold is None or guess is None:
        return mistake.answer(gold or guess)
    right, wrong = (mistake.answer(side) or "none" for side in (gold, guess))
    if mistake.words(gold) != mistake.words(guess):
        right, wrong = f"{right} “{mistake.words(gold)}”", f"{wrong} “{mistake.words(guess)}”"
    return " ".join(f"{mistake.attribute or ''} {right}, not {wrong}".split())
