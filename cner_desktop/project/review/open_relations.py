"""The relations on show. A suggested one follows its ends, which a person may have changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Generic, TypeVar

from cner_desktop.project.review.marks import MarkIndex, likeness
from cner_desktop.project.storage.tables import Row
from cner_model import Entity, Relation
from cner_model.annotations.entities import Key, Range, RelationKey

# Puts a suggested relation on today's marks, or gives None if it is no longer worth offering.
Follower = Callable[[Relation], Relation | None]
_Name = TypeVar("_Name")


def placing(relation: Relation) -> tuple[str, Range, Range]:
    """What a rejection bars."""
    source, target = relation.source, relation.target
    return relation.type, (source.start, source.end), (target.start, target.end)


def follower(
    marks: MarkIndex,
    *,
    settles: Callable[[Entity, Entity], bool],
    permits: Callable[[Relation], bool],
    rejections: Iterable[Row],
) -> Follower:
    barred = {(row["type_id"], tuple(row["source"]), tuple(row["target"])) for row in rejections}

    @cache
    def today(end: Entity) -> Entity | None:
        """The suggestion itself while it is open, or else the entity that has settled it."""
        standing = (
            mark
            for mark in marks.touching(end.start, end.end)
            if mark.key == end.key or (mark.is_confirmed and settles(mark, end))
        )
        return max(standing, key=lambda mark: likeness(mark, end), default=None)

    def follow(old: Relation) -> Relation | None:
        source, target = today(old.source), today(old.target)
        if source is None or target is None:
            return None
        new = old._replace(source=source, target=target)
        is_relabelled = (source.label, target.label) != (old.source.label, old.target.label)
        has_collapsed = source == target and old.source != old.target
        is_barred = placing(old) in barred or placing(new) in barred
        return None if is_barred or has_collapsed or (is_relabelled and not permits(new)) else new

    return follow


class ShownRelations:
    """Kept in step piece by piece, so that an edit costs only as much as the relations near it."""

    def __init__(self, suggested: Sequence[Relation]) -> None:
        self._suggested = suggested
        # The suggestions are known by their numbers, and confirmed relations by their rows' ids.
        self._numbers_at: dict[Range, list[int]] = defaultdict(list)
        for number, relation in enumerate(suggested):
            for end in (relation.source, relation.target):
                self._numbers_at[end[:2]].append(number)
        self._ends = MarkIndex(Entity(*edges, "") for edges in self._numbers_at)
        self._offered, self._stored = _ByKey[int](), _ByKey[str]()
        self._keys: list[RelationKey] = []
        self._at_end: dict[Key, dict[RelationKey, Relation]] = defaultdict(dict)
        self.in_order: list[Relation] = []
        # The relations as they were suggested, by the key that each has on today's marks.
        self.followed: dict[RelationKey, list[Relation]] = {}

    def suggested_near(self, ranges: Iterable[Range]) -> set[int]:
        ends = (end for each in ranges for end in self._ends.touching(*each))
        return {number for end in ends for number in self._numbers_at[end[:2]]}

    def of(self, entity: Entity) -> list[Relation]:
        there = self._at_end.get(entity.key, {})
        return [there[key] for key in sorted(there)]

    def ids_of(self, key: RelationKey) -> list[str]:
        return list(self._stored.under(key))

    def update(
        self,
        offered: Mapping[int, Relation | None],
        stored: Mapping[str, Relation | None],
        age: Callable[[str], tuple[str, str]],
    ) -> None:
        """None takes one away. Of rows that say the same, the last by `age` is shown."""
        changed = self._offered.update(offered) | self._stored.update(stored)
        # A new list, as views compare it with the one that they hold.
        self.in_order = list(self.in_order)
        for key in sorted(changed):
            numbers, rows = self._offered.under(key), self._stored.under(key)
            self.followed.pop(key, None)
            if numbers:
                self.followed[key] = [self._suggested[number] for number in sorted(numbers)]
            if rows:
                self._show(key, rows[max(rows, key=age)])
            else:
                self._show(key, numbers[min(numbers)] if numbers else None)

    def _show(self, key: RelationKey, relation: Relation | None) -> None:
        first = bisect_left(self._keys, key)
        place = slice(first, first + (self._keys[first : first + 1] == [key]))
        self._keys[place], self.in_order[place] = ([key], [relation]) if relation else ([], [])
        for end in key[:2]:
            if relation:
                self._at_end[end][key] = relation
            else:
                self._at_end[end].pop(key, None)


class _ByKey(Generic[_Name]):
    """Named relations, of which several may have one key."""

    def __init__(self) -> None:
        self._keys: dict[_Name, RelationKey] = {}
        self._named: dict[RelationKey, dict[_Name, Relation]] = defaultdict(dict)

    def under(self, key: RelationKey) -> Mapping[_Name, Relation]:
        return self._named.get(key, {})

    def update(self, relations: Mapping[_Name, Relation | None]) -> set[RelationKey]:
        """Returns the keys that they had, and now have."""
        changed = set()
        for name, relation in relations.items():
            if key := self._keys.pop(name, None):
                del self._named[key][name]
                changed.add(key)
            if relation is not None:
                self._keys[name] = key = relation.key
                self._named[key][name] = relation
                changed.add(key)
        return changed
