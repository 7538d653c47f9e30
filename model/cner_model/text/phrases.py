"""What a person made of each phrase, and how that revises a model's suggestions for other notes.

It needs no training, so a correction counts from the moment that it is made.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity, Key, Range, in_order

# Stands for the model of a suggestion that comes from here.
REMEMBERED = "remembered"

# Whole, so that "5 mg" is not found in "2.5 mg", nor "diabetic" in "non-diabetic".
_WORD = re.compile(r"[^\W_]+(?:(?:-|[.,/](?=\d))[^\W_]+)*|\S")
# A phrase may be wrapped, but does not go on into another cell or paragraph.
_BREAK = re.compile(r"\t|\n\s*\n")
_MOST_WORDS = 12
# "ALL" is not "all", nor "Mg" "mg". But "Flu" is "flu".
_LONGEST_ABBREVIATION = 3
_FEWEST_REJECTIONS = 2
# Replaying corpora, a phrase marked once is right about two times in five, and none is always.
_SUREST = 0.8

Phrase = tuple[str, ...]


class Outcome(Enum):
    """What may become of a phrase, other than being marked with a label."""

    # Suggested, and nothing was marked there.
    REJECTED = auto()
    # Suggested, and marked with other edges.
    RESHAPED = auto()
    # Marked inside another span.
    NESTED = auto()
    # Marked just as a model had suggested it.
    AGREED = auto()


# Of one note: how often each phrase got each label, or met each outcome.
Tally = Counter[tuple[Phrase, str | Outcome]]


class Recollection(NamedTuple):
    label: str
    # How often the phrase was marked so, and how often it was decided at all.
    times: int
    decided: int

    @property
    def score(self) -> float:
        return round(_SUREST * self.times / (self.decided + 1), 4)


def phrase_at(text: str, entity: Entity) -> Phrase:
    """Empty for one that is not worth remembering, such as a bare number."""
    spelt = text[entity.start : entity.end]
    words = _WORD.findall(spelt)
    is_phrase = len(words) <= _MOST_WORDS and len(spelt) > 1 and any(map(str.isalpha, spelt))
    return _folded(words) if is_phrase and not entity.gaps else ()


def tally(text: str, marked: Sequence[Entity], judged: Sequence[Entity]) -> Tally:
    """`judged` are the suggestions that the person has decided on, in any way."""
    counts, depth = Tally(), _depths(text, marked)
    edges = {each[:2] for each in marked}
    by_a_model = {each.key for each in judged if each.model != REMEMBERED}
    for each in marked:
        counts[phrase := phrase_at(text, each), each.label] += 1
        counts[phrase, Outcome.AGREED] += each.key in by_a_model
        counts[phrase, Outcome.NESTED] += min(depth[each.start : each.end], default=0) > 1
    for each in {each[:2]: each for each in judged if each[:2] not in edges}.values():
        outcome = Outcome.RESHAPED if any(depth[each.start : each.end]) else Outcome.REJECTED
        counts[phrase_at(text, each), outcome] += 1
    return Tally({key: count for key, count in counts.items() if count and key[0]})


class PhraseMemory:
    def __init__(self) -> None:
        self._tallies: dict[Hashable, Tally] = {}
        self._counts: dict[Phrase, Counter[str | Outcome]] = defaultdict(Counter)
        # By first word in lower case, the lengths of the phrases that were ever marked.
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def learn(self, note: Hashable, counts: Tally) -> None:
        """In place of whatever was learnt from that note before."""
        for (phrase, outcome), count in self._tallies.get(note, Tally()).items():
            self._counts[phrase][outcome] -= count
        self._tallies[note] = counts
        for (phrase, outcome), count in counts.items():
            self._counts[phrase][outcome] += count
            if isinstance(outcome, str):
                self._lengths[phrase[0].lower()].add(len(phrase))

    def recall(self, phrase: Phrase) -> Recollection | None:
        """Its commonest label, unless it has been turned down as often.

        A phrase that was only ever accepted is left to the model, which knows when to find it.
        """
        counts = self._counts.get(phrase, Counter())
        marked = [(count, label) for label, count in counts.items() if isinstance(label, str)]
        times, label = max(marked, default=(0, ""))
        against = counts[Outcome.REJECTED] + counts[Outcome.RESHAPED]
        if times <= against or self._times_marked(phrase) <= counts[Outcome.AGREED]:
            return None
        return Recollection(label, times, self._times_marked(phrase) + against)

    def revised(
        self,
        note: Document,
        settled: Sequence[Entity] = (),
        refused: Container[Range] = (),
        *,
        adds: bool = True,
    ) -> Document:
        """The note itself, if nothing changes.

        What touches a `settled` span stays as it is, unless that came from here. No phrase is
        suggested at a `refused` range, and none at all unless it `adds`.
        """
        if not self._counts:
            return note
        text, given = note.text, note.entities or ()
        is_settled = _depths(text, (each for each in settled if each.model != REMEMBERED))
        became: dict[Key, Entity | None] = {
            each.key: None
            for each in given
            if self._is_unwanted(phrase_at(text, each))
            and not any(is_settled[each.start : each.end])
        }
        kept = in_order(each for each in given if each.key not in became)
        starts, reaches = [each.start for each in kept], [*accumulate((e.end for e in kept), max)]
        added, reach = [], 0
        for phrase, new in self._occurrences(text) if adds else ():
            if new[:2] in refused:
                continue
            near = kept[bisect_right(reaches, new.start) : bisect_left(starts, new.end)]
            there = [old for old in near if old.overlaps(new)]
            if any(old.key == new.key for old in there):
                reach = max(reach, new.end)
            elif (
                new.start >= reach
                and not any(is_settled[new.start : new.end])
                and all(self._gives_way(text, old, new) for old in there)
            ):
                # What the model said of these very words holds for this sentence, and no other's.
                longest = max(there, key=lambda old: old.end - old.start, default=new)
                added.append(new._replace(attributes=longest.attributes, scores=longest.scores))
                became |= {old.key: added[-1] for old in there}
                reach = new.end
            elif self._counts[phrase][Outcome.NESTED] and all(
                old.label != new.label for old in there
            ):
                added.append(new)
        if not (added or became):
            return note
        note = replace(note, entities=tuple(given)).mapped(lambda each: became.get(each.key, each))
        entities = {each.key: each for each in (*added, *(note.entities or ()))}
        relations = tuple(each for each in note.relations if each.source != each.target)
        return replace(note, entities=in_order(entities.values()), relations=relations)

    def _occurrences(self, text: str) -> Iterator[tuple[Phrase, Entity]]:
        """In reading order, and the longest first."""
        found = list(_WORD.finditer(text))
        words = [each[0] for each in found]
        for first, word in enumerate(words):
            for length in sorted(self._lengths.get(word.lower(), ()), reverse=True):
                phrase = _folded(words[first : first + length])
                if (
                    len(phrase) == length
                    and phrase in self._counts
                    and (known := self.recall(phrase))
                ):
                    start, end = found[first].start(), found[first + length - 1].end()
                    if not _BREAK.search(text, start, end):
                        yield (
                            phrase,
                            Entity(start, end, known.label, model=REMEMBERED, score=known.score),
                        )

    def _gives_way(self, text: str, old: Entity, new: Entity) -> bool:
        phrase = phrase_at(text, old)
        counts = self._counts.get(phrase, Counter())
        if old[:2] == new[:2]:
            return counts[new.label] > counts[old.label]
        if new.start <= old.start and old.end <= new.end:
            return True
        # "pain" is marked, yet the model's "chest pain" is likely right, unless that was cut down.
        return counts[Outcome.RESHAPED] > self._times_marked(phrase)

    def _is_unwanted(self, phrase: Phrase) -> bool:
        rejected = self._counts[phrase][Outcome.REJECTED] if phrase in self._counts else 0
        return rejected >= _FEWEST_REJECTIONS and rejected > 2 * self._times_marked(phrase)

    def _times_marked(self, phrase: Phrase) -> int:
        counts = self._counts.get(phrase, Counter())
        return sum(count for label, count in counts.items() if isinstance(label, str))


def _folded(words: Sequence[str]) -> Phrase:
    first = words[0] if len(words) == 1 else ""
    if 0 < len(first) <= _LONGEST_ABBREVIATION - first.istitle():
        return (first,)
    return tuple(word.lower() for word in words)


def _depths(text: str, entities: Iterable[Entity]) -> list[int]:
    """For each character, how many of them hold it."""
    steps = [0] * (len(text) + 1)
    for each in entities:
        steps[each.start] += 1
        steps[each.end] -= 1
    return list(accumulate(steps))
