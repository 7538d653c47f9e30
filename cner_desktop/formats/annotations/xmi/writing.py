"""Entities as NamedEntity, with a feature for each attribute, and one layer of relations."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

from cner_desktop.formats.annotations.common.offsets import Counting, Ruler
from cner_desktop.formats.annotations.common.pieces import unbroken
from cner_desktop.formats.annotations.common.xml_notes import note_file
from cner_desktop.formats.annotations.xmi import names
from cner_desktop.formats.base import Export
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.io.xml_files import add, written
from cner_desktop.formats.losses import left_out
from cner_model import Document, Entity
from cner_model.annotations.entities import Relation

_ENTITY, _RELATION = "NamedEntity", "Relation"
_STRING = "uima.cas.String"


def render(document: Document, report: Report) -> dict[str, str]:
    note, ruler = unbroken(document, report), Ruler(document.text, Counting.UTF16)
    root = Element(
        "xmi:XMI", {"xmlns:xmi": names.XMI, "xmlns:cas": names.CAS, "xmi:version": "2.0"}
    )
    if note.entities is not None:
        root.set("xmlns:ner", names.namespace(names.NER_PACKAGE))
    if note.relations:
        root.set("xmlns:custom", names.namespace(names.CUSTOM_PACKAGE))
    SubElement(root, "cas:NULL", {"xmi:id": "0"})
    members: list[str] = []

    def annotate(tag: str, on: Entity, features: dict[str, str]) -> str:
        # The text has the id 1.
        members.append(id := str(len(members) + 2))
        begin, end = (str(ruler.theirs(edge)) for edge in (on.start, on.end))
        SubElement(root, tag, {"xmi:id": id, "sofa": "1", "begin": begin, "end": end} | features)
        return id

    ids = {}
    for entity in note.entities or ():
        features = _features(entity.label, entity, report) | _identifier(entity, note, report)
        ids[entity.key] = annotate(f"ner:{_ENTITY}", entity, features)
    for each in note.relations:
        ends = {names.SOURCE: ids[each.source.key], names.TARGET: ids[each.target.key]}
        # INCEpTION expects a relation to lie on its dependent.
        annotate(f"custom:{_RELATION}", each.target, ends | _features(each.type, each, report))
    sofa = {"xmi:id": "1", "sofaNum": "1", "sofaID": "_InitialView", "mimeType": "text"}
    SubElement(root, "cas:Sofa", sofa, sofaString=note.text)
    SubElement(root, "cas:View", sofa="1", members=" ".join(members))
    return {".xmi": note_file(root, note, report)}


def _features(value: str, annotation: Entity | Relation, report: Report) -> dict[str, str]:
    features = {names.VALUE: value}
    for name, held in annotation.attributes.items():
        features[feature := names.feature_for(name)] = held
        report.notice("Attributes whose name was respelt for UIMA", feature, count=feature != name)
    return features


def _identifier(entity: Entity, note: Document, report: Report) -> dict[str, str]:
    """There is room for one code, and none for its name."""
    for code in entity.codes:
        if identifier := names.identifier_for(code):
            report.notice(left_out("Codes", "xmi"), note.id, count=len(entity.codes) - 1)
            report.notice(left_out("Names of codes", "xmi"), note.id, count=bool(code.name))
            return {names.IDENTIFIER: identifier}
    report.notice(left_out("Codes", "xmi"), note.id, count=len(entity.codes))
    return {}


def type_system(export: Export) -> dict[str, str]:
    scheme = export.scheme
    root = Element("typeSystemDescription", xmlns="http://uima.apache.org/resourceSpecifier")
    types = add(root, "types")

    def declare(name: str, ranges: dict[str, str], attributes: Iterable[str]) -> None:
        layer = add(types, "typeDescription", name=name, supertypeName="uima.tcas.Annotation")
        features = add(layer, "features")
        strings = dict.fromkeys(map(names.feature_for, attributes), _STRING)
        for feature, range in ({names.VALUE: _STRING} | ranges | strings).items():
            add(features, "featureDescription", name=feature, rangeTypeName=range)

    entity = f"{names.NER_PACKAGE}.{_ENTITY}"
    declare(entity, {names.IDENTIFIER: _STRING}, (a.name for a in scheme.attributes if a.labels))
    if scheme.relations:
        ends = {names.SOURCE: entity, names.TARGET: entity}
        attributes = (each.name for each in scheme.attributes if each.relations)
        declare(f"{names.CUSTOM_PACKAGE}.{_RELATION}", ends, attributes)
    return {names.TYPE_SYSTEM_FILE: written(root)[0]}
