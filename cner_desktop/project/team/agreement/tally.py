"""Counts what two people's versions of a note have in common."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cner_model import Document, Entity, Relation, Scheme
from cner_model.annotations import scoring
from cner_model.annotations.consensus import Annotation, value_given
from cner_model.annotations.entities import ASSERTION, on_tokens
from cner_model.annotations.schemes import FLAG, Attribute
from cner_model.annotations.scoring import Counts, Score
from cner_model.text.segmentation import Tokens

_OF_ASSERTIONS = ("assertion_agreement", "assertion_kappa", "assertions_compared")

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
    return (agreed_in(confusion) * total - by_chance) / beyond_chance if beyond_chance else None


def agreed_in(confusion: Confusion) -> int:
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

    def values_of(self, name: str) -> Confusion:
        return sum((c for key, c in self.attributes.items() if key[0] == name), Counter())

    def of_attribute(self, name: str) -> dict[str, Any]:
        given = self.values_of(name)
        share = agreed_in(given) / given.total() if given else None
        return {"agreement": share, "kappa": cohens_kappa(given), "compared": given.total()}

    def by_label(self) -> dict[str, "Tally"]:
        return {label: self.of_label(label) for label in self.exact.labels}

    def as_dict(self) -> dict[str, Any]:
        labels = {label: tally.figures() for label, tally in self.by_label().items()}
        return self.figures() | {"labels": labels}


def _f1(counts: Counts) -> float | None:
    return None if counts == Counts() else counts.f1


def on_shared_parts(scheme: Scheme, first: Document, second: Document) -> list[Document]:
    """Both versions, less the labels and relation types that either did not have to choose from."""
    shared = (first.known or scheme.known) & (second.known or scheme.known)
    return [
        replace(
            note, relations=tuple(r for r in note.relations if r.type in shared.relations)
        ).mapped(lambda each: each if each.label in shared.labels else None)
        for note in (first, second)
    ]


def tally_of(tokens: Tokens, scheme: Scheme, first: Document, second: Document) -> Tally:
    ours, theirs = first.entities or (), second.entities or ()
    attributes: dict[tuple[str, str], Confusion] = {}
    for each in compared_values(scheme, first, second):
        attributes.setdefault((each.attribute.name, each.taker), Counter())[each.values] += 1
    labels = zip(_token_labels(ours, tokens), _token_labels(theirs, tokens), strict=True)
    exact, overlap = scoring.exact(ours, theirs), scoring.overlap(ours, theirs)
    relations = scoring.relations(first.relations, second.relations)
    return Tally({first.id}, exact, overlap, Counter(labels), attributes, relations)


class ComparedValues(NamedTuple):
    attribute: Attribute
    # The label or the relation type.
    taker: str
    annotation: Entity | Relation
    values: tuple[str, str]


def compared_values(scheme: Scheme, first: Document, second: Document) -> Iterator[ComparedValues]:
    """Both people's, on what both marked alike."""
    shared = (first.known or scheme.known) & (second.known or scheme.known)
    attributes = [each for each in scheme.attributes if each.name in shared.attributes]
    yield from _values(attributes, (first, second), first.entities or (), second.entities or ())
    yield from _values(attributes, (first, second), first.relations, second.relations)


def _values(
    attributes: Sequence[Attribute],
    versions: tuple[Document, Document],
    ours: Sequence[Annotation],
    theirs: Sequence[Annotation],
) -> Iterator[ComparedValues]:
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
                yield ComparedValues(each, taker, pair[0], (one, other))


def _token_labels(spans: Sequence[Entity], tokens: Tokens) -> list[str | None]:
    labels: list[str | None] = [None] * len(tokens)
    for span in on_tokens(spans, tokens.starts, tokens.ends):
        labels[span.start : span.end] = [span.label] * (span.end - span.start)
    return labels
