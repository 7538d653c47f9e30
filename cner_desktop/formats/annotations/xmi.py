"""UIMA CAS XMI, with DKPro's named entities, as INCEpTION has it. Offsets are UTF-16 units."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cner_desktop.formats.annotations.attributes import attributes_among
from cner_desktop.formats.annotations.offsets import Counting, Ruler, Statement, verified
from cner_desktop.formats.base import FilesPerNote, Format, ReadOptions
from cner_desktop.formats.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.io.xml_files import offset, parsed
from cner_desktop.formats.losses import Detail
from cner_model import Document
from cner_model.annotations.entities import trim
from cner_model.annotations.schemes import Scheme

_XMI, _CAS = "http://www.omg.org/XMI", "http:///uima/cas.ecore"
_NER_PACKAGE = "de.tudarmstadt.ukp.dkpro.core.api.ner.type"
_NER = f"http:///{_NER_PACKAGE.replace('.', '/')}.ecore"
_CUSTOM = "http:///webanno/custom.ecore"
_ID = f"{{{_XMI}}}id"
_PLACING = (_ID, "sofa", "begin", "end")
_STRUCTURE = ("Token", "Sentence", "Paragraph", "DocumentMetaData", "DocumentAnnotation")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# In the file itself, as it is often sent on alone. A tool that saves it anew drops the comment.
_UNFINISHED = "<!-- CNER Desktop: not finished by a person -->"
_TYPE_SYSTEM_FILE = "TypeSystem.xml"


def _read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    pool.take(lambda source: source.path.name.lower() == _TYPE_SYSTEM_FILE.lower())
    for source in pool.take(lambda source: source.suffix == ".xmi"):
        with report.guard(source):
            has_refused = report.watch()
            document = _document(source, report)
            yield checked(document, source, options, report, lacks_spans=has_refused())


def _document(source: Source, report: Report) -> Document:
    root = parsed(source)
    views = [view for view in root.findall(f"{{{_CAS}}}Sofa") if view.get("sofaString")]
    if not views:
        raise FormatError("it is not a UIMA CAS with a text.")
    view = next((each for each in views if each.get("sofaID") == "_InitialView"), views[0])
    report.notice("Further views left out", source, count=len(views) - 1)
    text, claims = view.attrib["sofaString"], []
    for element in root:
        if element.get("sofa") == view.get(_ID) and element.get("end", "0") != "0":
            with report.guard(place := f"{source}, annotation {element.get(_ID)}"):
                claims += _claimed(element, place, report)
    # With no layer for concepts at all, nobody has looked for any.
    is_labelled = claims or _NER in source.glimpse(20_000)
    statements = dict(enumerate(claims))
    spans = (*verified(text, statements, report, Counting.UTF16).values(),) if is_labelled else None
    is_draft = _UNFINISHED in source.glimpse(200)
    return Document(source.note_id, text, spans, finished=False if is_draft else None)


def _claimed(element: Element, place: str, report: Report) -> list[Statement]:
    namespace, _, kind = element.tag.lstrip("{").rpartition("}")
    features = {name: value for name, value in element.items() if name not in _PLACING}
    if "Governor" in features:
        report.notice("Relations left out", kind)
    elif namespace in (_NER, _CUSTOM):
        named = next((name for name in features if name.lower() in ("value", "label")), None)
        label = features.pop(named) if named else kind
        pieces = [(offset(element, "begin", "0"), offset(element, "end"))]
        return [
            Statement.of(
                place, pieces, label, None, attributes=attributes_among(features.items(), report)
            )
        ]
    elif kind not in _STRUCTURE:
        report.notice("Annotations of other layers left out", kind)
    return []


def _render(document: Document, report: Report) -> dict[str, str]:
    text, replaced = _NOT_IN_XML.subn(_stand_in, document.text)
    report.notice("Control characters written as spaces or \ufffd", document.id, count=replaced)
    namespaces = {"xmlns:xmi": _XMI, "xmlns:cas": _CAS, "xmi:version": "2.0"}
    root = Element(
        "xmi:XMI", namespaces | ({} if document.entities is None else {"xmlns:ner": _NER})
    )
    SubElement(root, "cas:NULL", {"xmi:id": "0"})
    ruler, members = Ruler(text, Counting.UTF16), []
    for number, span in zip(count(2), document.entities or ()):
        members.append(str(number))
        begin, end = (str(ruler.theirs(edge)) for edge in (span.start, span.end))
        placing = {"xmi:id": members[-1], "sofa": "1", "begin": begin, "end": end}
        SubElement(root, "ner:NamedEntity", placing, value=_NOT_IN_XML.sub(" ", span.label))
    sofa = {"xmi:id": "1", "sofaNum": "1", "sofaID": "_InitialView", "mimeType": "text"}
    SubElement(root, "cas:Sofa", sofa, sofaString=text)
    SubElement(root, "cas:View", sofa="1", members=" ".join(members))
    is_draft = document.entities is not None and not document.is_finished
    return {".xmi": _written(root, f"{_UNFINISHED}\n" * is_draft)}


def _stand_in(character: re.Match[str]) -> str:
    return "\ufffd" if trim(character[0], 0, 1) else " "


def _type_system(_scheme: Scheme, _folder: Path) -> dict[str, str]:
    def add(parent: Element, tag: str, **texts: str) -> Element:
        element = SubElement(parent, tag)
        for name, text in texts.items():
            SubElement(element, name).text = text
        return element

    root = Element("typeSystemDescription", xmlns="http://uima.apache.org/resourceSpecifier")
    name, base = f"{_NER_PACKAGE}.NamedEntity", "uima.tcas.Annotation"
    entity = add(add(root, "types"), "typeDescription", name=name, supertypeName=base)
    add(
        add(entity, "features"), "featureDescription", name="value", rangeTypeName="uima.cas.String"
    )
    return {_TYPE_SYSTEM_FILE: _written(root)}


def _written(root: Element, remark: str = "") -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{remark}{tostring(root, "unicode")}\n'


FORMAT = Format(
    name="xmi",
    title="UIMA XMI, for INCEpTION",
    patterns=("*.xmi",),
    read=_read,
    writer=FilesPerNote((".xmi",), _render, _type_system),
    loses=tuple(Detail),
)
