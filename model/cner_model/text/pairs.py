"""The pairs of entities that might be related, and how the two of a pair lie on the page."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cner_model.annotations.entities import Entity
from cner_model.annotations.schemes import Scheme
from cner_model.text.segmentation import Gap

# In tokens between the two.
REACH = 60
_DISTANCES = (1, 2, 3, 5, 8, 12, 20, 35)
_MOST_COUNTED = 3
# Each feature's number of values: the distance; entities between them with the source's label,
# with the target's, and with any; line breaks; and whether they hold the same place in their lines.
_VALUES = (len(_DISTANCES) + 1, *[_MOST_COUNTED + 1] * 4, 2)
_FIRST_VALUES = np.cumsum((0, *_VALUES[:-1]))
# Each value has a row for a source that comes first, and one for a source that comes last.
FEATURE_ROWS = 2 * sum(_VALUES)


class Pairs(NamedTuple):
    ends: NDArray[np.int64]  # (pairs, 2): the numbers of the source and of the target
    features: NDArray[np.int64]  # (pairs, features): rows of a table
    permitted: NDArray[np.bool_]  # (pairs, 1 + relation types), with "unrelated" first


def candidates(entities: Sequence[Entity], gaps: Sequence[Gap], scheme: Scheme) -> Pairs:
    """The entities are in order, apart, and counted in the tokens that `gaps` go with."""
    permitted: dict[tuple[str, str], list[bool]] = {}
    for number, kind in enumerate(scheme.relations, 1):
        for labels in ((source, target) for source in kind.sources for target in kind.targets):
            permitted.setdefault(labels, [True] + [False] * len(scheme.relations))[number] = True
    lines = list(accumulate(gap is Gap.LINE for gap in gaps))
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
                    breaks = lines[later.start] - lines[earlier.end - 1]
                    counts = between[labels[0]], between[labels[1]], last - first - 1, breaks
                    capped = (min(count, _MOST_COUNTED) for count in counts)
                    is_level = breaks > 0 and places[first] == places[last]
                    values.append((bisect_right(_DISTANCES, distance), *capped, is_level))
                    ends.append((source, target))
                    types.append(permitted[labels])
            between[later.label] += 1
    numbers = np.array(ends, np.int64).reshape(-1, 2)
    rows = np.array(values, np.int64).reshape(-1, len(_VALUES)) + _FIRST_VALUES
    return Pairs(
        numbers,
        2 * rows + (numbers[:, :1] > numbers[:, 1:]),
        np.array(types, bool).reshape(-1, 1 + len(scheme.relations)),
    )
