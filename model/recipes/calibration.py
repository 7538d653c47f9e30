"""Fits the few numbers that say how likely a suggestion is to be right, and which to leave out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from cner_model import Document
from cner_model.annotations.built_in import scheme_for
from cner_model.annotations.scoring import exact, overlap, score_notes
from cner_model.description import Calibration, Curve, read_description
from cner_model.runtime.graph import GraphEngine
from cner_model.runtime.predictor import Predictor
from cner_model.settings import NetworkSettings
from cner_model.training.adapting.calibration import (
    Judged,
    Tagged,
    fitted_line,
    relations,
    spans,
    values,
)

_TEMPERATURES = (1.0, 1.5, 2.0, 2.5)
# Only enough to keep the fit from dividing by zero.
_NO_PULL = 1e-6
_LEAST_SCORES = (0.0, 0.2, 0.3, 0.4, 0.5)

# Gives each suggestion's score, and whether it is right.
Judge = Callable[[Tagged], Iterator[Judged]]


def fitted_calibration(folder: Path, corpora: Sequence[Sequence[Document]]) -> Calibration:
    description = read_description(folder)
    engine = GraphEngine(folder, description, threads=None)
    names = [each.name for each in description.scheme.attributes]

    def tagged(calibration: Calibration) -> list[Tagged]:
        predict = Predictor(replace(description, calibration=calibration), engine)
        return [_tagged(predict, notes) for notes in corpora]

    tried = {}
    for temperature in _TEMPERATURES:
        curves = dict.fromkeys(names, Curve(temperature=temperature))
        tried[temperature] = tagged(Calibration(temperature=temperature, attributes=curves))
    curves = {name: _best_curve(tried, partial(_fully_judged, name)) for name in names}
    best = replace(_span_curve(tried, description.network), attributes=curves)
    found = list(chain(*tagged(best)))
    best = replace(best, least_score=max(_LEAST_SCORES, key=partial(_merit, found)))
    # Last, as a relation's score is made from those of its ends.
    return replace(best, relations=_best_curve({1.0: tagged(best)}, relations))


def _fully_judged(name: str, corpus: Tagged) -> Iterator[tuple[float, bool]]:
    """A corpus that marks one value calls any of the others right, which would flatter them."""
    marked = {each.attributes.get(name) for gold, _ in corpus for each in gold.entities or ()}
    return values(name, corpus) if len(marked - {None}) > 1 else iter(())


def _tagged(predict: Predictor, notes: Sequence[Document]) -> Tagged:
    used = scheme_for(
        (each for note in notes for each in note.entities or ()),
        (each for note in notes for each in note.relations),
    )
    return [
        (note, Document(note.id, note.text, *found).within(used))
        for note, found in zip(notes, predict([note.text for note in notes]), strict=True)
    ]


def _span_curve(tried: dict[float, list[Tagged]], network: NetworkSettings) -> Calibration:
    fits = []
    for temperature, corpora in tried.items():
        judged = [
            (score, doublings, is_right)
            for pair in chain(*corpora)
            for doublings in [network.segment(pair[0].text)[0].line_doublings]
            for score, is_right in spans([pair])
        ]
        loss, (slope, line_slope, intercept) = fitted_line(judged, pull=_NO_PULL)
        curve = Calibration(
            temperature=temperature, slope=slope, intercept=intercept, line_slope=line_slope
        )
        fits.append((loss, curve))
    return min(fits, key=lambda each: each[0])[1]


def _best_curve(tried: dict[float, list[Tagged]], judge: Judge) -> Curve:
    """The identity, where the notes have nothing to fit by."""
    fits = []
    for temperature, corpora in tried.items():
        judged = [each for corpus in corpora for each in judge(corpus)]
        if len({is_right for _, is_right in judged}) > 1:
            loss, (slope, intercept) = fitted_line(judged, pull=_NO_PULL)
            fits.append((loss, Curve(temperature=temperature, slope=slope, intercept=intercept)))
    return min(fits, key=lambda each: each[0])[1] if fits else Curve()


def _merit(found: Tagged, least: float) -> float:
    pairs = [
        (gold.entities or (), [each for each in note.entities or () if (each.score or 0) >= least])
        for gold, note in found
    ]
    return sum(score_notes(pairs, measure).micro.f1 for measure in (exact, overlap))
