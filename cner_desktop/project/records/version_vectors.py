"""Tells a later version of a shared row from a rival one, without trusting anyone's clock.

A version vector, "WRITER:COUNT ...", says how often each writer has edited the row.
"""

import json
from collections.abc import Iterable

from cner_desktop.project.records.kinds.privacy import is_erased_copy
from cner_desktop.project.storage.tables import Row


def advanced(writer: str, *vectors: str) -> str:
    """The vector of an edit that `writer` makes on top of all of these."""
    counts: dict[str, int] = {}
    for vector in vectors:
        for name, count in _counts(vector).items():
            counts[name] = max(count, counts.get(name, 0))
    counts[writer] = counts.get(writer, 0) + 1
    return " ".join(f"{name}:{count}" for name, count in sorted(counts.items()))


def includes(later: str, earlier: str) -> bool:
    """Whether the first is the second, or builds on it."""
    return later == earlier or _builds_on(_counts(later), _counts(earlier))


def length(vector: str) -> int:
    """How many edits it stands for. A later version has more."""
    return sum(_counts(vector).values())


def latest(versions: Iterable[Row]) -> list[Row]:
    """Those that no other builds on. The first stands until someone chooses.

    The result depends on the set alone, which is why merges commute and can be repeated.
    """
    given = list(versions)
    whole = (row for row in given if not any(is_erased_copy(row, other) for other in given))
    distinct = {json.dumps(row, sort_keys=True): row for row in whole}
    counts = {key: _counts(row["version_vector"]) for key, row in distinct.items()}
    kept = [
        (not row["deleted"], row["changed_at"], row["version_vector"], key)
        for key, row in distinct.items()
        if not any(_builds_on(other, counts[key]) for other in counts.values())
    ]
    return [distinct[key] for *_, key in sorted(kept, reverse=True)]


def _counts(vector: str) -> dict[str, int]:
    parts = (part.partition(":") for part in vector.split())
    return {writer: int(count) for writer, _, count in parts}


def _builds_on(later: dict[str, int], earlier: dict[str, int]) -> bool:
    return later != earlier and all(later.get(name, 0) >= n for name, n in earlier.items())
