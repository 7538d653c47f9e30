"""How far annotators agree, over the notes that both of a pair have finished."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

from cner_desktop.project.corpus.versions import finished_note_ids, note_versions
from cner_desktop.project.project import Project
from cner_desktop.project.team.agreement.confusion import ConfusionTable, Topic, observations
from cner_desktop.project.team.agreement.measures import Measure, measures_of
from cner_desktop.project.team.agreement.tally import Tally, on_shared_parts, tally_of
from cner_desktop.project.team.progress import blind_notes
from cner_model.annotations.entities import ASSERTION
from cner_model.text.segmentation import tokenise

_COLUMNS = ("Exact F1", "Overlap F1", "Token kappa")
_TOPICS = ("spans", "attribute", "relations")

Pair = tuple[str, str]


@dataclass
class Details:
    """Of one pair, or of all pairs pooled."""

    # By the note's id as users know it.
    notes: dict[str, Tally] = field(default_factory=dict)
    confusion: dict[Topic, ConfusionTable] = field(default_factory=dict)

    @cached_property
    def measures(self) -> list[Measure]:
        return measures_of(list(self.notes.values()))

    @property
    def topics(self) -> list[Topic]:
        return sorted(self.confusion, key=lambda each: (_TOPICS.index(each.of), each.name or ""))

    def as_dict(self) -> dict[str, Any]:
        return {
            "measures": [each.as_dict() for each in self.measures],
            "confusion": [
                topic._asdict() | {"cells": self.confusion[topic].as_list()}
                for topic in self.topics
            ],
        }


@dataclass
class Agreement:
    # Every pair's counts pooled.
    overall: Tally = field(default_factory=Tally)
    pairs: dict[Pair, Tally] = field(default_factory=dict)
    pooled: Details = field(default_factory=Details)
    details: dict[Pair, Details] = field(default_factory=dict)

    @property
    def notes(self) -> dict[str, Tally]:
        return self.pooled.notes

    def work_out_intervals(self) -> None:
        """Now, and not when each is first read."""
        for details in (self.pooled, *self.details.values()):
            _ = details.measures

    def as_dict(self) -> dict[str, Any]:
        return {
            "overall": self.overall.as_dict() | self.pooled.as_dict(),
            "pairs": [
                {"annotators": list(pair), **tally.as_dict(), **self.details[pair].as_dict()}
                for pair, tally in sorted(self.pairs.items())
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
    agreement, scheme, blind = Agreement(), project.scheme(), blind_notes(project)
    for note in note_versions(project, finished_note_ids(project)):
        if len(note.people) < 2:
            continue
        tokens = tokenise(note.document.text)
        for pair in combinations(note.people, 2):
            versions = on_shared_parts(scheme, *(note.people[who].document for who in pair))
            tally, seen = tally_of(tokens, scheme, *versions), list(observations(scheme, *versions))
            agreement.overall.add(tally)
            agreement.pairs.setdefault(pair, Tally()).add(tally)
            for details in (agreement.pooled, agreement.details.setdefault(pair, Details())):
                details.notes.setdefault(note.document.id, Tally()).add(tally)
                for each in seen:
                    table = details.confusion.setdefault(each.topic, ConfusionTable())
                    table.counts[each.cell] += 1
                    if note.note_id not in blind:
                        table.add_example(each, note.note_id, note.document, pair)
    if len(agreement.pairs) == 1:
        # So that their intervals are worked out once.
        agreement.details = dict.fromkeys(agreement.pairs, agreement.pooled)
    return agreement
