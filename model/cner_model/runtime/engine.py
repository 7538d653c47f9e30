"""What tagging asks of a runtime, and how passages are fed to one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol

import numpy as np

from cner_model.embedders.features import Featuriser, Floats, padded_length
from cner_model.heads import ADDED_RELATIONS, RELATIONS
from cner_model.text.segmentation import Tokens

# A longer sentence is read in overlapping windows, as attention's cost grows with the square of
# the length. Their scores are joined again, so the CRF still decodes the sentence whole.
_WINDOW = 192
_OVERLAP = 32
# How the names of each head of relations' weights begin.
LINKING_LAYERS = {RELATIONS: "relation_head.", ADDED_RELATIONS: "adapter.links."}
DECODING_LAYERS = ("crf.", *LINKING_LAYERS.values())

# By the name of a head.
Scores = Mapping[str, Floats]


class Engine(Protocol):
    # How many tokens, padding included, suit one call.
    batch_tokens: int
    # How many calls may run at once. With several, each reads one passage.
    threads: int
    # The torch device that decodes, or None for NumPy.
    decoding_device: Any
    # Those that are used outside the engine, whose names begin as in `DECODING_LAYERS`.
    weights: dict[str, Floats]
    featurisers: list[Featuriser]

    def __call__(self, passages: Sequence[Tokens]) -> Scores:
        """For each of `Heads.outputs`: (passages, tokens, its width)."""


def like_lengths(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indexes in groups, longest first, each within `budget` when padded to its longest."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    position = 0
    while position < len(order):
        size = max(1, budget // lengths[order[position]])
        yield order[position : position + size]
        position += size


def read(engine: Engine, passages: Iterable[Tokens]) -> Iterator[Scores]:
    """Each passage's scores, for each head (tokens, its width), however long the passage is."""
    alone = ([each] for each in passages)
    if engine.threads == 1:
        for group in alone if engine.batch_tokens == 1 else [list(passages)]:
            yield from _read_together(engine, group)
        return
    # The threads read on while the caller cuts up the next notes, or decodes the first.
    pool = ThreadPoolExecutor(engine.threads)
    try:
        for (scores,) in pool.map(partial(_read_together, engine), alone):
            yield scores
    finally:
        pool.shutdown(cancel_futures=True)


def _read_together(engine: Engine, passages: Sequence[Tokens]) -> list[Scores]:
    windows: list[Tokens] = []
    # For each passage: its windows, and the part of each that counts.
    plans: list[list[tuple[int, slice]]] = []
    for passage in passages:
        plans.append([])
        step = _WINDOW if len(passage) <= _WINDOW else _WINDOW - 2 * _OVERLAP
        for start in range(0, len(passage), step):
            lead = min(start, _OVERLAP)
            plans[-1].append(
                (len(windows), slice(lead, min(lead + step, lead + len(passage) - start)))
            )
            windows.append(passage[start - lead : start + step + _OVERLAP])
    scores: dict[int, Scores] = {}
    # Where each call reads one window there is no padding, so counting pieces would gain nothing.
    length = len if engine.batch_tokens == 1 else partial(padded_length, engine.featurisers)
    lengths = [length(window) for window in windows]
    for group in like_lengths(lengths, engine.batch_tokens):
        heads = engine([windows[index] for index in group])
        for row, index in enumerate(group):
            scores[index] = {name: batch[row] for name, batch in heads.items()}
    return [
        {name: np.concatenate([scores[n][name][part] for n, part in plan]) for name in scores[0]}
        for plan in plans
    ]
