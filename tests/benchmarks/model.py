"""The bundled model, or a named one, on dictated prose. `--adapt` spares score.jsonl."""

import sys
from functools import partial
from random import Random

import numpy as np

from cner_model import Tagger
from cner_model.annotations import scoring
from cner_model.annotations.bootstrap import f1_interval
from cner_model.training.augmentation import STYLES, hard_wrapped
from tests.benchmarks.common import (
    ADAPT,
    SCORE,
    calibration_error,
    f1,
    model_named,
    notes_in,
    pairs,
    show,
    validation_notes,
)


def accuracy(scored):
    for measure, target in ((scoring.exact, "≥ 85.5"), (scoring.overlap, "≥ 91.5")):
        scores = [measure(*pair) for pair in scored]
        for label in [None, *scoring.Score.total(scores).labels]:
            counts = [s.labels.get(label, scoring.Counts()) if label else s.micro for s in scores]
            total, (low, high) = sum(counts, scoring.Counts()), f1_interval(counts)
            name = f"{measure.__name__} F1, {label or 'all'}"
            name += f" (P {100 * total.precision:.1f}, R {100 * total.recall:.1f})"
            value = f"{100 * total.f1:.2f} ({100 * low:.1f} to {100 * high:.1f})"
            show(name, value, "" if label else target)


def styles(tagger, notes, clean):
    widths = {f"wrapped at {n}": partial(hard_wrapped, width=n) for n in (60, 70, 80, 90, 100)}
    for name, style in (STYLES | widths).items():
        augmented = [style(note, Random(number)) for number, note in enumerate(notes)]
        show(f"exact F1 lost, {name}", f"{clean - f1(pairs(tagger, augmented)):.2f}", "≤ 2")


def judged(scored):
    """The suggestions' scores, highest first, and whether each is exactly right."""
    rows = [
        (span.score, span.key in {each.key for each in gold})
        for gold, found in scored
        for span in found
    ]
    return np.array(sorted(rows, key=lambda each: -each[0])).T


def calibration(scored):
    scores, right = judged(scored)
    error = calibration_error(zip(scores, right, strict=True))
    show("calibration error of spans", f"{error:.3f}", "≤ 0.04")
    values = scoring.judged_values("assertion", scored)
    error = calibration_error(
        (v.predicted.scores["assertion"], v.truth == v.guess)
        for v in values
        if v.gold.label == "problem"
    )
    show("calibration error of assertions", f"{error:.3f}", "≤ 0.04")
    show("right, of the more confident half", f"{right[: len(right) // 2].mean():.1%}", "≥ 95%")
    for least in (0, 0.5, 0.7, 0.8, 0.9, 0.95):
        if (kept := scores >= least).any():
            show(f"at {least} or more: left, right", f"{kept.mean():.1%}, {right[kept].mean():.1%}")


def main():
    tagger = Tagger.load(model_named(), device="cpu")
    notes = notes_in(ADAPT if "--adapt" in sys.argv else SCORE)
    scored = pairs(tagger, notes)
    accuracy(scored)
    show("absent F1", f"{100 * scoring.attribute_score('assertion', scored).micro.f1:.2f}", "≥ 97")
    calibration(scored)
    styles(tagger, notes, f1(scored))
    held_out = pairs(tagger, validation_notes())
    show("exact F1 on held-out training notes (model-labelled)", f"{f1(held_out):.2f}")
    for value, counts in scoring.attribute_score("assertion", held_out).labels.items():
        show(f"  F1 of {value} ({counts.tp + counts.fn} spans)", f"{100 * counts.f1:.1f}")


if __name__ == "__main__":
    main()
