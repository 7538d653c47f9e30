"""An old model against a new one on notes that neither has learnt from, in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from cner_desktop.phrasing import plural
from cner_desktop.project.corpus.split import Split
from cner_model import Document
from cner_model.annotations.scoring import Counts, Score, exact

if TYPE_CHECKING:
    from cner_model import Tagger

# With fewer, resampling notes says little.
ENOUGH_NOTES = 5


class Figures(Struct, frozen=True):
    """Exact F1 of each model, and the 95% interval of the gain."""

    concepts: int
    old: float
    new: float
    low: float
    high: float


class Comparison(Struct, frozen=True):
    notes: int
    # Whether the notes were all done blind, with no suggestions to lean on.
    blind: bool
    overall: Figures
    labels: dict[str, Figures]

    @property
    def is_better(self) -> bool:
        """Only such a model may become current without the user's say."""
        return self.notes >= ENOUGH_NOTES and self.overall.low > 0

    def rows(self) -> list[list[str]]:
        """Label, concepts, old F1, new F1, and the gain with its interval."""
        rows = []
        for label, each in [*self.labels.items(), ("all", self.overall)]:
            gain = f"{100 * (each.new - each.old):+.1f}"
            if self.notes >= ENOUGH_NOTES:
                gain += f" ({100 * each.low:+.1f} to {100 * each.high:+.1f})"
            scores = (f"{100 * f1:.1f}" for f1 in (each.old, each.new))
            rows.append([label, f"{each.concepts:,}", *scores, gain])
        return rows

    def verdict(self) -> str:
        figures = self.overall
        scores = (
            f"On {plural(self.notes, 'held-out note')}, the new model scores "
            f"{100 * figures.new:.1f} and the old one {100 * figures.old:.1f}."
        )
        if self.notes < ENOUGH_NOTES:
            return f"{scores} That is too few notes to tell which is better."
        if figures.low > 0:
            return f"The new model is better. {scores}"
        if figures.high < 0:
            return f"The new model is worse. {scores}"
        return f"{scores} The difference could be chance; more finished notes would settle it."

    def caveat(self) -> str:
        if self.blind:
            return "These notes were reviewed blind, so they favour neither model."
        return (
            "Notes corrected from a model's suggestions favour that model. "
            "For a fairer test, review some notes in blind mode."
        )


NOTHING_HELD_OUT = (
    "There were too few finished notes to keep any aside, so the new model has not been tested."
)


def judges(split: Split) -> list[Document]:
    """The held-out notes that count. If enough were done blind, only those do."""
    fair = [note for note in split.held_out if note.id in split.blind]
    return fair if len(fair) >= ENOUGH_NOTES else split.held_out


def suggested_for(
    tagger: "Tagger", notes: Sequence[Document], renamed: Mapping[str, str]
) -> Iterator[Document]:
    """With the labels that the notes were finished under, by today's names."""
    learnt = tagger.description.scheme
    labels = {label for note in notes for label in (note.known or learnt.known).labels}
    labels |= {old for old, new in renamed.items() if new in labels}
    found = tagger.annotate(notes, scheme=learnt.with_only(labels))
    return (each.relabelled(renamed) for each in found)


def compare(old: Path, new: Path, split: Split, renamed: Mapping[str, str]) -> Comparison:
    """Both run as they would for the user."""
    from cner_model import Tagger
    from cner_model.annotations.bootstrap import paired_difference

    notes = judges(split)

    def scored(folder: Path) -> list[Score]:
        found = suggested_for(Tagger.load(folder, device="cpu"), notes, renamed)
        return [
            exact(note.entities or (), note.judged(each.entities or ()))
            for note, each in zip(notes, found, strict=True)
        ]

    def figures(first: list[Counts], second: list[Counts]) -> Figures:
        was, now = sum(first, Counts()), sum(second, Counts())
        difference = paired_difference(first, second)
        return Figures(now.tp + now.fn, was.f1, now.f1, difference.low, difference.high)

    both = scored(old), scored(new)
    return Comparison(
        notes=len(notes),
        blind=all(note.id in split.blind for note in notes),
        overall=figures(*([score.micro for score in side] for side in both)),
        labels={
            label: figures(
                *([score.labels.get(label, Counts()) for score in side] for side in both)
            )
            for label in Score.total([*both[0], *both[1]]).labels
        },
    )
