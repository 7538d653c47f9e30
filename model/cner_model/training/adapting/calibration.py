"""Makes a model's scores the chances of being right. It never changes what is suggested."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import asdict, replace

from cner_model.annotations.documents import Document
from cner_model.annotations.evaluation import judged_by
from cner_model.annotations.scoring import judged_values
from cner_model.description import Calibration, Curve, Description
from cner_model.embedders.features import Floats
from cner_model.heads import TAGS
from cner_model.network.network import Network
from cner_model.runtime.decoding import calibrated
from cner_model.runtime.eager import suggested
from cner_model.training.adapting.lesson import Lesson

# For want of held-out notes: the middle of fits to three corpora, after 10 notes and after 50.
_ADDED_SPANS = Curve(temperature=2.0, slope=0.62, intercept=-0.2)
_ADDED_VALUES = Curve(slope=0.8, intercept=0.4)
_ADDED_RELATIONS = Curve(slope=0.75, intercept=0.2)
_MOVED_SPANS = Curve(slope=0.85, intercept=-0.2)
_LEAST_SCORE = 0.35

_FEWEST_JUDGED = 50
# How strongly a few notes' line is drawn to the one that it refines.
_PULL = 4.0
_MOST_NOTES = 200

# Each gold note, with the suggestions that it can judge.
Tagged = Sequence[tuple[Document, Document]]
# A suggestion's score, and whether it is right.
Judged = tuple[float, bool]
_Curve = TypeVar("_Curve", bound=Curve)


def calibration_after(parent: Calibration, lesson: Lesson, *, has_moved: bool) -> Calibration:
    """The parent's numbers hold for the heads that stay as they were."""
    fresh = lesson.parts_of(lesson.fresh)
    attributes = parent.attributes | dict.fromkeys(sorted(fresh.attributes), _ADDED_VALUES)
    after = replace(parent, attributes=attributes)
    if fresh.labels:
        after = replace(after, added_spans=_ADDED_SPANS)
    if fresh.relations:
        after = replace(after, added_relations=_ADDED_RELATIONS)
    if has_moved and parent.least_score:
        moved = asdict(_MOVED_SPANS)
        return replace(after, **moved, line_slope=0.0, least_score=_LEAST_SCORE)
    return replace(after, temperature=1.0) if has_moved else after


def calibrated_on(
    network: Network,
    description: Description,
    notes: Sequence[Document],
    renamed: Mapping[str, str] | None = None,
) -> Calibration:
    """Each curve that has enough suggestions in these held-out notes is refined by them."""
    notes, heads, old = notes[:_MOST_NOTES], description.heads, description.calibration

    def tagged(calibration: Calibration) -> Tagged:
        found = suggested(network, replace(description, calibration=calibration), notes, renamed)
        return [(note, judged_by(note, each)) for note, each in zip(notes, found, strict=True)]

    corpus = tagged(old)
    own = _line(spans(corpus, heads.layered_labels[TAGS]))
    added = {*description.scheme.label_names} - {*heads.layered_labels[TAGS]}
    new = replace(
        _followed(old, own),
        line_slope=own.slope * old.line_slope,
        least_score=old.least_score and float(calibrated(np.array(old.least_score), own)),
        added_spans=_followed(old.added_spans, _line(spans(corpus, added))),
        attributes=old.attributes
        | {
            name: _followed(old.attributes.get(name, Curve()), line)
            for name in description.scheme.known.attributes
            if (line := _line(values(name, corpus))) != Curve()
        },
    )
    if not any(note.relations for note in notes):
        return new
    # Last, as a relation's score is made from those of its ends.
    corpus, own_types = tagged(new), {each.name for each in heads.relations}
    added_types = {each.name for each in heads.added_relations} - own_types
    return replace(
        new,
        relations=_followed(old.relations, _line(relations(corpus, own_types))),
        added_relations=_followed(old.added_relations, _line(relations(corpus, added_types))),
    )


def spans(corpus: Tagged, labels: Collection[str] | None = None) -> Iterator[Judged]:
    for gold, found in corpus:
        right = {each.key for each in gold.entities or ()}
        wanted = (each for each in found.entities or () if labels is None or each.label in labels)
        yield from ((each.score or 0, each.key in right) for each in wanted)


def relations(corpus: Tagged, types: Collection[str] | None = None) -> Iterator[Judged]:
    for gold, found in corpus:
        right = {each.key for each in gold.relations}
        wanted = (each for each in found.relations if types is None or each.type in types)
        yield from ((each.score or 0, each.key in right) for each in wanted)


def values(name: str, corpus: Tagged) -> Iterator[Judged]:
    sides = [(gold.entities or (), found.entities or ()) for gold, found in corpus]
    for each in judged_values(name, sides):
        if name in each.predicted.scores:
            yield each.predicted.scores[name], each.truth == each.guess


def fitted_line(judged: Sequence[tuple[float, ...]], *, pull: float) -> tuple[float, list[float]]:
    """A logistic regression's mean loss, and its slopes and intercept.

    A row is a score, any other features, and whether it was right. `pull` draws the line to the
    one that would leave every score as it is.
    """
    rows = np.array(judged, np.float64)
    chances, right = rows[:, 0].clip(1e-4, 1 - 1e-4), rows[:, -1]
    # (suggestions, slopes and intercept)
    features = np.column_stack([np.log(chances / (1 - chances)), rows[:, 1:-1], np.ones(len(rows))])
    same = np.eye(features.shape[1])
    line: Floats = np.zeros(len(same))
    for _ in range(25):
        guess = 1 / (1 + np.exp(-features @ line))
        gradient = features.T @ (guess - right) + pull * (line - same[0])
        line = line - np.linalg.solve(
            features.T * guess * (1 - guess) @ features + pull * same, gradient
        )
    loss = np.logaddexp(0, (1 - 2 * right) * (features @ line)).mean()
    return float(loss), [round(each, 3) for each in line.tolist()]


def _line(judged: Iterable[Judged]) -> Curve:
    if len(rows := list(judged)) < _FEWEST_JUDGED:
        return Curve()
    _, (slope, intercept) = fitted_line(rows, pull=_PULL)
    # A line that does not rise would put the scores out of order.
    return Curve(slope=slope, intercept=intercept) if slope > 0 else Curve()


def _followed(first: _Curve, then: Curve) -> _Curve:
    return replace(
        first,
        slope=then.slope * first.slope,
        intercept=then.slope * first.intercept + then.intercept,
    )
