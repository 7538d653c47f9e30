"""How far annotators agree, over the notes that both of a pair have finished."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from cner_desktop.project.corpus.versions import finished_note_ids, note_versions
from cner_desktop.project.project import Project
from cner_model import Document, Entity, Scheme
from cner_model.annotations import scoring
from cner_model.annotations.consensus import Annotation, value_given
from cner_model.annotations.entities import ASSERTION, on_tokens
from cner_model.annotations.schemes import FLAG, Attribute
from cner_model.annotations.scoring import Counts, Score
from cner_model.text.segmentation import Tokens, tokenise

_COLUMNS = ("Exact F1", "Overlap F1", "Token kappa")
_OF_ASSERTIONS = ("assertion_agreement", "assertion_kappa", "assertions_compared")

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
    # By name, and by label or relation type, over what both marked alike.
    attributes: dict[tuple[str, str], Confusion] = field(default_factory=dict)
    relations: Score = field(default_factory=lambda: Score({}))

    def add(self, other: "Tally") -> None:
        self.notes |= other.notes
        self.exact = Score.total([self.exact, other.exact])
        self.overlap = Score.total([self.overlap, other.overlap])
        self.tokens += other.tokens
        self.relations = Score.total([self.relations, other.relations])
        for key, confusion in other.attributes.items():
            self.attributes.setdefault(key, Counter()).update(confusion)

    def of_label(self, label: str) -> "Tally":
        tokens: Confusion = Counter()
        for (first, second), count in self.tokens.items():
            tokens[first if first == label else None, second if second == label else None] += count
        scores = (Score({label: each.labels[label]}) for each in (self.exact, self.overlap))
        attributes = {key: each for key, each in self.attributes.items() if key[1] == label}
        return Tally(self.notes, next(scores), next(scores), tokens, attributes)

    def figures(self) -> dict[str, Any]:
        """As fractions. None where there was nothing to agree on."""
        attributes = {name: self.of_attribute(name) for name, _ in sorted(self.attributes)}
        return {
            "notes": len(self.notes),
            "exact_f1": _f1(self.exact.micro),
            "overlap_f1": _f1(self.overlap.micro),
            "kappa": cohens_kappa(self.tokens),
            **dict(zip(_OF_ASSERTIONS, self.of_attribute(ASSERTION).values(), strict=True)),
            "attributes": attributes,
            "relation_f1": _f1(self.relations.micro),
            "relations": {type: _f1(counts) for type, counts in self.relations.labels.items()},
        }

    def of_attribute(self, name: str) -> dict[str, Any]:
        given: Confusion = sum(
            (c for key, c in self.attributes.items() if key[0] == name), Counter()
        )
        share = _agreed(given) / given.total() if given else None
        return {"agreement": share, "kappa": cohens_kappa(given), "compared": given.total()}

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

    @property
    def columns(self) -> list[str]:
        """With one for each attribute that was compared, and for relations if any were."""
        names = ("Assertions" if name == ASSERTION else name for name in self._attributes)
        return [*_COLUMNS, *names, *["Relation F1"] * bool(self.overall.relations.labels)]

    @property
    def _attributes(self) -> list[str]:
        return sorted({name for name, _ in self.overall.attributes})

    def _cells(self, tally: Tally) -> list[str]:
        figures = tally.figures()
        values = [figures[name] for name in ("exact_f1", "overlap_f1", "kappa")]
        values += [tally.of_attribute(name)["agreement"] for name in self._attributes]
        values += [figures["relation_f1"]] * bool(self.overall.relations.labels)
        return ["–" if value is None else f"{value:.3f}" for value in values]

    def rows(self, by: str) -> list[list[str]]:
        """Name, notes and `columns`, by "pair", "label" or "note". The worst notes come first."""
        tallies: Iterable[tuple[str, Tally]]
        if by == "pair":
            tallies = ((" and ".join(pair), tally) for pair, tally in sorted(self.pairs.items()))
        elif by == "label":
            tallies = self.overall.by_label().items()
        else:
            tallies = sorted(self.notes.items(), key=lambda item: self._cells(item[1])[0])
        listed = [*tallies, ("all", self.overall)]
        return [[name, f"{len(tally.notes):,}", *self._cells(tally)] for name, tally in listed]


def measure_agreement(project: Project) -> Agreement:
    agreement, scheme = Agreement(), project.scheme()
    for note in note_versions(project, finished_note_ids(project)):
        if len(note.people) < 2:
            continue
        name, tokens = note.document.id, tokenise(note.document.text)
        for first, second in combinations(note.people.values(), 2):
            pair = first.document.annotator or "", second.document.annotator or ""
            tally = _compared(name, tokens, scheme, first.document, second.document)
            agreement.overall.add(tally)
            agreement.pairs.setdefault(pair, Tally()).add(tally)
            agreement.notes.setdefault(name, Tally()).add(tally)
    return agreement


def _compared(
    name: str, tokens: Tokens, scheme: Scheme, first: Document, second: Document
) -> Tally:
    """On the parts of the scheme that both had to choose from."""
    shared = (first.known or scheme.known) & (second.known or scheme.known)
    first, second = (
        note.mapped(lambda each: each if each.label in shared.labels else None)
        for note in (first, second)
    )
    ours, theirs = first.entities or (), second.entities or ()
    our_links, their_links = (
        [each for each in note.relations if each.type in shared.relations]
        for note in (first, second)
    )
    compared = [each for each in scheme.attributes if each.name in shared.attributes]
    attributes: dict[tuple[str, str], Confusion] = {}
    for key, values in (
        *_values(compared, (first, second), ours, theirs),
        *_values(compared, (first, second), our_links, their_links),
    ):
        attributes.setdefault(key, Counter())[values] += 1
    labels = zip(_token_labels(ours, tokens), _token_labels(theirs, tokens), strict=True)
    exact, overlap = scoring.exact(ours, theirs), scoring.overlap(ours, theirs)
    relations = scoring.relations(our_links, their_links)
    return Tally({name}, exact, overlap, Counter(labels), attributes, relations)


def _values(
    attributes: Sequence[Attribute],
    versions: tuple[Document, Document],
    ours: Sequence[Annotation],
    theirs: Sequence[Annotation],
) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """The attribute and what takes it, and both people's values, on what both marked alike."""
    alike = {each.key: each for each in theirs}
    for pair in ((each, alike[each.key]) for each in ours if each.key in alike):
        taker = pair[0].label if isinstance(pair[0], Entity) else pair[0].type
        for each in attributes:
            one, other = map(value_given, versions, pair, [each.name] * 2)
            is_taken = taker in each.labels + each.relations
            is_set = any(each.name in annotation.attributes for annotation in pair)
            # That both left a choice open is no agreement on it.
            is_answer = is_set or (is_taken and (each.default or each.values == (FLAG,)))
            if one is not None and other is not None and is_answer:
                yield (each.name, taker), (one, other)


def _token_labels(spans: Sequence[Entity], tokens: Tokens) -> list[str | None]:
    labels: list[str | None] = [None] * len(tokens)
    for span in on_tokens(spans, tokens.starts, tokens.ends):
        labels[span.start : span.end] = [span.label] * (span.end - span.start)
    return labels
