"""Several people's versions of one note, laid over one another."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

from cner_desktop.project.corpus.versions import NoteVersions, keeper_of
from cner_desktop.project.records.annotation_rows import Annotations
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.review.marks import MarkIndex, likeness
from cner_model import Entity, Relation, Scheme
from cner_model.annotations.consensus import UNSET, Annotation, Consensus, value_given
from cner_model.annotations.entities import Key
from cner_model.annotations.schemes import UNDECIDED


class Comparison:
    """Here an entity's `label` is the label's id, as in a review."""

    def __init__(self, note: NoteVersions, labels: LabelSet, scheme: Scheme) -> None:
        ids = {label.name: label.id for label in labels}
        self._labels, self._scheme = labels, scheme
        self.versions = {
            who: each.document.mapped(lambda entity: entity._replace(label=ids[entity.label]))
            for who, each in note.people.items()
        }
        self._indexes = {who: MarkIndex(v.entities or ()) for who, v in self.versions.items()}
        versions = list(self.versions.values())
        consensus, keeper = Consensus(versions), keeper_of(versions or [note.document])
        self.kept = dict(keeper.kept)
        self.claims, self.relation_claims = consensus.entities, consensus.relations
        # What everyone marked, though they may differ on its attributes.
        self.agreed = {key for key, c in self.claims.items() if consensus.is_marked_by_all(c)}
        self.agreed_relations = {
            key for key, c in self.relation_claims.items() if consensus.is_marked_by_all(c)
        }
        self.offered = Annotations(
            [
                self._with_shared_values(consensus.commonest(each, ids_of=keeper.annotator))
                for each in self.claims.values()
            ],
            [
                self._with_shared_values(consensus.commonest(each, ids_of=keeper.annotator))
                for each in self.relation_claims.values()
            ],
        )

    def counterparts(self, mark: Entity) -> dict[str, Entity]:
        """By person: their span with the same key, or the one that stands in its place."""
        makers = self.claims.get(mark.key, {})
        found = dict(makers)
        for who in (each for each in self.versions if each not in makers):
            near = self._indexes[who].touching(mark.start, mark.end)
            rivals = (each for each in near if makers.keys().isdisjoint(self.claims[each.key]))
            if rival := max(rivals, key=lambda each: likeness(mark, each), default=None):
                found[who] = rival
        return found

    def relation_counterparts(self, link: Relation) -> dict[str, Relation]:
        """By person: their relation of that type, between their counterparts of its ends."""
        sources, targets = self.counterparts(link.source), self.counterparts(link.target)
        keys = {w: (sources[w].key, targets[w].key, link.type) for w in sources if w in targets}
        found = {who: self.relation_claims.get(key, {}).get(who) for who, key in keys.items()}
        return {who: each for who, each in found.items() if each is not None}

    def relations_between(self, first: Entity, second: Entity) -> Iterator[tuple[str, Relation]]:
        """What each person marked between their counterparts, either way, put on these two."""
        firsts, seconds = self.counterparts(first), self.counterparts(second)
        for who in (each for each in firsts if each in seconds):
            ends = {firsts[who].key: first, seconds[who].key: second}
            for link in self._offered_between.get(frozenset(ends), ()):
                if who in self.relation_claims[link.key]:
                    source, target = ends[link.source.key], ends[link.target.key]
                    yield who, link._replace(source=source, target=target)

    @cached_property
    def _offered_between(self) -> dict[frozenset[Key], list[Relation]]:
        found: dict[frozenset[Key], list[Relation]] = {}
        for link in self.offered.relations:
            found.setdefault(frozenset(link.key[:2]), []).append(link)
        return found

    def values_given(self, subject: Entity | Relation) -> dict[str, dict[str, str]]:
        """By attribute and by person, of those who say something of it. `UNSET` is an answer."""
        theirs: Mapping[str, Entity | Relation] = (
            self.counterparts(subject)
            if isinstance(subject, Entity)
            else self.relation_counterparts(subject)
        )
        values = {}
        for name in dict.fromkeys(chain.from_iterable(each.attributes for each in theirs.values())):
            said = {
                who: value_given(self.versions[who], each, name)
                for who, each in theirs.items()
                if name in each.attributes
                or _kind(each) == _kind(subject)
                or self.takes(each, name)
            }
            if name in subject.attributes or self.takes(subject, name):
                values[name] = {who: value for who, value in said.items() if value is not None}
        return values

    def takes(self, subject: Entity | Relation, name: str) -> bool:
        if isinstance(subject, Entity):
            return name in self._labels[subject.label].attributes
        attribute = self._scheme.attribute(name)
        return attribute is not None and subject.type in attribute.relations

    @cached_property
    def rivals(self) -> dict[Key, tuple[Entity, ...]]:
        """For each span on offer: it, and all that different people marked in its place.

        Spans that one person nested in one another are no rivals.
        """
        index, groups = MarkIndex(self.offered.entities), dict[Key, tuple[Entity, ...]]()
        for first in (each for each in index.marks if each.key not in groups):
            members, waiting = {first.key: first}, [first]
            while waiting:
                span = waiting.pop()
                makers = self.claims[span.key].keys()
                for other in index.touching(span.start, span.end):
                    if other.key not in members and makers.isdisjoint(self.claims[other.key]):
                        members[other.key] = other
                        waiting.append(other)
            groups |= dict.fromkeys(members, tuple(members[key] for key in sorted(members)))
        return groups

    def _with_shared_values(self, annotation: Annotation) -> Annotation:
        """No majority decides a value, and nor does the choice of one person's edges."""
        given = {name: set(said.values()) for name, said in self.values_given(annotation).items()}
        shared = {name: min(v) if len(v) == 1 else UNDECIDED for name, v in given.items()}
        return annotation._replace(attributes={n: v for n, v in shared.items() if v != UNSET})


def _kind(annotation: Entity | Relation) -> str:
    return annotation.label if isinstance(annotation, Entity) else annotation.type
