"""How far a score would move on other notes like these. Whole notes are resampled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cner_model.annotations.scoring import Counts

_RESAMPLES = 2000
# Notes, in one array.
_MOST_DRAWN = 1_000_000


@dataclass(frozen=True, slots=True)
class Difference:
    """The second system's F1 less the first's, with a 95% interval and a two-sided p-value."""

    gain: float
    low: float
    high: float
    p_value: float


def f1_interval(notes: Sequence[Counts]) -> tuple[float, float]:
    """The 95% percentile interval of F1."""
    low, high = np.percentile(_resampled_f1(notes), (2.5, 97.5))
    return float(low), float(high)


def paired_difference(first: Sequence[Counts], second: Sequence[Counts]) -> Difference:
    """Compares two systems' counts on the same notes, in the same order."""
    if len(first) != len(second):
        raise ValueError("Both systems must be scored on the same notes.")
    gains = _resampled_f1(second) - _resampled_f1(first)
    low, high = np.percentile(gains, (2.5, 97.5))
    rarer_side = min(np.sum(gains <= 0), np.sum(gains >= 0))
    return Difference(
        sum(second, Counts()).f1 - sum(first, Counts()).f1,
        float(low),
        float(high),
        min(1.0, 2 * float(rarer_side + 1) / (_RESAMPLES + 1)),
    )


def _resampled_f1(notes: Sequence[Counts]) -> NDArray[np.float64]:
    counts = np.array([(2 * note.tp, note.fp + note.fn) for note in notes])  # (notes, 2)
    # One seed, so two systems are given the same draws and a report can be repeated.
    random = np.random.default_rng(0)
    at_once = max(1, _MOST_DRAWN // len(notes))
    sizes = (min(at_once, _RESAMPLES - done) for done in range(0, _RESAMPLES, at_once))
    drawn = (random.integers(len(notes), size=(size, len(notes))) for size in sizes)
    sums = np.concatenate([counts[each].sum(1) for each in drawn])  # (resamples, 2)
    f1: NDArray[np.float64] = sums[:, 0] / np.maximum(sums.sum(1), 1)
    return f1
