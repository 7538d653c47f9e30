"""What tagging asks of a runtime, and how passages are fed to one."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Protocol

import numpy as np

from cner_model.embedders.features import Featuriser, Floats, padded_length
from cner_model.text.segmentation import Tokens

# A longer sentence is read in overlapping windows, as attention's cost grows with the square of
# the length. Their scores are joined again, so the CRF still decodes the sentence whole.
_WINDOW = 192
_OVERLAP = 32


class Engine(Protocol):
    # How many tokens, padding included, suit one call.
    batch_tokens: int
    # How many calls may run at once.
    threads: int
    # The torch device that decodes, or None for NumPy.
    decoding_device: Any
    crf_weights: dict[str, Floats]
    featurisers: list[Featuriser]

    def __call__(self, passages: Sequence[Tokens]) -> list[Floats]:
        """The scores of the tags and then of each attribute, all (passages, tokens, classes)."""


def like_lengths(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indexes in groups, longest first, each within `budget` when padded to its longest."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    position = 0
    while position < len(order):
        size = max(1, budget // lengths[order[position]])
        yield order[position : position + size]
        position += size


def read(engine: Engine, passages: Sequence[Tokens]) -> list[list[Floats]]:
    """Each passage's scores, for each head (tokens, classes), however long the passage is."""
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
    scores: dict[int, tuple[Floats, ...]] = {}
    # Where each call reads one window there is no padding, so counting pieces would gain nothing.
    length = len if engine.batch_tokens == 1 else partial(padded_length, engine.featurisers)
    lengths = [length(window) for window in windows]
    groups = list(like_lengths(lengths, engine.batch_tokens))
    batches = ([windows[index] for index in group] for group in groups)
    for group, heads in zip(groups, _run(engine, batches), strict=True):
        scores.update(zip(group, zip(*heads, strict=True), strict=True))
    kept = ([[head[part] for head in scores[index]] for index, part in plan] for plan in plans)
    return [[np.concatenate(parts) for parts in zip(*each, strict=True)] for each in kept]


def _run(engine: Engine, batches: Iterable[Sequence[Tokens]]) -> Iterator[list[Floats]]:
    if engine.threads == 1:
        yield from map(engine, batches)
    else:
        with ThreadPoolExecutor(engine.threads) as pool:
            yield from pool.map(engine, batches)
