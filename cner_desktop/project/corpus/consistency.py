"""Phrases that are treated in different ways in the finished work on show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from cner_desktop.project.corpus.viewed import finished_on_show
from cner_desktop.project.project import Project
from cner_desktop.project.records.changes import Place
from cner_desktop.project.review.search import Hit, hit_in
from cner_model import Entity

_TOKEN = re.compile(r"[^\W_]+|\S")
_PLACES_KEPT = 100
_UNMARKED = "not marked"
Phrase = tuple[str, ...]


@dataclass
class Inconsistency:
    phrase: str
    labels: Counter[str] = field(default_factory=Counter)
    missed: int = 0
    # The first places where it has each label, or none. Each hit's remark says which.
    hits: list[Hit] = field(default_factory=list)

    def summary(self) -> str:
        ways = [*self.labels.most_common(), (_UNMARKED, self.missed)]
        return ", ".join(f"{way} {count:,}" for way, count in ways if count)

    @property
    def exceptions(self) -> int:
        counts = [*self.labels.values(), self.missed]
        return sum(counts) - max(counts)


def inconsistencies(project: Project) -> list[Inconsistency]:
    """Those with two labels come first, then those with the most exceptions."""
    found: dict[Phrase, Inconsistency] = {}
    for note_id, name, text, spans, _ in _finished(project):
        for span in spans:
            words = span.words(text)
            entry = found.setdefault(_phrase(words), Inconsistency(" ".join(words.split())))
            entry.labels[span.label] += 1
            if entry.labels[span.label] <= _PLACES_KEPT:
                place = Place(note_id, span.start, span.end)
                entry.hits.append(hit_in(text, place, name, span.label))
    lengths: dict[str, set[int]] = defaultdict(set)
    for phrase in found:
        lengths[phrase[0]].add(len(phrase))
    for note_id, name, text, spans, known in _finished(project):
        for phrase, start, end in _unmarked_runs(text, spans, lengths):
            # A note finished before a label existed has missed nothing of that label.
            if phrase in found and not known.isdisjoint(found[phrase].labels):
                entry = found[phrase]
                entry.missed += 1
                if entry.missed <= _PLACES_KEPT:
                    entry.hits.append(hit_in(text, Place(note_id, start, end), name, _UNMARKED))
    mixed = (entry for entry in found.values() if entry.exceptions)
    return sorted(mixed, key=lambda each: (-len(each.labels), -each.exceptions, each.phrase))


def _finished(
    project: Project,
) -> Iterator[tuple[int, str, str, tuple[Entity, ...], frozenset[str]]]:
    for note_id, work in finished_on_show(project):
        known = work.known.labels if work.known else frozenset()
        yield note_id, work.id, work.text, work.entities or (), known


def _phrase(words: str) -> Phrase:
    return tuple(map(_folded, _TOKEN.findall(words)))


def _folded(word: str) -> str:
    """The case of a short word tells: "AS" is not "as"."""
    return word if len(word) <= 3 and word.isupper() else word.casefold()


def _unmarked_runs(
    text: str, spans: tuple[Entity, ...], lengths: dict[str, set[int]]
) -> Iterator[tuple[Phrase, int, int]]:
    """Runs of tokens outside every span, of the lengths that their first token is known with."""
    marked = bytearray(len(text))
    for span in spans:
        marked[span.start : span.end] = b"\1" * (span.end - span.start)
    tokens = list(_TOKEN.finditer(text))
    words = [_folded(token[0]) for token in tokens]
    for first, word in enumerate(words):
        for length in lengths.get(word, ()):
            if first + length <= len(tokens):
                start, end = tokens[first].start(), tokens[first + length - 1].end()
                if marked.find(1, start, end) < 0:
                    yield tuple(words[first : first + length]), start, end
