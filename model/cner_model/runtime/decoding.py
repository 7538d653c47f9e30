"""The CRF's best tags and the probability of each span, for many passages at once."""

from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from cner_model.annotations.entities import Entity
from cner_model.description import Calibration, Curve
from cner_model.embedders.features import Floats
from cner_model.runtime.paths import Array, forward_backward, stacked
from cner_model.text.tag_encoding import IMPOSSIBLE, TagEncoding

if TYPE_CHECKING:
    import torch

CRF_WEIGHTS = ("crf.transitions", "crf.start_transitions", "crf.end_transitions")
_TINY = 1e-12


class Decoder:
    """Its loops use only what NumPy and torch share, so that a GPU can run them too."""

    def __init__(
        self,
        encoding: TagEncoding,
        weights: Mapping[str, Floats],
        calibration: Calibration,
        device: "torch.device | None" = None,
    ) -> None:
        self._encoding = encoding
        self._calibration = calibration
        self._xp: Any = np if device is None else import_module("torch")
        self._placed = partial(self._xp.asarray, device=device)
        moves, starts, ends = (weights[name].astype(np.float64) for name in CRF_WEIGHTS)
        # (from, to)
        self._moves = self._placed(np.where(encoding.legal_transitions, moves, IMPOSSIBLE))
        self._starts = np.where(encoding.continues, IMPOSSIBLE, starts)
        self._ends = np.where(encoding.unclosed, IMPOSSIBLE, ends)

    def decode(self, emissions: Sequence[Floats]) -> list[list[Entity]]:
        """Scored entities, counted in tokens, for each (tokens, tags) array, longest first."""
        scores, running = stacked(emissions, self._starts, self._ends)
        placed = self._placed(scores)
        best = self._best_tags(placed, running)
        tags, opening, carried, closing = (
            each if isinstance(each, np.ndarray) else each.cpu().numpy()
            for each in (best, *self._log_chances(placed, running, best))
        )
        decoded = []
        for row, length in enumerate(map(len, emissions)):
            entities = self._encoding.decode(tags[:length, row].tolist())
            first = [each.start for each in entities]
            last = [each.end - 1 for each in entities]
            inner = carried[last, row] - carried[first, row]
            raw = np.exp(opening[first, row] + inner + closing[last, row])
            chances = calibrated(raw, self._calibration)
            scored = zip(entities, chances.tolist(), strict=True)
            decoded.append([each._replace(score=chance) for each, chance in scored])
        return decoded

    def _best_tags(self, scores: Array, running: list[int]) -> Array:
        """Viterbi. Shape (tokens, passages)."""
        xp = self._xp
        # (tokens, passages, tags): the score of the best path that ends there.
        best = xp.asarray(scores, copy=True)
        for token, count in enumerate(running[1:], 1):
            best[token, :count] += xp.amax(best[token - 1, :count, :, None] + self._moves, 1)
        tags = xp.zeros_like(scores[:, :, 0], dtype=xp.int64)
        for token, going_on in reversed(list(enumerate([*running[1:], 0]))):
            if going_on:
                best[token, :going_on] += self._moves.T[tags[token + 1, :going_on]]
            tags[token, : running[token]] = best[token, : running[token]].argmax(1)
        return tags

    def _log_chances(self, scores: Array, running: list[int], tags: Array) -> tuple[Array, ...]:
        """Forward-backward, as three (tokens, passages) arrays of log probabilities.

        They are: of the token's best tag; of each step along the best path, summed from the
        start; and of the entity ending there. Given the text the tags are a Markov chain, so a
        span's probability is the product of these.
        """
        xp, temperature = self._xp, self._calibration.temperature
        moves = xp.exp(self._moves / temperature)
        local = xp.exp((scores - xp.amax(scores, 2)[:, :, None]) / temperature)
        forward, backward = forward_backward(local, moves, running, xp)

        def log_share(weights: Array, chosen: Array) -> Array:
            return xp.log(((weights * chosen).sum(2) / weights.sum(2)).clip(_TINY))

        is_best = tags[:, :, None] == self._placed(np.arange(len(self._encoding)))
        following = moves[tags[:-1]] * local[1:] * backward[1:]  # (tokens - 1, passages, tags)
        carried, closing = xp.zeros_like(local[:, :, 0]), xp.zeros_like(local[:, :, 0])
        carried[1:] = log_share(following, is_best[1:]).cumsum(0)
        has_next = self._placed(np.arange(tags.shape[1]) < np.array(running[1:])[:, None])
        closing[:-1] = log_share(following, self._placed(~self._encoding.continues)) * has_next
        return log_share(forward * backward, is_best), carried, closing


def calibrated(chances: Floats, curve: Curve) -> Floats:
    chances = chances.clip(_TINY, 1 - _TINY)
    line = curve.slope * np.log(chances / (1 - chances)) + curve.intercept
    return 1 / (1 + np.exp(-line))  # type: ignore[no-any-return]


def softmax(scores: Floats, curve: Curve) -> Floats:
    """Over the last axis, at the curve's temperature."""
    odds = np.exp((scores - scores.max(-1, keepdims=True)).astype(np.float64) / curve.temperature)
    return odds / odds.sum(-1, keepdims=True)  # type: ignore[no-any-return]
