"""Sums over every legal sequence of tags, for many passages at once, longest first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cner_model.embedders.features import Floats

# NumPy's or torch's.
Array = Any


def stacked(emissions: Sequence[Floats], starts: Floats, ends: Floats) -> tuple[Floats, list[int]]:
    """Their scores as (tokens, passages, tags), and how many passages reach each token."""
    lengths = np.array([len(passage) for passage in emissions])
    scores = np.zeros((lengths[0], len(lengths), len(starts)))
    for row, passage in enumerate(emissions):
        scores[: len(passage), row] = passage
    scores[0] += starts
    scores[lengths - 1, np.arange(len(lengths))] += ends
    return scores, (lengths[None, :] > np.arange(lengths[0])[:, None]).sum(1).tolist()


def forward_backward(
    local: Array, moves: Array, running: list[int], xp: Any
) -> tuple[Array, Array]:
    """The weight of the paths up to each tag, and on from it, each in shares of a token's sum.

    `local` and `moves` are the exponentials of scores. With products in place of sums of logs, a
    step is one small matrix product.
    """
    forward, backward = xp.asarray(local, copy=True), xp.ones_like(local)
    for token, count in enumerate(running[1:], 1):
        reached = (forward[token - 1, :count] @ moves) * local[token, :count]
        forward[token, :count] = reached / reached.sum(1)[:, None]
    for token, count in reversed(list(enumerate(running))[1:]):
        ahead = (backward[token, :count] * local[token, :count]) @ moves.T
        backward[token - 1, :count] = ahead / ahead.sum(1)[:, None]
    return forward, backward
