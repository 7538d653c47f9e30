"""eHOST's projects: corpus/NAME.txt, with its spans in saved/NAME.txt.knowtator.xml."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from cner_desktop.formats.annotations.attributes import attributes_among
from cner_desktop.formats.annotations.offsets import Counting, Statement, verified
from cner_desktop.formats.base import Format, ReadOptions
from cner_desktop.formats.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.io.xml_files import offset, parsed
from cner_model import Document

_ENDING = ".knowtator.xml"


def _read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    pool.take(lambda source: source.path.name == "projectschema.xml")
    for labels in pool.take(lambda source: source.path.name.lower().endswith(_ENDING)):
        with report.guard(labels):
            source = pool.take_text_of(labels, labels.path.name[: -len(_ENDING)])
            text, has_refused = source.text(), report.watch()
            people = {} if options.ignore_labels else _claims_by_annotator(labels, report)
            # An annotation that cannot be read may be anyone's.
            any_unread = has_refused()
            for annotator, claims in (people or {None: []}).items():
                has_refused = report.watch()
                counting = Counting.UTF16 | Counting.CRLF_AS_ONE
                spans = (*verified(text, dict(enumerate(claims)), report, counting).values(),)
                document = Document(source.note_id, text, spans, annotator=annotator)
                lacks_spans = any_unread or has_refused()
                yield checked(document, source, options, report, lacks_spans=lacks_spans)


def _claims_by_annotator(source: Source, report: Report) -> dict[str | None, list[Statement]]:
    root = parsed(source)
    if root.tag != "annotations":
        raise FormatError("it is not a Knowtator file, whose root is <annotations>.")
    by_id = {element.get("id"): element for element in root}
    report.notice(
        "Relations left out", source, count=len(root.findall("complexSlotMention/*[@value]"))
    )
    claims: dict[str | None, list[Statement]] = defaultdict(list)
    for number, annotation in enumerate(root.findall("annotation"), 1):
        with report.guard(place := f"{source}, annotation {number}"):
            mention = by_id.get(_attribute(annotation, "mention", "id"))
            pieces = [(offset(s, "start"), offset(s, "end")) for s in annotation.findall("span")]
            if mention is None or not pieces:
                raise FormatError("it has no class, or no span.")
            slots = (by_id.get(each.get("id")) for each in mention.findall("hasSlotMention"))
            attributes = [
                (
                    _attribute(slot, "mentionSlot", "id"),
                    _attribute(slot, f"{slot.tag}Value", "value"),
                )
                for slot in slots
                if slot is not None and slot.tag in ("stringSlotMention", "booleanSlotMention")
            ]
            label, quote = (
                _attribute(mention, "mentionClass", "id"),
                annotation.findtext("spannedText"),
            )
            claim = Statement.of(
                place, pieces, label, quote or None, attributes=attributes_among(attributes, report)
            )
            claims[annotation.findtext("annotator", "").strip() or None].append(claim)
    return claims


def _attribute(parent: Element, child: str, name: str) -> str:
    found = parent.find(child)
    return "" if found is None else found.get(name, "")


def _partners(path: Path) -> list[Path]:
    if not path.name.lower().endswith(_ENDING):
        return []
    name = path.name[: -len(_ENDING)]
    return [path.parent / name, path.absolute().parent.parent / "corpus" / name]


FORMAT = Format(
    name="ehost",
    title="eHOST Knowtator XML",
    patterns=(f"*{_ENDING}",),
    read=_read,
    partners=_partners,
)
