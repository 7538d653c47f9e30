"""Scores a model on test notes: each of its seeds, and their vote."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

from msgspec import Struct

from cner_model import Document, Tagger
from cner_model.annotations.scoring import Score, score_documents
from cner_model.description import read_description
from cner_model.runtime.voting import vote

MEASURES = ("f1", "precision", "recall")


class Outcome(Struct, frozen=True):
    """Exact scores."""

    seeds: list[Score]
    ensemble: Score | None

    def single(self, measure: str) -> str:
        return spread([getattr(score.micro, measure) for score in self.seeds])


def spread(fractions: Sequence[float]) -> str:
    """The mean in points, with the sample standard deviation if there are several."""
    points = [100 * each for each in fractions]
    return f"{fmean(points):.2f}" + (f" ± {stdev(points):.2f}" if len(points) > 1 else "")


def score_model(folder: Path, notes: Sequence[Document], device: str = "auto") -> Outcome:
    description, texts = read_description(folder), [note.text for note in notes]
    members = [*description.member_folders(folder)] or [folder]
    answers = [
        [note.entities or () for note in Tagger.load(each, device=device).annotate(texts)]
        for each in members
    ]
    seeds = [score_documents(notes, found) for found in answers]
    if not description.members:
        return Outcome(seeds, None)
    voted = [vote(description, text, each) for text, *each in zip(texts, *answers, strict=True)]
    return Outcome(seeds, score_documents(notes, voted))
