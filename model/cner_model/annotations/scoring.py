"""Precision, recall and F1 of predicted spans against gold ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from statistics import fmean
from typing import Any

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Span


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


Measure = Callable[[Sequence[Span], Sequence[Span]], Score]


def exact(gold: Sequence[Span], predicted: Sequence[Span]) -> Score:
    """Same offsets and label. A duplicate counts against its side, as in i2b2's scorer."""
    shared = Counter(span.key for span in gold) & Counter(span.key for span in predicted)
    return _score(gold, predicted, Counter(label for _, _, label in shared.elements()))


def exact_span(gold: Sequence[Span], predicted: Sequence[Span]) -> Score:
    """Same offsets, whatever the label."""
    return exact(*([replace(span, label="any") for span in side] for side in (gold, predicted)))


def overlap(gold: Sequence[Span], predicted: Sequence[Span]) -> Score:
    """Same label and a shared character, with each span used once and as many paired as can be."""
    sides: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for side, spans in enumerate((gold, predicted)):
        for span in spans:
            sides[span.label].append((span.start, span.end, side))
    return _score(gold, predicted, Counter({label: _pairs(each) for label, each in sides.items()}))


def assertions(gold: Sequence[Span], predicted: Sequence[Span]) -> Score:
    """Counts by assertion, over exactly matched spans of which both sides state one."""
    guesses = {span.key: span.assertion for span in predicted}
    pairs = [(span, guesses.get(span.key)) for span in gold]
    stated = [(span, span.assertion, guess) for span, guess in pairs if span.assertion and guess]
    return exact(
        [replace(span, label=truth) for span, truth, _ in stated],
        [replace(span, label=guess) for span, _, guess in stated],
    )


def _with_unmarked_as(gold: Sequence[Span], predicted: Sequence[Span], value: str) -> list[Span]:
    """For a corpus that marks one assertion alone: a span that lacks it does not have it."""
    stated = {span.key for span in predicted if span.assertion}
    return [
        replace(span, assertion=value) if span.key in stated and not span.assertion else span
        for span in gold
    ]


def assertion_score(notes: Collection[tuple[Sequence[Span], Sequence[Span]]]) -> Score:
    """Where the gold side marks only one value, such as "absent", only that value is scored."""
    marked = {span.assertion for gold, _ in notes for span in gold if span.assertion}
    if len(marked) != 1:
        return score_notes(notes, assertions)
    filled = ((_with_unmarked_as(gold, guess, "other"), guess) for gold, guess in notes)
    counts = score_notes(filled, assertions).labels
    return Score({value: counts[value] for value in marked & counts.keys()})


def score_notes(
    notes: Iterable[tuple[Sequence[Span], Sequence[Span]]], measure: Measure = exact
) -> Score:
    """The total over pairs of gold and predicted spans."""
    return Score.total(measure(gold, predicted) for gold, predicted in notes)


def score_documents(notes: Iterable[Document], found: Iterable[Sequence[Span]]) -> Score:
    """Exact, on the labels that each note's annotator had."""
    pairs = zip(notes, found, strict=True)
    return score_notes((note.spans or (), note.judged(spans)) for note, spans in pairs)


def _score(gold: Sequence[Span], predicted: Sequence[Span], matched: Counter[str]) -> Score:
    wanted = Counter(span.label for span in gold)
    given = Counter(span.label for span in predicted)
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
