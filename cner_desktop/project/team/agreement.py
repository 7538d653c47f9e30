"""How far annotators agree, over the notes that both of a pair have finished."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from cner_desktop.project.corpus.versions import Version, finished_note_ids, note_versions
from cner_desktop.project.project import Project
from cner_model import Entity
from cner_model.annotations import scoring
from cner_model.annotations.entities import on_tokens
from cner_model.annotations.scoring import Counts, Score
from cner_model.text.segmentation import Tokens, tokenise

COLUMNS = ("Exact F1", "Overlap F1", "Token kappa", "Assertions")
Pair = tuple[str, str]
# How often the first gave one value and the second another.
Confusion = Counter[tuple[str | None, str | None]]


def cohens_kappa(confusion: Confusion) -> float | None:
    """None where chance alone would agree on everything."""
    firsts: Counter[str | None] = Counter()
    seconds: Counter[str | None] = Counter()
    for (first, second), count in confusion.items():
        firsts[first] += count
        seconds[second] += count
    total = confusion.total()
    by_chance = sum(count * seconds[value] for value, count in firsts.items())
    beyond_chance = total * total - by_chance
    return (_agreed(confusion) * total - by_chance) / beyond_chance if beyond_chance else None


def _agreed(confusion: Confusion) -> int:
    return sum(count for (first, second), count in confusion.items() if first == second)


@dataclass
class Tally:
    """Of one pair on one note, or the sum of many such."""

    notes: set[str] = field(default_factory=set)
    exact: Score = field(default_factory=lambda: Score({}))
    overlap: Score = field(default_factory=lambda: Score({}))
    tokens: Confusion = field(default_factory=Counter)
    # By label, over the spans that both marked alike and both gave an assertion.
    assertions: dict[str, Confusion] = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        self.notes |= other.notes
        self.exact = Score.total([self.exact, other.exact])
        self.overlap = Score.total([self.overlap, other.overlap])
        self.tokens += other.tokens
        for label, confusion in other.assertions.items():
            self.assertions.setdefault(label, Counter()).update(confusion)

    def of_label(self, label: str) -> "Tally":
        tokens: Confusion = Counter()
        for (first, second), count in self.tokens.items():
            tokens[first if first == label else None, second if second == label else None] += count
        scores = (Score({label: each.labels[label]}) for each in (self.exact, self.overlap))
        assertions = {label: self.assertions.get(label, Counter())}
        return Tally(self.notes, next(scores), next(scores), tokens, assertions)

    def figures(self) -> dict[str, Any]:
        """As fractions. None where there was nothing to agree on."""
        asserted: Confusion = sum(self.assertions.values(), Counter())
        return {
            "notes": len(self.notes),
            "exact_f1": _f1(self.exact.micro),
            "overlap_f1": _f1(self.overlap.micro),
            "kappa": cohens_kappa(self.tokens),
            "assertion_agreement": _agreed(asserted) / asserted.total() if asserted else None,
            "assertion_kappa": cohens_kappa(asserted),
            "assertions_compared": asserted.total(),
        }

    def cells(self) -> list[str]:
        """Under `COLUMNS`."""
        names = ("exact_f1", "overlap_f1", "kappa", "assertion_agreement")
        values = map(self.figures().get, names)
        return ["–" if value is None else f"{value:.3f}" for value in values]

    def by_label(self) -> dict[str, "Tally"]:
        return {label: self.of_label(label) for label in self.exact.labels}

    def as_dict(self) -> dict[str, Any]:
        labels = {label: tally.figures() for label, tally in self.by_label().items()}
        return self.figures() | {"labels": labels}


def _f1(counts: Counts) -> float | None:
    return None if counts == Counts() else counts.f1


@dataclass
class Agreement:
    # Every pair's counts pooled.
    overall: Tally = field(default_factory=Tally)
    pairs: dict[Pair, Tally] = field(default_factory=dict)
    # By the note's id as users know it.
    notes: dict[str, Tally] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        return {
            "overall": self.overall.as_dict(),
            "pairs": [
                {"annotators": list(p), **t.as_dict()} for p, t in sorted(self.pairs.items())
            ],
            "notes": {name: tally.figures() for name, tally in self.notes.items()},
        }

    def rows(self, by: str) -> list[list[str]]:
        """Name, notes and `COLUMNS`, by "pair", "label" or "note". The worst notes come first."""
        tallies: Iterable[tuple[str, Tally]]
        if by == "pair":
            tallies = ((" and ".join(pair), tally) for pair, tally in sorted(self.pairs.items()))
        elif by == "label":
            tallies = self.overall.by_label().items()
        else:
            tallies = sorted(self.notes.items(), key=lambda item: item[1].cells()[0])
        listed = [*tallies, ("all", self.overall)]
        return [[name, f"{len(tally.notes):,}", *tally.cells()] for name, tally in listed]


def measure_agreement(project: Project) -> Agreement:
    agreement = Agreement()
    for note in note_versions(project, finished_note_ids(project)):
        if len(note.people) < 2:
            continue
        name, tokens = note.document.id, tokenise(note.document.text)
        for first, second in combinations(note.people.values(), 2):
            tally = _compared(name, tokens, first, second)
            agreement.overall.add(tally)
            agreement.pairs.setdefault((first.annotator, second.annotator), Tally()).add(tally)
            agreement.notes.setdefault(name, Tally()).add(tally)
    return agreement


def _compared(name: str, tokens: Tokens, first: Version, second: Version) -> Tally:
    """On the labels that both had to choose from."""
    shared = first.known_labels & second.known_labels
    ours, theirs = (
        [span for span in each.spans if span.label in shared] for each in (first, second)
    )
    stated = {span.key: span.assertion for span in theirs}
    assertions: dict[str, Confusion] = {}
    for span in ours:
        if span.assertion and stated.get(span.key):
            assertions.setdefault(span.label, Counter())[span.assertion, stated[span.key]] += 1
    labels = zip(_token_labels(ours, tokens), _token_labels(theirs, tokens), strict=True)
    exact, overlap = scoring.exact(ours, theirs), scoring.overlap(ours, theirs)
    return Tally({name}, exact, overlap, Counter(labels), assertions)


def _token_labels(spans: Sequence[Entity], tokens: Tokens) -> list[str | None]:
    labels: list[str | None] = [None] * len(tokens)
    for span in on_tokens(spans, tokens.starts, tokens.ends):
        labels[span.start : span.end] = [span.label] * (span.end - span.start)
    return labels
