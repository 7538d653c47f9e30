"""Fits the four numbers that say how likely a span is to be right, and which to leave out."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from cner_model import Document
from cner_model.annotations.scoring import exact, overlap, score_notes
from cner_model.description import Calibration, read_description
from cner_model.runtime.graph import GraphEngine
from cner_model.runtime.predictor import Predictor

_TEMPERATURES = (1.0, 1.5, 2.0, 2.5)
_LEAST_SCORES = (0.0, 0.2, 0.3, 0.4, 0.5)


def fitted_calibration(folder: Path, notes: Sequence[Document]) -> Calibration:
    description = read_description(folder)
    engine, fits = GraphEngine(folder, description, threads=None), []
    for temperature in _TEMPERATURES:
        plain = replace(description, calibration=Calibration(temperature=temperature))
        found = Predictor(plain, engine)([note.text for note in notes])
        right = [
            span.key in {gold.key for gold in note.entities or ()}
            for note, spans in zip(notes, found, strict=True)
            for span in spans
        ]
        chances = np.array([span.score for spans in found for span in spans]).clip(1e-4, 1 - 1e-4)
        log_odds = np.log(chances / (1 - chances))[:, None]  # (spans, 1)
        line = LogisticRegression(C=1e6).fit(log_odds, right)
        slope, intercept = (
            round(float(each), 3) for each in (line.coef_[0, 0], line.intercept_[0])
        )
        fit = Calibration(temperature=temperature, slope=slope, intercept=intercept)
        fits.append((log_loss(right, line.predict_proba(log_odds)), fit))
    best = min(fits, key=lambda each: each[0])[1]
    found = Predictor(replace(description, calibration=best), engine)([note.text for note in notes])

    def merit(least: float) -> float:
        kept = ([span for span in spans if (span.score or 0) >= least] for spans in found)
        pairs = [(note.entities or (), spans) for note, spans in zip(notes, kept, strict=True)]
        return sum(score_notes(pairs, measure).micro.f1 for measure in (exact, overlap))

    return replace(best, least_score=max(_LEAST_SCORES, key=merit))
