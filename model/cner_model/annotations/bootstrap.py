"""How far a score would move on other notes like these. Whole notes are resampled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from cner_model.annotations.scoring import Counts

_RESAMPLES = 2000
# Counts, in one array.
_MOST_DRAWN = 2_000_000

Value = TypeVar("Value")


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


def kappa_interval(
    notes: Sequence[Mapping[tuple[Value, Value], int]],
) -> tuple[float, float] | None:
    """The 95% percentile interval of Cohen's kappa, from each note's counts of pairs of answers.

    None where chance alone would agree on everything.
    """
    answers = dict.fromkeys(answer for note in notes for pair in note for answer in pair)
    place = {answer: number for number, answer in enumerate(answers)}
    # For each answer: how often the first gave it, the second, and both.
    counts = np.zeros((len(notes), 3, len(place)), np.int64)
    for of_note, note in zip(counts, notes, strict=True):
        for (first, second), count in note.items():
            of_note[0, place[first]] += count
            of_note[1, place[second]] += count
            of_note[2, place[first]] += count * (first == second)
    sums = _resampled_sums(counts.reshape(len(notes), -1)).reshape(_RESAMPLES, 3, -1)
    firsts, seconds, both = (sums[:, side] / sums[:, 0].sum(1, keepdims=True) for side in range(3))
    chance = (firsts * seconds).sum(1)  # (resamples,)
    if not (defined := chance < 1).any():
        return None
    low, high = np.percentile((both.sum(1) - chance)[defined] / (1 - chance[defined]), (2.5, 97.5))
    return float(low), float(high)


def _resampled_f1(notes: Sequence[Counts]) -> NDArray[np.float64]:
    sums = _resampled_sums(np.array([(2 * note.tp, note.fp + note.fn) for note in notes]))
    f1: NDArray[np.float64] = sums[:, 0] / np.maximum(sums.sum(1), 1)
    return f1


def _resampled_sums(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """From (notes, columns) to (resamples, columns)."""
    # One seed, so two systems are given the same draws and a report can be repeated.
    random, notes = np.random.default_rng(0), len(counts)
    at_once = max(1, _MOST_DRAWN // counts.size)
    sizes = (min(at_once, _RESAMPLES - done) for done in range(0, _RESAMPLES, at_once))
    drawn = (random.integers(notes, size=(size, notes)) for size in sizes)
    return np.concatenate([counts[each].sum(1) for each in drawn])
