"""What a corpus has to teach a model: what is new to it, and which heads will learn that."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from cner_model.annotations.documents import Document
from cner_model.annotations.entities import Entity
from cner_model.annotations.schemes import Attribute, Known, RelationType, Scheme
from cner_model.description import UNSET, Description
from cner_model.heads import (
    ADDED_RELATIONS,
    RELATIONS,
    TAGS,
    Heads,
    Layer,
    attribute_head,
    layer_head,
)
from cner_model.settings import TrainingSettings
from cner_model.training.adapting.nesting import Overlaps
from cner_model.training.corpus import Corpus

# In a model's record: the most words that it, or any parent, was fine-tuned on.
WORDS_ADAPTED = "words_adapted"
_MOST_NAMED = 6


@dataclass(frozen=True, kw_only=True)
class Lesson:
    # Of the model that it makes.
    scheme: Scheme
    usual_scheme: Scheme | None
    heads: Heads
    # What the parent had never met.
    new: Known
    is_another_scheme: bool
    # The adapter's heads that learn at full pace.
    fresh: frozenset[str] = frozenset()
    # Those that the parent had learnt well, which learn gently, and only if that helps.
    familiar: frozenset[str] = frozenset()
    # Familiar attributes that more labels now take. They learn gently in any case.
    stretched: frozenset[str] = frozenset()
    # Spans that no layer takes.
    left_out: int

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        settings: TrainingSettings,
        parent: Description | None = None,
        renamed: Mapping[str, str] | None = None,
        *,
        retired: Sequence[str] = (),
    ) -> "Lesson":
        """`retired` are own labels of the parent that are to be learnt anew, if they are used."""
        taught = Scheme(
            corpus.scheme.labels,
            corpus.scheme.attributes if settings.attribute_weight else (),
            corpus.scheme.relations if settings.relation_weight else (),
        )
        parent = parent and relabelled(parent, renamed or {})
        before = parent.scheme if parent else Scheme()
        # Notes that only ever give the default cannot teach an attribute, but its labels need it.
        lent = [
            replace(old, labels=each.labels)
            for each in corpus.one_valued
            if (old := before.attribute(each.name)) and each.values == (old.default,)
        ]
        offered = replace(taught, attributes=(*taught.attributes, *lent))
        scheme, overlaps = _widened(before, offered), Overlaps(corpus.documents)
        new = taught.known - before.known
        plan = _Plan(
            corpus, taught, parent.heads if parent else Heads(labels=()), retired, overlaps
        )
        if not settings.adapter_learning_rate:
            plan.give_all_to_the_own_heads()
        elif parent is None:
            plan.nest_beside_the_own_heads()
        else:
            plan.give_all_to_the_adapter(parent)
        usual = parent.default_scheme.known.labels if parent else frozenset()
        is_another = bool(usual and new.labels) and (
            usual.isdisjoint(taught.label_names)
            or 2 * len(usual & corpus.known.labels) < len(usual)
        )
        # What the parent kept back stays so, unless the corpus has it.
        kept_back = (
            _widened(parent.usual_scheme, offered) if parent and parent.usual_scheme else None
        )
        return cls(
            scheme=scheme,
            usual_scheme=offered if is_another else kept_back,
            heads=plan.heads,
            new=new,
            is_another_scheme=is_another,
            fresh=frozenset(plan.fresh),
            familiar=frozenset(plan.familiar),
            stretched=frozenset(plan.stretched),
            left_out=overlaps.left_over(plan.heads.layered_labels.values()).total(),
        )

    @property
    def summary(self) -> str:
        """For the user."""
        if self.is_another_scheme:
            return "These notes have another scheme, so the new model will suggest only that."
        kinds = ("label", "attribute", "relation type")
        parts = [
            f"the {kind}{'s' * (len(names) > 1)} {_listed(sorted(names))}"
            for kind, names in zip(kinds, self.new, strict=True)
            if names
        ]
        return (
            f"New to the model: {'; '.join(parts)}."
            if parts
            else "The model has met this scheme before."
        )

    def parts_of(self, heads: Collection[str]) -> Known:
        """What those heads find."""
        layers, linkings = self.heads.layered_labels, self.heads.linkings(self.scheme)
        return Known(
            frozenset(label for head in heads for label in layers.get(head, ())),
            frozenset(a.name for a in self.scheme.attributes if attribute_head(a.name) in heads),
            frozenset(
                kind.name for head in {*heads} & {*linkings} for kind in linkings[head].types
            ),
        )

    def undisplaced(self, found: Document, gold: Document) -> Document:
        """Less the spans that a new label will take over, which are no fault of the old one."""
        takers = [
            (e, beaten)
            for e in gold.entities or ()
            if (beaten := self.heads.displaces.get(e.label))
        ]

        def kept(entity: Entity) -> Entity | None:
            is_taken = any(entity.overlaps(e) and entity.label in beaten for e, beaten in takers)
            return None if is_taken else entity

        return found.mapped(kept) if takers else found

    def is_taught_by(self, note: Document, heads: Collection[str]) -> bool:
        return any(self.parts_of(heads) & (note.known or self.scheme.known))

    def heads_for(self, learning: frozenset[str]) -> Heads:
        """With a correction for each own head that is to learn."""
        own = (each for each in self.heads.outputs(self.scheme) if each not in self.heads.added)
        wanted = learning.union(self.heads.corrected)
        return replace(self.heads, corrected=tuple(each for each in own if each in wanted))


def relabelled(model: Description, names: Mapping[str, str]) -> Description:
    """Where two labels would come to share a name, the later keeps its own."""
    now = {label: label for label in model.scheme.label_names}
    for label in now:
        if names.get(label, label) not in now.values():
            now[label] = names[label]
    return replace(
        model,
        scheme=model.scheme.relabelled(now),
        usual_scheme=model.usual_scheme and model.usual_scheme.relabelled(now),
        adapted=model.adapted and model.adapted.relabelled(now),
    )


def words_learnt(model: Description) -> int:
    """In the run that made it."""
    data = model.training.get("data")
    words = data.get("words") if isinstance(data, dict) else None
    return words if isinstance(words, int) else 0


def words_adapted(model: Description) -> int:
    words = model.training.get(WORDS_ADAPTED)
    return words if isinstance(words, int) else 0


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _widened(old: Scheme, taught: Scheme) -> Scheme:
    """An attribute that both have takes the values of `taught`, and the labels of both."""
    attributes = {each.name: each for each in old.attributes}
    for each in taught.attributes:
        labels = attributes.get(each.name, Attribute(each.name)).widened(each).labels
        attributes[each.name] = replace(each, labels=labels)
    return replace(old.widened(taught), attributes=tuple(attributes.values()))


class _Plan:
    """The parent's heads, as they grow."""

    def __init__(
        self,
        corpus: Corpus,
        taught: Scheme,
        heads: Heads,
        retired: Sequence[str],
        overlaps: Overlaps,
    ) -> None:
        self._corpus, self._taught, self._overlaps = corpus, taught, overlaps
        self._known = corpus.known
        self.heads = replace(heads, retired=(*heads.retired, *retired))
        had = {*chain.from_iterable(self.heads.layered_labels.values())}
        self._new_labels = [each for each in taught.label_names if each not in had]
        self.fresh: set[str] = set()
        self.familiar: set[str] = set()
        self.stretched: set[str] = set()

    def give_all_to_the_own_heads(self) -> None:
        added = {each.name for each in self.heads.added_relations}
        relations = _joined(
            self.heads.relations, (r for r in self._taught.relations if r.name not in added)
        )
        labels = tuple(dict.fromkeys([*self.heads.labels, *self._new_labels]))
        retired = tuple(each for each in self.heads.retired if each not in self._new_labels)
        self.heads = replace(self.heads, labels=labels, retired=retired, relations=relations)

    def nest_beside_the_own_heads(self) -> None:
        self._new_labels, layers = self._overlaps.layered(self._new_labels, ())
        self.give_all_to_the_own_heads()
        self._add_layers(layers)

    def give_all_to_the_adapter(self, parent: Description) -> None:
        # What an adapter learnt from far more text than this should not be shaken by it.
        young = self.fresh if 2 * self._corpus.words >= words_adapted(parent) else self.familiar
        for head, labels in self.heads.layered_labels.items():
            if not self._known.labels.isdisjoint(labels):
                (self.familiar if head == TAGS else young).add(head)
        self._place_labels()
        self._place_attributes(parent.scheme, young)
        self._place_relations(young)

    def _place_labels(self) -> None:
        layers = list(self.heads.layers)
        learning = (number for number in range(len(layers)) if layer_head(number) in self.fresh)
        home = next((number for number in learning if not layers[number].nests), None)
        beside = () if home is None else layers[home].labels
        staying, nesting = self._overlaps.layered(self._new_labels, beside)
        if home is not None:
            layers[home] = Layer((*beside, *staying))
        elif staying:
            nesting.insert(0, Layer(tuple(staying)))
        self.heads = replace(self.heads, layers=tuple(layers))
        self._add_layers(nesting)
        self.heads = replace(self.heads, displaces=self.heads.displaces | dict(self._displaced()))

    def _add_layers(self, layers: list[Layer]) -> None:
        first = len(self.heads.layers)
        self.heads = replace(self.heads, layers=(*self.heads.layers, *layers))
        if inner := self._overlaps.inner_layer(self.heads.layered_labels.values()):
            self.heads = replace(self.heads, layers=(*self.heads.layers, inner))
        self.fresh.update(map(layer_head, range(first, len(self.heads.layers))))

    def _displaced(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """A new label such as "drug" takes over words that an old one had, unless they nest."""
        earlier = [each for each in self.heads.layered_labels[TAGS] if each in self._known.labels]
        for layer in (each for each in self.heads.layers if not each.nests):
            for label in filter(self._taught.known.labels.__contains__, layer.labels):
                if earlier:
                    yield label, tuple(e for e in earlier if not self._overlaps.is_met(label, e))
            earlier += [each for each in layer.labels if each in self._known.labels]

    def _place_attributes(self, before: Scheme, young: set[str]) -> None:
        for each in self._taught.attributes:
            head, old = attribute_head(each.name), before.attribute(each.name)
            if old is None:
                added = (*self.heads.added_attributes, each.name)
                self.heads = replace(self.heads, added_attributes=added)
            if (
                old is None
                or not {*each.values} <= {*old.values, UNSET}
                or (each.name in self.heads.added_attributes and young is self.fresh)
            ):
                self.fresh.add(head)
            elif {*each.labels} <= {*old.labels}:
                self.familiar.add(head)
            else:
                self.stretched.add(head)

    def _place_relations(self, young: set[str]) -> None:
        own, added = self.heads.relations, self.heads.added_relations
        taught = self._taught.known.relations
        if any(each.name in taught for each in own):
            self.familiar.add(RELATIONS)
        beyond = (each for each in self._taught.relations if _joined(own, [each]) != own)
        self.heads = replace(self.heads, added_relations=_joined(added, beyond))
        if self.heads.added_relations != added:
            self.fresh.add(ADDED_RELATIONS)
        elif any(each.name in taught for each in added):
            young.add(ADDED_RELATIONS)


def _joined(
    first: tuple[RelationType, ...], more: Iterable[RelationType]
) -> tuple[RelationType, ...]:
    return Scheme(relations=first).widened(Scheme(relations=tuple(more))).relations
