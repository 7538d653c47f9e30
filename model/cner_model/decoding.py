"""The CRF's best tags and the probability of each span, for many passages at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cner_model.description import Calibration
from cner_model.tags import IMPOSSIBLE, Chunk, TagScheme

Floats = NDArray[np.floating[Any]]
CRF_WEIGHTS = ("transitions", "start_transitions", "end_transitions")
_TINY = 1e-12


class Decoder:
    def __init__(
        self, scheme: TagScheme, weights: Mapping[str, Floats], calibration: Calibration
    ) -> None:
        self._scheme = scheme
        self._calibration = calibration
        moves, starts, ends = (weights[name].astype(np.float64) for name in CRF_WEIGHTS)
        self._moves = np.where(scheme.legal_transitions(), moves, IMPOSSIBLE)  # (from, to)
        self._starts = np.where(scheme.continues, IMPOSSIBLE, starts)
        self._ends = np.where(scheme.unclosed, IMPOSSIBLE, ends)

    def decode(self, emissions: Sequence[Floats]) -> list[list[tuple[Chunk, float]]]:
        """Scored chunks for each (tokens, tags) array. They must come longest first."""
        lengths = np.array([len(passage) for passage in emissions])
        scores = np.zeros((lengths[0], len(lengths), len(self._scheme)))  # (tokens, passages, tags)
        for row, passage in enumerate(emissions):
            scores[: len(passage), row] = passage
        scores[0] += self._starts
        scores[lengths - 1, np.arange(len(lengths))] += self._ends
        # Longest first, the passages still running at each token are the first so many.
        running = (lengths[None, :] > np.arange(lengths[0])[:, None]).sum(1).tolist()
        tags = self._best_tags(scores, running)
        opening, carried, closing = self._log_chances(scores, running, tags)

        decoded = []
        for row, length in enumerate(lengths):
            chunks = self._scheme.decode(tags[:length, row].tolist())
            first = [chunk.start for chunk in chunks]
            last = [chunk.stop - 1 for chunk in chunks]
            inner = carried[last, row] - carried[first, row]
            chances = np.exp(opening[first, row] + inner + closing[last, row])
            decoded.append(list(zip(chunks, self._calibrated(chances).tolist(), strict=True)))
        return decoded

    def _best_tags(self, scores: Floats, running: list[int]) -> NDArray[np.intp]:
        """Viterbi. Shape (tokens, passages)."""
        best = scores[0].copy()  # (passages, tags)
        previous = np.zeros(scores.shape, dtype=np.intp)
        moves_into = np.ascontiguousarray(self._moves.T)
        for token, count in enumerate(running[1:], 1):
            paths = best[:count, None, :] + moves_into  # (passages, to, from)
            chosen = paths.argmax(2, keepdims=True)
            previous[token, :count] = chosen[:, :, 0]
            best[:count] = np.take_along_axis(paths, chosen, 2)[:, :, 0] + scores[token, :count]
        tags = np.zeros(scores.shape[:2], dtype=np.intp)
        current, rows = best.argmax(1), np.arange(len(best))
        for token, count in reversed(list(enumerate(running))):
            tags[token, :count] = current[:count]
            current[:count] = previous[token, rows[:count], current[:count]]
        return tags

    def _log_chances(
        self, scores: Floats, running: list[int], tags: NDArray[np.intp]
    ) -> tuple[Floats, Floats, Floats]:
        """Forward-backward, as three (tokens, passages) arrays of log probabilities.

        They are: of the token's best tag; of each step along the best path, summed from the
        start; and of the chunk ending there. Given the text the tags are a Markov chain, so a
        span's probability is the product of these.
        """
        temperature = self._calibration.temperature
        moves = np.exp(self._moves / temperature)
        local = np.exp((scores - scores.max(2, keepdims=True)) / temperature)
        forward, backward = local.copy(), np.ones_like(local)
        for token, count in enumerate(running[1:], 1):
            reached = (forward[token - 1, :count] @ moves) * local[token, :count]
            forward[token, :count] = reached / reached.sum(1, keepdims=True)
        for token, count in reversed(list(enumerate(running))[1:]):
            ahead = (backward[token, :count] * local[token, :count]) @ moves.T
            backward[token - 1, :count] = ahead / ahead.sum(1, keepdims=True)

        def log_share(weights: Floats, of: NDArray[np.intp]) -> Floats:
            chosen = np.take_along_axis(weights, of[:, :, None], 2)[:, :, 0]
            return np.log(np.maximum(chosen / weights.sum(2), _TINY))  # type: ignore[no-any-return]

        following = moves[tags[:-1]] * local[1:] * backward[1:]  # (tokens - 1, passages, tags)
        carried, closing = np.zeros(tags.shape), np.zeros(tags.shape)
        carried[1:] = log_share(following, tags[1:]).cumsum(0)
        ends_here = following[:, :, ~self._scheme.continues].sum(2) / following.sum(2)
        has_next = np.arange(tags.shape[1]) < np.array(running[1:])[:, None]
        closing[:-1] = np.log(np.maximum(ends_here, _TINY)) * has_next
        return log_share(forward * backward, tags), carried, closing

    def _calibrated(self, chances: Floats) -> Floats:
        chances = chances.clip(_TINY, 1 - _TINY)
        log_odds = np.log(chances / (1 - chances))
        line = self._calibration.slope * log_odds + self._calibration.intercept
        return 1 / (1 + np.exp(-line))  # type: ignore[no-any-return]
