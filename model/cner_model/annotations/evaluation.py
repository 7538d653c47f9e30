"""All the scores of predicted notes against gold ones, and the mistakes behind them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from cner_model.annotations import scoring
from cner_model.annotations.documents import Document
from cner_model.annotations.entities import ASSERTION, Entity, Relation
from cner_model.annotations.mistakes import Mistake, MistakeKind, entity_mistakes, relation_mistakes
from cner_model.annotations.scoring import Score


def judged_by(gold: Document, predicted: Document) -> Document:
    """Less the labels and relation types that the gold note's annotator did not have."""
    if (known := gold.known) is None:
        return predicted
    note = predicted.mapped(lambda entity: entity if entity.label in known.labels else None)
    return replace(note, relations=tuple(r for r in note.relations if r.type in known.relations))


class Evaluation:
    """Each figure is worked out when it is first asked for."""

    def __init__(self, pairs: Iterable[tuple[Document, Document]]) -> None:
        """Of a gold note, and a predicted one with the same text that `judged_by` has passed."""
        self.pairs = list(pairs)

    def __repr__(self) -> str:
        figures = f"precision={self.precision:.3f}, recall={self.recall:.3f}, f1={self.f1:.3f}"
        return f"Evaluation(notes={len(self.pairs)}, {figures})"

    @property
    def precision(self) -> float:
        return self.exact.micro.precision

    @property
    def recall(self) -> float:
        return self.exact.micro.recall

    @property
    def f1(self) -> float:
        return self.exact.micro.f1

    @cached_property
    def exact(self) -> Score:
        return self._entities_by(scoring.exact)

    @cached_property
    def overlap(self) -> Score:
        return self._entities_by(scoring.overlap)

    @cached_property
    def relations(self) -> Score:
        return Score.total(scoring.relations(g.relations, p.relations) for g, p in self.pairs)

    @cached_property
    def attributes(self) -> dict[str, Score]:
        """For each that gold states. One that the predictions never state has no counts."""
        names = {name for gold, _ in self.pairs for each in _all(gold) for name in each.attributes}
        return {name: scoring.attribute_score(name, self._sides(name)) for name in sorted(names)}

    @cached_property
    def errors(self) -> list[Mistake]:
        """Note by note, in reading order."""
        found = [[*entity_mistakes(*pair), *relation_mistakes(*pair)] for pair in self.pairs]
        for name in self.attributes:
            for number, mistake in self._wrong_values(name):
                found[number].append(mistake)
        return [each for some in found for each in sorted(some, key=lambda each: each.edges)]

    def as_dict(self) -> dict[str, Any]:
        return {
            "notes": len(self.pairs),
            "exact": self.exact.as_dict(),
            "overlap": self.overlap.as_dict(),
            "exact_span": self._entities_by(scoring.exact_span).micro.as_dict(),
            "assertions": self.attributes.get(ASSERTION, Score({})).as_dict(),
            "attributes": {name: score.as_dict() for name, score in self.attributes.items()},
            "relations": self.relations.as_dict(),
        }

    def _entities_by(self, measure: scoring.Measure) -> Score:
        return Score.total(measure(g.entities or (), p.entities or ()) for g, p in self.pairs)

    def _sides(self, attribute: str) -> list[scoring.Sides]:
        """A note that was finished without the attribute says nothing of it."""
        return [
            (_all(gold), _all(predicted))
            if gold.known is None or attribute in gold.known.attributes
            else ((), ())
            for gold, predicted in self.pairs
        ]

    def _wrong_values(self, name: str) -> Iterator[tuple[int, Mistake]]:
        for each in scoring.judged_values(name, self._sides(name)):
            if each.truth != each.guess:
                note = self.pairs[each.note][0]
                yield (
                    each.note,
                    Mistake(MistakeKind.ATTRIBUTE, note, each.gold, each.predicted, name),
                )


def _all(note: Document) -> tuple[Entity | Relation, ...]:
    return (*(note.entities or ()), *note.relations)
