"""Widens a project's scheme to hold what an import brings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from msgspec import structs
from sqlalchemy import select

from cner_desktop.formats import Report
from cner_desktop.formats.annotations.common.spelling import underscored
from cner_desktop.project.records.edits import Edit
from cner_desktop.project.records.scheme.label_set import LabelSet
from cner_desktop.project.records.scheme.stored import StoredScheme, widen_scheme
from cner_desktop.project.scheme.looks import share_colours, share_keys
from cner_desktop.project.scheme.setting import remove_parts
from cner_desktop.project.storage import tables
from cner_model import Document, Entity, Scheme
from cner_model.annotations.built_in import CONCEPTS, known_assertion, scheme_for
from cner_model.annotations.consensus import Annotation
from cner_model.annotations.entities import ASSERTION
from cner_model.annotations.scheme_files import LABEL_KEYS
from cner_model.annotations.schemes import Known, Label

# In a project's state, if it was made with a scheme that someone chose. Files only add to that.
SCHEME_CHOSEN = "scheme_chosen"


class SchemeImporter:
    def __init__(self, report: Report, *, from_files: bool) -> None:
        """With `from_files`, a new project keeps `concepts` only if they use one of its labels."""
        self._report, self._from_files = report, from_files
        self._has_met_labels = False
        self._had: Known | None = None
        self._uses: Counter[str] = Counter()
        # The labels whose keys are this import's to give.
        self._keyless: set[str] = set()
        self._has_shared_keys = False

    def take(self, edit: Edit, documents: Sequence[Document]) -> Sequence[Document]:
        """Returns them as the project spells things. Too many labels stop the whole import."""
        if not any(each.entities or each.scheme or each.known for each in documents):
            return documents
        stored = StoredScheme(edit.connection)
        documents = _respelt(documents, stored)
        wanted = _needed_by(documents, stored)
        if self._from_files and wanted.labels and not _state(edit, SCHEME_CHOSEN):
            if wanted.known.labels & CONCEPTS.known.labels:
                wanted, self._from_files = CONCEPTS.widened(wanted), False
            elif not self._has_met_labels:
                remove_parts(edit, CONCEPTS.known)
            self._has_met_labels = True
        added = widen_scheme(edit, wanted)
        self._count_widening(stored.scheme, StoredScheme(edit.connection).scheme)
        self._uses.update(entity.label for each in documents for entity in each.entities or ())
        self._keyless |= added.labels - {each.name for each in wanted.labels if each.key}
        self._share_keys(edit)
        if len(added.labels) > len(LABEL_KEYS):
            coloured = {each.name for each in wanted.labels if each.colour}
            share_colours(edit, added.labels - coloured, self._uses)
        for what, names in zip(("labels", "attributes", "relation types"), added, strict=True):
            self._report.notice(f"New {what} added", *sorted(names), count=len(names))
        return documents

    def _share_keys(self, edit: Edit) -> None:
        """Where keys run short, they go to the commonest new labels, and not to unused defaults."""
        labels = list(LabelSet.read(edit.connection))
        if not self._keyless or len(labels) <= len(LABEL_KEYS):
            return
        if not self._has_shared_keys:
            defaults = (each for each in labels if each.name in CONCEPTS.label_names)
            self._keyless |= {each.name for each in defaults if not _has_spans(edit, each.id)}
        share_keys(edit, self._keyless, self._uses, afresh=not self._has_shared_keys)
        self._has_shared_keys = True

    def _count_widening(self, old: Scheme, new: Scheme) -> None:
        """Of the parts that the project had before the import. A typo may be the cause."""
        self._had = self._had or old.known
        gained: dict[str, list[str]] = {}
        for what, name, before, after in _lists_in(old, new):
            if name in self._had.attributes | self._had.relations:
                gained.setdefault(what, []).extend(f"{name}: {e}" for e in after if e not in before)
        for what, parts in gained.items():
            self._report.notice(what, *parts, count=len(parts))


def _state(edit: Edit, name: str) -> object:
    return edit.connection.scalar(select(tables.state.c.value).filter_by(id=name))


def _has_spans(edit: Edit, label_id: str) -> bool:
    query = select(tables.entities.c.id).filter_by(label_id=label_id, deleted=False)
    return edit.connection.scalar(query.limit(1)) is not None


def _lists_in(old: Scheme, new: Scheme) -> Iterator[tuple[str, str, Sequence[str], Sequence[str]]]:
    """What to call additions to it, the part that it belongs to, and the list before and after."""
    for was in old.attributes:
        if now := new.attribute(was.name):
            values = [(*e.values, *["any text"] * e.free_text) for e in (was, now)]
            yield "New values added to attributes", was.name, values[0], values[1]
            takers = was.labels + was.relations, now.labels + now.relations
            yield "Attributes allowed on more labels or relations", was.name, *takers
    for kind in old.relations:
        if wider := new.relation(kind.name):
            yield "Relation types allowed from more labels", kind.name, kind.sources, wider.sources
            yield "Relation types allowed to more labels", kind.name, kind.targets, wider.targets


def _needed_by(documents: Sequence[Document], stored: StoredScheme) -> Scheme:
    """What they declare, then what they use. A removed label comes back only if it is used."""
    infer = Scheme.used_by if stored.scheme.attribute(ASSERTION) else scheme_for
    used = infer(
        chain.from_iterable(each.entities or () for each in documents),
        chain.from_iterable(each.relations for each in documents),
    )
    wanted = Scheme()
    for declared in {id(each.scheme): each.scheme for each in documents if each.scheme}.values():
        wanted = wanted.widened(declared)
    known = {name for each in {d.known for d in documents if d.known} for name in each.labels}
    wanted = wanted.widened(used).widened(Scheme(tuple(map(Label, sorted(known)))))
    in_use = used.known.labels
    labels = (e for e in wanted.labels if e.name in in_use or not stored.labels.was_removed(e.name))
    return structs.replace(wanted, labels=tuple(labels))


def _respelt(documents: Sequence[Document], stored: StoredScheme) -> Sequence[Document]:
    """A label is found by an earlier name, and any name with _ for its spaces, as in brat."""
    scheme = stored.scheme
    labels = _by_underscored(scheme.label_names) | stored.labels.current_names()
    values = (value for each in scheme.attributes for value in each.values)
    others = _by_underscored([*stored.known.attributes, *stored.known.relations, *values])
    if spelt := _own_assertions(scheme):
        documents = [each.mapped(partial(_with_own_assertion, spelt)) for each in documents]
    if others:
        documents = [_with_names(each, others) for each in documents]
    if not labels:
        return documents
    # Many notes share one declared scheme, and must go on sharing it.
    schemes = {id(each.scheme): each.scheme for each in documents}
    renamed = {key: each and each.relabelled(labels) for key, each in schemes.items()}
    return [
        replace(replace(each, scheme=None).relabelled(labels), scheme=renamed[id(each.scheme)])
        for each in documents
    ]


def _own_assertions(scheme: Scheme) -> dict[str, str]:
    """A reader gives "absent" for "negated", which may be what this scheme calls it."""
    values = attribute.values if (attribute := scheme.attribute(ASSERTION)) else ()
    return {usual: own for own in values if (usual := known_assertion(own)) and usual not in values}


def _with_own_assertion(spelt: Mapping[str, str], entity: Entity) -> Entity:
    own = spelt.get(entity.assertion or "")
    return entity.with_attribute(ASSERTION, own) if own else entity


def _by_underscored(names: Iterable[str]) -> dict[str, str]:
    taken = set(names)
    return {underscored(name): name for name in taken if underscored(name) not in taken}


def _with_names(note: Document, names: Mapping[str, str]) -> Document:
    """Of attributes, their values and relation types."""

    def ours(name: str) -> str:
        return names.get(name, name)

    def renamed(annotation: Annotation) -> Annotation:
        attributes = {ours(name): ours(value) for name, value in annotation.attributes.items()}
        return annotation._replace(attributes=attributes)

    relations = tuple(renamed(each)._replace(type=ours(each.type)) for each in note.relations)
    known = note.known and note.known._replace(
        attributes=frozenset(map(ours, note.known.attributes)),
        relations=frozenset(map(ours, note.known.relations)),
    )
    scheme = note.scheme and Scheme(
        note.scheme.labels,
        tuple(
            structs.replace(
                each,
                name=ours(each.name),
                values=tuple(map(ours, each.values)),
                relations=tuple(map(ours, each.relations)),
            )
            for each in note.scheme.attributes
        ),
        tuple(structs.replace(each, name=ours(each.name)) for each in note.scheme.relations),
    )
    return replace(note, relations=relations, known=known, scheme=scheme).mapped(renamed)
