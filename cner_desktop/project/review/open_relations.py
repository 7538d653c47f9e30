"""A suggested relation follows its ends, which a person may have accepted, moved or rejected."""

from collections.abc import Callable, Iterable
from functools import cache

from cner_desktop.project.review.marks import MarkIndex, likeness
from cner_desktop.project.storage.tables import Row
from cner_model import Entity, Relation
from cner_model.annotations.entities import Range, RelationKey


def placing(relation: Relation) -> tuple[str, Range, Range]:
    """What a rejection bars."""
    source, target = relation.source, relation.target
    return relation.type, (source.start, source.end), (target.start, target.end)


def follow_ends(
    suggested: Iterable[Relation],
    marks: MarkIndex,
    *,
    settles: Callable[[Entity, Entity], bool],
    permits: Callable[[Relation], bool],
    rejections: Iterable[Row],
) -> dict[RelationKey, tuple[Relation, list[Relation]]]:
    """Each relation that is still worth offering, on today's marks, with those that became it."""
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

    followed: dict[RelationKey, tuple[Relation, list[Relation]]] = {}
    for old in suggested:
        source, target = today(old.source), today(old.target)
        if source is None or target is None:
            continue
        new = old._replace(source=source, target=target)
        is_relabelled = (source.label, target.label) != (old.source.label, old.target.label)
        has_collapsed = source == target and old.source != old.target
        is_barred = placing(old) in barred or placing(new) in barred
        if not (is_barred or has_collapsed or (is_relabelled and not permits(new))):
            followed.setdefault(new.key, (new, []))[1].append(old)
    return followed
