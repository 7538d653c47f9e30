"""Precision, recall and F1 of predicted spans against gold ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from statistics import fmean
from typing import Any, NamedTuple

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, Relation
from cner_model.annotations.schemes import FLAG


@dataclass(frozen=True, slots=True)
class Counts:
    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.tp else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0

    def as_dict(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", "tp", "fp", "fn")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Score:
    """Counts by label, of one note or of many."""

    labels: dict[str, Counts]

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        labels: dict[str, Counts] = defaultdict(Counts)
        for score in scores:
            for label, counts in score.labels.items():
                labels[label] += counts
        return cls(dict(sorted(labels.items())))

    @property
    def micro(self) -> Counts:
        return sum(self.labels.values(), Counts())

    @property
    def macro(self) -> dict[str, float]:
        """The plain mean over labels of each measure."""
        return {
            name: fmean([getattr(counts, name) for counts in self.labels.values()] or [0.0])
            for name in ("precision", "recall", "f1")
        }

    def as_dict(self) -> dict[str, Any]:
        labels = {label: counts.as_dict() for label, counts in self.labels.items()}
        return self.micro.as_dict() | {"macro": self.macro, "labels": labels}


class JudgedValue(NamedTuple):
    # Which of the notes, from 0.
    note: int
    gold: Entity | Relation
    predicted: Entity | Relation
    truth: str | None
    guess: str | None


# One note's gold and predicted annotations.
Sides = tuple[Sequence[Entity | Relation], Sequence[Entity | Relation]]
Measure = Callable[[Sequence[Entity], Sequence[Entity]], Score]


def exact(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Score:
    """Same fragments and label. A duplicate counts against its side, as in i2b2's scorer."""
    return _matched(*([(each.label, each.key) for each in side] for side in (gold, predicted)))


def exact_span(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Score:
    """Same fragments, whatever the label."""
    return exact(*([each._replace(label="any") for each in side] for side in (gold, predicted)))


def overlap(gold: Sequence[Entity], predicted: Sequence[Entity]) -> Score:
    """Same label and overlapping outer edges, each used once and as many paired as can be."""
    sides: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for side, entities in enumerate((gold, predicted)):
        for entity in entities:
            sides[entity.label].append((entity.start, entity.end, side))
    paired = Counter({label: _pairs(each) for label, each in sides.items()})
    wanted, given = (Counter(each.label for each in side) for side in (gold, predicted))
    return _score(wanted, given, paired)


def relations(gold: Sequence[Relation], predicted: Sequence[Relation]) -> Score:
    """Counts by type. Both ends must be exact, and the direction the same."""
    return _matched(*([(each.type, each.key) for each in side] for side in (gold, predicted)))


def attribute_score(name: str, notes: Collection[Sides]) -> Score:
    """Counts by value, over the exact matches that `judged_values` gives."""
    wanted, given, right = Counter[str](), Counter[str](), Counter[str]()
    for _, _, _, truth, guess in judged_values(name, notes):
        if truth is not None:
            wanted[truth] += 1
            right[truth] += truth == guess
        if guess is not None:
            given[guess] += 1
    return Score.total([_score(wanted, given, right)])


def judged_values(name: str, notes: Collection[Sides]) -> Iterator[JudgedValue]:
    """Of each exact match that gold can judge.

    Gold judges where it states a value. Where it marks only one value in all, such as a flag,
    whatever lacks that value does not have it, and other values count as none. If the predictions
    never state the attribute, nothing is judged, unless it is a flag.
    """
    marked = {each.attributes.get(name) for gold, _ in notes for each in gold} - {None}
    is_predicted = any(name in each.attributes for _, predicted in notes for each in predicted)
    for number, (gold, predicted) in enumerate(notes if is_predicted or marked == {FLAG} else ()):
        guesses = {each.key: each for each in predicted}
        for annotation in gold:
            if (match := guesses.get(annotation.key)) is None:
                continue
            truth, guess = annotation.attributes.get(name), match.attributes.get(name)
            if len(marked) == 1:
                yield JudgedValue(
                    number, annotation, match, truth, guess if guess in marked else None
                )
            elif truth is not None:
                yield JudgedValue(number, annotation, match, truth, guess)


def score_notes(
    notes: Iterable[tuple[Sequence[Entity], Sequence[Entity]]], measure: Measure = exact
) -> Score:
    """The total over pairs of gold and predicted spans."""
    return Score.total(measure(gold, predicted) for gold, predicted in notes)


def score_documents(notes: Iterable[Document], found: Iterable[Sequence[Entity]]) -> Score:
    """Exact, on the labels that each note's annotator had."""
    pairs = zip(notes, found, strict=True)
    return score_notes((note.entities or (), note.judged(spans)) for note, spans in pairs)


def _matched(
    gold: Sequence[tuple[str, Hashable]], predicted: Sequence[tuple[str, Hashable]]
) -> Score:
    """Of things that are each given as their class and their identity."""
    sides = gold, predicted, (Counter(gold) & Counter(predicted)).elements()
    return _score(*(Counter(name for name, _ in side) for side in sides))


def _score(wanted: Counter[str], given: Counter[str], matched: Counter[str]) -> Score:
    return Score(
        {
            label: Counts(tp := matched[label], given[label] - tp, wanted[label] - tp)
            for label in wanted | given
        }
    )


def _pairs(ranges: list[tuple[int, int, int]]) -> int:
    """The span that ends first takes, of the other side's begun spans, the one that ends first."""
    waiting = sorted(ranges, reverse=True)
    begun: tuple[list[int], list[int]] = ([], [])  # a heap of ends for each side
    pairs = 0
    while waiting or begun[0] or begun[1]:
        end, side = min(
            ((heap[0], side) for side, heap in enumerate(begun) if heap), default=(None, 0)
        )
        if waiting and (end is None or waiting[-1][0] < end):
            _, next_end, next_side = waiting.pop()
            heappush(begun[next_side], next_end)
            continue
        heappop(begun[side])
        if begun[1 - side]:
            heappop(begun[1 - side])
            pairs += 1
    return pairs
