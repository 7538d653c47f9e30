"""A note as its text and its Knowtator file."""

from collections import defaultdict
from itertools import count
from xml.etree.ElementTree import Element, SubElement

from cner_desktop.formats.annotations.common.offsets import Ruler
from cner_desktop.formats.annotations.common.xml_notes import note_file
from cner_desktop.formats.annotations.knowtator import layout
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.io.xml_files import fits_xml
from cner_desktop.formats.losses import Detail, left_out
from cner_model import Document, Entity

_GAP = " ... "


def render(note: Document, report: Report) -> dict[str, str]:
    if not note.entities:
        # Only an annotation can name its annotator.
        report.notice(
            left_out(Detail.ANNOTATOR, "ehost"), note.id, count=note.annotator is not None
        )
    if note.entities is None:
        return {layout.TEXT: note.text}
    root, ruler = (
        Element("annotations", textSource=f"{note.id}{layout.TEXT}"),
        Ruler(note.text, layout.COUNTING),
    )
    fresh = map("EHOST_Instance_{}".format, count(1))
    ids = {entity.key: next(fresh) for entity in note.entities}
    relations = defaultdict(list)
    for relation in note.relations:
        relations[relation.source.key].append(relation)

    def slot(mention: Element, kind: str, name: str, value: str) -> Element:
        SubElement(mention, "hasSlotMention", id=(id := next(fresh)))
        element = SubElement(root, f"{kind}SlotMention", id=id)
        SubElement(element, "mentionSlot", id=name)
        SubElement(element, f"{kind}SlotMentionValue", value=value)
        return element

    for entity in note.entities:
        quote, annotation = _quote(entity, note.text), SubElement(root, "annotation")
        SubElement(annotation, "mention", id=ids[entity.key])
        SubElement(annotation, "annotator", id="CNER").text = note.annotator
        for start, end in entity.fragments:
            SubElement(
                annotation, "span", start=str(ruler.theirs(start)), end=str(ruler.theirs(end))
            )
        SubElement(annotation, "spannedText").text = quote
        mention = Element("classMention", id=ids[entity.key])
        codes = [*filter(None, map(layout.value_for, entity.codes))][:1]
        report.notice(left_out(Detail.CODE, "ehost"), note.id, count=len(entity.codes) - len(codes))
        for name, value in (
            *entity.attributes.items(),
            *((layout.CODE_ATTRIBUTE, c) for c in codes),
        ):
            slot(mention, "string", name, value)
        for relation in relations[entity.key]:
            link = slot(mention, "complex", relation.type, ids[relation.target.key])
            for name, value in relation.attributes.items():
                SubElement(link, "attribute", id=name).text = value
        SubElement(mention, "mentionClass", id=entity.label).text = quote
        root.append(mention)
    return {layout.TEXT: note.text, layout.LABELS: note_file(root, note, report)}


def _quote(entity: Entity, text: str) -> str:
    """Empty where XML cannot hold the words, as a wrong quote would have the span refused."""
    words = entity.words(text)
    if not fits_xml(words):
        return ""
    pieces = (text[start:end] for start, end in entity.fragments)
    quote = _GAP.join(pieces)
    return (quote if quote.replace(_GAP, " ") == words else words).replace("\r\n", "\n")
