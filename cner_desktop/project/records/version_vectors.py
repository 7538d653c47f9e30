"""Tells a later version of a shared row from a rival one, without trusting anyone's clock.

A lineage is a version vector, "WRITER:COUNT ...": how often each writer has edited the row.
"""

import json
from collections.abc import Iterable

from sqlalchemy import Table

from cner_desktop.project.storage import tables
from cner_desktop.project.storage.tables import Row

# The columns in which two versions must differ for a person to have to choose.
_MEANINGFUL = {
    "labels": ("name", "colour", "key", "asserted", "aliases"),
    "annotations": ("start", "end", "label_id", "assertion"),
    "reviews": ("status", "flagged"),
    "comments": ("text",),
    "pages": ("text",),
}


def advanced(writer: str, *lineages: str) -> str:
    """The lineage of an edit that `writer` makes on top of all of these."""
    counts: dict[str, int] = {}
    for lineage in lineages:
        for name, count in _counts(lineage).items():
            counts[name] = max(count, counts.get(name, 0))
    counts[writer] = counts.get(writer, 0) + 1
    return " ".join(f"{name}:{count}" for name, count in sorted(counts.items()))


def includes(later: str, earlier: str) -> bool:
    """Whether the first is the second, or builds on it."""
    return later == earlier or _builds_on(_counts(later), _counts(earlier))


def latest(versions: Iterable[Row]) -> list[Row]:
    """Those that no other builds on. The first stands until someone chooses.

    The result depends on the set alone, which is why merges commute and can be repeated.
    """
    distinct = {json.dumps(row, sort_keys=True): row for row in versions}
    counts = {key: _counts(row["lineage"]) for key, row in distinct.items()}
    kept = [
        (not row["deleted"], row["changed_at"], row["lineage"], key)
        for key, row in distinct.items()
        if not any(_builds_on(other, counts[key]) for other in counts.values())
    ]
    return [distinct[key] for *_, key in sorted(kept, reverse=True)]


def clash(table: Table, first: Row, second: Row) -> bool:
    """Whether two versions that were made apart need a person's choice."""
    if first["deleted"] or second["deleted"]:
        return bool(first["deleted"] != second["deleted"])
    # The note now holds the spans of both copies, which is not what was finished in either.
    if table is tables.reviews and first["status"] == "finished":
        return True
    return any(first[name] != second[name] for name in _MEANINGFUL.get(table.name, ()))


def _counts(lineage: str) -> dict[str, int]:
    parts = (part.partition(":") for part in lineage.split())
    return {writer: int(count) for writer, _, count in parts}


def _builds_on(later: dict[str, int], earlier: dict[str, int]) -> bool:
    return later != earlier and all(later.get(name, 0) >= n for name, n in earlier.items())
