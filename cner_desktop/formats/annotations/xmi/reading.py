"""Span layers as entities; relation layers, link features and chains as relations."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from cner_desktop.formats.annotations.common.attributes import tool_attributes
from cner_desktop.formats.annotations.common.offsets import Counting, Statement, linked, verified
from cner_desktop.formats.annotations.xmi import names
from cner_desktop.formats.base import ReadOptions
from cner_desktop.formats.intake.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.io.xml_files import Remark, offset, parsed
from cner_model import Document, Entity
from cner_model.annotations.entities import Relation

_NER = names.namespace(names.NER_PACKAGE)
# With the layers that a project's owner defined, and those of INCEpTION's basic template.
_READ = (_NER, names.namespace(names.CUSTOM_PACKAGE), names.namespace("custom"))
_ID = f"{{{names.XMI}}}id"
_PLACING = (_ID, "sofa", "begin", "end")
_STRUCTURE = ("Token", "Sentence", "Paragraph", "DocumentMetaData", "DocumentAnnotation")
_LABELLING = ("value", "label", "referencetype")
_OTHER_LAYERS = "Annotations of other layers left out"

_Features = list[tuple[str, str]]


def read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    pool.take(lambda source: source.path.name.lower() == names.TYPE_SYSTEM_FILE.lower())
    for source in pool.take(lambda source: source.suffix == ".xmi"):
        with report.guard(source):
            has_refused = report.watch()
            document = _document(source, options, report)
            yield checked(document, source, options, report, lacks_spans=has_refused())


def _document(source: Source, options: ReadOptions, report: Report) -> Document:
    root = parsed(source)
    views = [view for view in root.findall(f"{{{names.CAS}}}Sofa") if view.get("sofaString")]
    if not views:
        raise FormatError("it is not a UIMA CAS with a text.")
    view = next((each for each in views if each.get("sofaID") == "_InitialView"), views[0])
    report.notice("Further views left out", source, count=len(views) - 1)
    text = view.attrib["sofaString"]
    if options.ignore_labels:
        return Document(source.note_id, text)
    entities, relations = _Layers(root, view, source, report).annotations(text)
    # With no layer for concepts at all, nobody has looked for any.
    is_labelled = entities or _NER in source.glimpse(20_000)
    finished = False if Remark.UNFINISHED.is_in(source) else None
    return Document(source.note_id, text, entities if is_labelled else None, relations, finished)


class _Layers:
    """The annotations on one view. Shapes tell their kinds, as the type system may be absent."""

    def __init__(self, root: Element, view: Element, source: Source, report: Report) -> None:
        self._source, self._report = source, report
        self._as_named = Remark.AS_NAMED.is_in(source)
        self._by_id: dict[str, Element] = {}
        self._spans: dict[str, Element] = {}
        self._arcs: dict[str, Element] = {}
        for number, element in enumerate(root, 1):
            id = element.get(_ID, f"number {number}")
            if self._by_id.setdefault(id, element) is not element:
                report.refuse(self._place(id), "an earlier element has this id.")
            elif element.get("sofa") == view.get(_ID):
                self._sort(id, element)

    def annotations(self, text: str) -> tuple[tuple[Entity, ...], tuple[Relation, ...]]:
        report, statements = self._report, {}
        features = {id: _features(element) for id, element in self._spans.items()}
        links = [*self._take_links(features), *self._take_chains(features)]
        for id, element in self._spans.items():
            with report.guard(self._place(id)):
                statements[id] = self._statement(id, element, features[id])
        entities = verified(text, statements, report, Counting.UTF16)
        relations: list[Relation] = []
        for id, element in self._arcs.items():
            with report.guard(self._place(id)):
                relations += self._arc(element, entities)
        for id, kind, source, target in links:
            with report.guard(self._place(id)):
                relations.append(linked(kind, source, target, entities))
        return tuple(entities.values()), tuple(relations)

    def _place(self, id: str) -> str:
        return f"{self._source}, annotation {id}"

    def _sort(self, id: str, element: Element) -> None:
        if names.SOURCE in element.attrib or names.TARGET in element.attrib:
            self._arcs[id] = element
        elif element.get("end", "0") == "0":
            # A chain's head has no words, and says nothing that its links do not.
            if _is_read(element) and "first" not in element.attrib:
                self._report.notice("Annotations of a whole note left out", _kind(element))
        elif _is_read(element):
            self._spans[id] = element
        elif _kind(element) not in _STRUCTURE:
            self._report.notice(_OTHER_LAYERS, _kind(element))

    def _statement(self, id: str, element: Element, features: _Features) -> Statement:
        label, features = _labelled(element, features)
        identifier = element.get(names.IDENTIFIER, "").strip()
        if code := names.code_for(identifier):
            features = [each for each in features if each[0] != names.IDENTIFIER]
        edges = offset(element, "begin", "0"), offset(element, "end")
        attributes = self._attributes(features, as_named=self._as_named)
        entity = Entity(*edges, label, attributes, codes=(code,) if code else ())
        return Statement(self._place(id), entity)

    def _attributes(self, features: _Features, *, as_named: bool) -> dict[str, str]:
        stated = ((names.attribute_for(name), value) for name, value in features)
        return tool_attributes(stated, self._report, as_named=as_named)

    def _arc(self, element: Element, entities: dict[str, Entity]) -> Iterator[Relation]:
        source, target = (element.get(end, "") for end in (names.SOURCE, names.TARGET))
        # Such as a parser's dependencies, between tokens.
        if not (_is_read(element) or source in self._spans or target in self._spans):
            self._report.notice(_OTHER_LAYERS, _kind(element))
            return
        if not (source and target):
            raise FormatError(f"it lacks a {names.SOURCE} or a {names.TARGET}.")
        features = [
            each for each in _features(element) if each[0] not in (names.SOURCE, names.TARGET)
        ]
        kind, features = _labelled(element, features)
        attributes = self._attributes(features, as_named=True)
        yield linked(kind, source, target, entities)._replace(attributes=attributes)

    def _take_links(self, features: dict[str, _Features]) -> Iterator[tuple[str, str, str, str]]:
        """Each filled slot's id, role and ends. Its feature is taken out of those given."""
        slots = {id: each for id, each in self._by_id.items() if _is_slot(each)}
        holders = defaultdict(list)
        for span, stated in features.items() if slots else ():
            for name, value in stated:
                array = self._by_id.get(value, Element(""))
                held = (array.get("elements", "") if _kind(array) == "FSArray" else value).split()
                for id in held if all(each in slots for each in held) else ():
                    holders[id].append((span, name))
        for id, slot in slots.items():
            # A number may happen to be a slot's id. INCEpTION names a slot's type for its feature.
            kind = _kind(slot).lower()
            named = [each for each in holders[id] if kind.endswith(f"{each[1].lower()}link")]
            if not (found := named or holders[id]) and not _is_read(slot):
                self._report.notice(_OTHER_LAYERS, _kind(slot))
                continue
            if len(found) != 1:
                cause = "it is a link that belongs to no span, or could belong to several."
                self._report.refuse(self._place(id), cause)
                continue
            ((span, name),) = found
            features[span] = [each for each in features[span] if each[0] != name]
            if (target := slot.get("target", "0")) == "0":
                self._report.notice("Empty slots left out", self._place(id))
            else:
                yield id, slot.get("role", "").strip() or name, span, target

    def _take_chains(self, features: dict[str, _Features]) -> Iterator[tuple[str, str, str, str]]:
        """Likewise each step of a chain, such as one of coreference."""
        for id, element in self._spans.items():
            if _kind(element).endswith("Link") and (following := element.get("next")):
                features[id] = [
                    e for e in features[id] if e[0] not in ("next", "referenceRelation")
                ]
                yield id, element.get("referenceRelation", "").strip() or "next", id, following


def _kind(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_read(element: Element) -> bool:
    return element.tag.lstrip("{").rpartition("}")[0] in _READ


def _is_slot(element: Element) -> bool:
    has_only_those = {_ID, "role", "target"}.issuperset(element.attrib)
    return has_only_those and (len(element.attrib) > 1 or _kind(element).endswith("Link"))


def _features(element: Element) -> _Features:
    """A feature that takes several strings has a child element for each."""
    stated = [*element.items(), *((_kind(child), child.text or "") for child in element)]
    return [(name, value) for name, value in stated if name not in _PLACING and value.strip()]


def _labelled(element: Element, features: _Features) -> tuple[str, _Features]:
    """The label, which is the layer's name if no feature gives one, and the other features."""
    for feature in features:
        if feature[0].lower() in _LABELLING:
            return feature[1], [each for each in features if each is not feature]
    return _kind(element), features
