"""The spans of an adapter's layer, chosen by their own probabilities.

A model that has had few notes is often torn between several paths. The likeliest spans are then
right more often than those of the one best path.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cner_model.annotations.entities import Entity, in_order
from cner_model.description import Curve
from cner_model.embedders.features import Floats
from cner_model.runtime.decoding import calibrated
from cner_model.runtime.paths import forward_backward, stacked
from cner_model.text.tag_encoding import IMPOSSIBLE, TagEncoding

# Before calibration, so that calibrating changes scores and never spans.
_LEAST_CHANCE = 0.35


class LikeliestSpans:
    def __init__(self, encoding: TagEncoding, curve: Curve) -> None:
        self._encoding, self._curve = encoding, curve

    def decode(self, emissions: Sequence[Floats]) -> list[list[Entity]]:
        """As `Decoder.decode`."""
        encoding = self._encoding
        bars = IMPOSSIBLE * encoding.continues, IMPOSSIBLE * encoding.unclosed
        scores, running = stacked(emissions, *bars)
        local = np.exp((scores - scores.max(2, keepdims=True)) / self._curve.temperature)
        moves = encoding.legal_transitions.astype(np.float64)
        weights = np.multiply(*forward_backward(local, moves, running, np))
        chances = weights / weights.sum(2, keepdims=True)  # (tokens, passages, tags)
        return [self._apart(chances[: len(each), row]) for row, each in enumerate(emissions)]

    def _apart(self, chances: Floats) -> list[Entity]:
        taken, kept = bytearray(len(chances)), []
        for chance, start, end, number in sorted(_likely(chances), reverse=True):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                score = float(calibrated(np.array(chance), self._curve))
                kept.append(Entity(start, end, self._encoding.labels[number], score=score))
        return list(in_order(kept))


def _likely(chances: Floats) -> Iterator[tuple[float, int, int, int]]:
    """The chance, start, end and label's number of each, from the chances of (tokens, tags)."""
    # Each (tokens, labels)
    opens, inside, closes, alone = (chances[:, first::4] for first in range(1, 5))
    for start, label in np.argwhere(alone >= _LEAST_CHANCE).tolist():
        yield alone[start, label], start, start + 1, label
    for start, label in np.argwhere(opens >= _LEAST_CHANCE).tolist():
        # With no scores for moves, whether an open span closes does not depend on where it began.
        still_open, token = opens[start, label], start + 1
        while still_open >= _LEAST_CHANCE and token < len(chances):
            closed = (
                still_open * closes[token, label] / (closes[token, label] + inside[token, label])
            )
            still_open, token = still_open - closed, token + 1
            if closed >= _LEAST_CHANCE:
                yield closed, start, token, label
