"""Turns drawings into pairs of documents, and drops those that would teach something wrong."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from cner_model import CnerError, Document
from contrasts.drawing import Drawing, Scope
from contrasts.grammar import Option, Rules, read_rules
from contrasts.typist import Typist
from contrasts.word_lists import word_list_rules
from markup import DETAILS, parsed

PHRASES = Path(__file__).with_name("phrases")
_MOST_DRAWINGS = 2000


def written_rules() -> Rules:
    return read_rules("\n".join(path.read_text("utf-8") for path in sorted(PHRASES.glob("*.txt"))))


def weighted(rules: Rules, *, held_out: bool) -> dict[str, list[Option]]:
    return {
        name: [
            each for each in options if held_out or not each.held_out for _ in range(each.weight)
        ]
        for name, options in rules.items()
    }


class Contrasts:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._rules = written_rules() | word_list_rules(folders)

    def pairs(
        self, count: int, seed: int, *, held_out: bool = False
    ) -> list[tuple[Document, Document]]:
        """With `held_out`, every pair has a layout or a cue that is never drawn without it."""
        options = weighted(self._rules, held_out=held_out)
        random = Random(f"{seed} {held_out}")
        pairs: list[tuple[Document, Document]] = []
        while len(pairs) < count:
            kind, _ = Drawing(options, random).rule("kinds", Scope())
            name = f"contrast-{'held-out-' * held_out}{seed}-{len(pairs)}"
            pairs.append(_pair(options, random, kind, name, held_out=held_out))
        return pairs


def _pair(
    options: dict[str, list[Option]], random: Random, kind: str, name: str, *, held_out: bool
) -> tuple[Document, Document]:
    for _ in range(_MOST_DRAWINGS):
        drawing = Drawing(options, random)
        core = drawing.rule(kind, Scope())
        if drawing.used_held_out != held_out:
            continue
        typist = Typist(random)
        texts = drawing.rule("note", Scope(argument=core))
        first, second = (
            replace(parsed(f"{name}{side}", typist(text)), meta={"kind": kind})
            for side, text in zip("ab", texts, strict=True)
        )
        if first.text != second.text and not _repeats_a_concept(first):
            return first, second
    raise CnerError(f"The rule {kind} gives no pair of notes that differ.")


def _repeats_a_concept(note: Document) -> bool:
    """A term drawn twice might be both affirmed and denied."""
    concepts = [each for each in note.entities or () if each.label not in DETAILS.values()]
    return len({each.words(note.text).lower() for each in concepts}) < len(concepts)
