"""The pairs of entities that might be related, and how the two of a pair lie on the page."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cner_model.annotations.entities import Entity
from cner_model.annotations.schemes import RelationType, Scheme
from cner_model.heads import Linking
from cner_model.text.segmentation import Gap, Tokens, sentences

# In tokens between the two.
REACH = 60
_DISTANCES = (1, 2, 3, 5, 8, 12, 20, 35)
_MOST_COUNTED = 3
# Each feature's number of values: the distance; entities between them with the source's label,
# with the target's, and with any; line breaks; and whether they hold the same place in their lines.
_VALUES = (len(_DISTANCES) + 1, *[_MOST_COUNTED + 1] * 4, 2)
# A head that is told the labels also has: sentences ended and commas between the two, and whether
# they overlap. Then come two values for each label, as the source's and as the target's.
_FURTHER_VALUES = (*[_MOST_COUNTED + 1] * 2, 2)
_FIRST_VALUES = np.cumsum((0, *_VALUES, *_FURTHER_VALUES, 1))


class Pairs(NamedTuple):
    ends: NDArray[np.int64]  # (pairs, 2): the numbers of the source and of the target
    features: NDArray[np.int64]  # (pairs, features): rows of a table
    permitted: NDArray[np.bool_]  # (pairs, 1 + relation types), with "unrelated" first


def feature_rows(linking: Linking) -> int:
    """Each value has a row for a source that comes first, and one for a source that comes last."""
    further = sum(_FURTHER_VALUES) + 2 * len(linking.labels) if linking.labels else 0
    return 2 * (sum(_VALUES) + further)


def candidates(entities: Sequence[Entity], tokens: Tokens, linking: Linking) -> Pairs:
    """The entities are in order, and counted in the tokens."""
    permitted = _permitted(linking)
    lines = list(accumulate(gap is Gap.LINE for gap in tokens.gaps))
    met, places = Counter[tuple[int, str]](), []
    for entity in entities:
        places.append(met[lines[entity.start], entity.label])
        met[lines[entity.start], entity.label] += 1
    ends, values, types = [], [], []
    for first, earlier in enumerate(entities):
        between = Counter[str]()
        for last in range(first + 1, len(entities)):
            later = entities[last]
            if (distance := later.start - earlier.end) > REACH:
                break
            for source, target in ((first, last), (last, first)):
                labels = entities[source].label, entities[target].label
                if labels in permitted:
                    breaks = max(0, lines[later.start] - lines[earlier.end - 1])
                    counts = between[labels[0]], between[labels[1]], last - first - 1, breaks
                    capped = (min(count, _MOST_COUNTED) for count in counts)
                    is_level = breaks > 0 and places[first] == places[last]
                    values.append((bisect_right(_DISTANCES, distance), *capped, is_level))
                    ends.append((source, target))
                    types.append(permitted[labels])
            between[later.label] += 1
    numbers = np.array(ends, np.int64).reshape(-1, 2)
    rows = np.array(values, np.int64).reshape(-1, len(_VALUES))
    if linking.labels:
        rows = np.column_stack([rows, *_further(entities, tokens, numbers, linking.labels)])
    return Pairs(
        numbers,
        2 * (rows + _FIRST_VALUES[: rows.shape[1]]) + (numbers[:, :1] > numbers[:, 1:]),
        np.array(types, bool).reshape(-1, 1 + len(linking.types)),
    )


@lru_cache(maxsize=8)
def _permitted(linking: Linking) -> dict[tuple[str, str], list[bool]]:
    permitted: dict[tuple[str, str], list[bool]] = {}
    others = Scheme(relations=linking.elsewhere)
    for number, kind in enumerate(linking.types, 1):
        other = others.relation(kind.name) or RelationType(kind.name)
        for labels in {*product(kind.sources, kind.targets)} - {
            *product(other.sources, other.targets)
        }:
            permitted.setdefault(labels, [True] + [False] * len(linking.types))[number] = True
    return permitted


def _further(
    entities: Sequence[Entity], tokens: Tokens, ends: NDArray[np.int64], labels: Sequence[str]
) -> Iterator[NDArray[np.int64]]:
    """Each of shape (pairs,)."""
    described = [(each.start, each.end, labels.index(each.label)) for each in entities]
    starts, stops, numbers = np.array(described, np.int64).reshape(-1, 3).T
    left, right = stops[ends.min(1)], starts[ends.max(1)]
    openings = {each.start - 1 for each in sentences(tokens)}
    for marked in ([at in openings for at in range(len(tokens))], [w == "," for w in tokens.words]):
        so_far = np.cumsum([0, *marked])
        yield (so_far[right] - so_far[left]).clip(0, _MOST_COUNTED)
    yield (right < left).astype(np.int64)
    yield from 2 * numbers[ends].T
