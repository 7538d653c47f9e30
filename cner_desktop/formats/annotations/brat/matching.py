"""Which lines of a kept .ann file each of a note's entities and relations came from."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from cner_desktop.formats.annotations.brat.standoff import (
    Group,
    RelationGroup,
    SpanGroup,
    Standoff,
)
from cner_desktop.formats.annotations.common.spelling import underscored
from cner_desktop.formats.intake.checking import joined
from cner_model import Document, Entity
from cner_model.annotations.entities import Key, Relation

_Annotation = TypeVar("_Annotation", Entity, Relation)
_Group = TypeVar("_Group", bound=Group)


def matched_spans(note: Document, standoff: Standoff) -> dict[Entity, SpanGroup]:
    """By id, else by place and label, else by place alone: a label may have been renamed."""

    def place(entity: Entity) -> Hashable:
        return joined(entity, note.text).fragments

    def labelled_place(entity: Entity) -> Hashable:
        return place(entity), underscored(entity.label)

    entities, groups = note.entities or (), list(standoff.spans.values())
    found = _by_id(entities, standoff, SpanGroup)
    for key in (labelled_place, place):
        found |= _by_key(entities, key, {group: key(group.entity) for group in groups}, found)
    return found


def matched_relations(
    note: Document, standoff: Standoff, spans: Mapping[Key, SpanGroup]
) -> dict[Relation, RelationGroup]:
    """By id, else by ends and type, else by ends alone."""

    def ends(relation: Relation) -> Hashable:
        return spans.get(relation.source.key), spans.get(relation.target.key)

    def typed_ends(relation: Relation) -> Hashable:
        return ends(relation), underscored(relation.type)

    relations, keys = note.relations, standoff.relations.items()
    found = _by_id(relations, standoff, RelationGroup)
    found |= _by_key(relations, typed_ends, {group: (k[:2], k[2]) for k, group in keys}, found)
    return found | _by_key(relations, ends, {group: key[:2] for key, group in keys}, found)


def _by_id(
    annotations: Iterable[_Annotation], standoff: Standoff, kind: type[_Group]
) -> dict[_Annotation, _Group]:
    claimed: dict[_Group, _Annotation] = {}
    for each in annotations:
        if isinstance(group := standoff.group_named(each.id), kind):
            claimed.setdefault(group, each)
    return {each: group for group, each in claimed.items()}


def _by_key(
    annotations: Sequence[_Annotation],
    key_of: Callable[[_Annotation], Hashable],
    groups: Mapping[_Group, Hashable],
    found: Mapping[_Annotation, _Group],
) -> dict[_Annotation, _Group]:
    """Of those still free, the pairs that are alone with their key."""
    ours, theirs, claimed = defaultdict(list), defaultdict(list), set(found.values())
    for each in annotations:
        if each not in found:
            ours[key_of(each)].append(each)
    for group, key in groups.items():
        if group not in claimed:
            theirs[key].append(group)
    alone = (key for key in ours if len(ours[key]) == len(theirs[key]) == 1)
    return {ours[key][0]: theirs[key][0] for key in alone}
