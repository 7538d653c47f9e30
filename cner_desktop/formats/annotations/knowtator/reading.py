"""A Knowtator file as a note for each of its annotators."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cner_desktop.formats.annotations.common.attributes import tool_attributes
from cner_desktop.formats.annotations.common.offsets import Statement, linked, verified
from cner_desktop.formats.annotations.knowtator import layout
from cner_desktop.formats.annotations.knowtator.schema import Schema, schema_in
from cner_desktop.formats.base import ReadOptions
from cner_desktop.formats.intake.checking import checked
from cner_desktop.formats.io.file_names import MARKER_FILE, UNFINISHED_FILE
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import FormatError, Report
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.io.xml_files import Remark, offset, parsed
from cner_model import Document, Entity
from cner_model.annotations.entities import Code, Relation

_LINK = "complexSlotMention"


def read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    schemas: dict[PurePath, Schema] = {}
    for source in pool.take(lambda source: source.path.name.lower() == layout.SCHEMA_FILE):
        folder = Path(source.path).absolute().parent
        project = folder.parent if folder.name.lower() == layout.SCHEMA_FOLDER else folder
        with report.guard(source):
            schemas[project] = Schema() if options.ignore_labels else schema_in(source)
    for labels in pool.take(lambda source: source.path.name.lower().endswith(layout.ENDING)):
        above = Path(labels.path).absolute().parents
        schema = next((schemas[folder] for folder in above if folder in schemas), Schema())
        with report.guard(labels):
            source = pool.take_text_of(labels, labels.path.name[: -len(layout.ENDING)])
            note = Document(source.note_id, source.text(), scheme=schema.scheme)
            if options.ignore_labels:
                yield checked(note, source, options, report)
                continue
            has_refused = report.watch()
            file = _File(labels, schema, report)
            # An annotation that cannot be read may be anyone's.
            any_unread = has_refused()
            for annotator in file.people or [None]:
                has_refused = report.watch()
                document = file.work_of(annotator, note)
                lacks_spans = any_unread or has_refused()
                yield checked(document, source, options, report, lacks_spans=lacks_spans)


def partners(path: Path) -> list[Path]:
    if not path.name.lower().endswith(layout.ENDING):
        return []
    name, project = path.name[: -len(layout.ENDING)], path.absolute().parent.parent
    return [
        path.parent / name,
        project / layout.FOLDERS[layout.TEXT] / name,
        project / layout.SCHEMA_FOLDER / layout.SCHEMA_FILE,
        project / MARKER_FILE,
        project / UNFINISHED_FILE,
    ]


class _Annotation(NamedTuple):
    annotator: str | None
    statement: Statement
    links: list[Element]


class _File:
    """Its elements lie side by side, and name one another by id."""

    def __init__(self, source: Source, schema: Schema, report: Report) -> None:
        root = parsed(source)
        if root.tag != "annotations":
            raise FormatError("it is not a Knowtator file, whose root is <annotations>.")
        self._source, self._schema, self._report = source, schema, report
        self._as_named = Remark.AS_NAMED.is_in(source)
        self._classes = {each.get("id"): each for each in root.findall("classMention")}
        slots = [each for each in root if each.tag.endswith("SlotMention")]
        self._slots = {each.get("id"): each for each in slots}
        self._slot_uses = Counter(each.get("id") for each in slots)
        self._annotations: dict[str, _Annotation] = {}
        listed = root.findall("annotation")
        uses = Counter(map(_mention, listed))
        for number, element in enumerate(listed, 1):
            with report.guard(place := f"{source}, annotation {number}"):
                if (id := _mention(element)) and uses[id] > 1:
                    raise FormatError(f"several annotations have the id {id}.")
                self._annotations[id] = self._annotation(element, place)
        self._account_for_the_rest(root)

    @property
    def people(self) -> list[str | None]:
        return [*dict.fromkeys(each.annotator for each in self._annotations.values())]

    def work_of(self, annotator: str | None, note: Document) -> Document:
        theirs = {id: each for id, each in self._annotations.items() if each.annotator == annotator}
        statements = {id: each.statement for id, each in theirs.items()}
        entities = verified(note.text, statements, self._report, layout.COUNTING)
        relations = (
            relation
            for id, each in theirs.items()
            for link in each.links
            for relation in self._relations(link, id, entities)
        )
        return replace(
            note,
            entities=tuple(entities.values()),
            relations=tuple(relations),
            annotator=annotator,
            finished=False if Remark.UNFINISHED.is_in(self._source) else None,
        )

    def _annotation(self, element: Element, place: str) -> _Annotation:
        mention = self._classes.get(_mention(element))
        fragments = [
            (offset(each, "start"), offset(each, "end")) for each in element.findall("span")
        ]
        if mention is None or not fragments:
            raise FormatError("it has no class, or no span.")
        stated, codes, links = [], [], []
        for slot in self._slots_of(mention, place):
            if slot.tag == _LINK:
                links.append(slot)
                continue
            name = _attribute(slot, "mentionSlot", "id")
            for value in filter(None, _values(slot)):
                if code := layout.code_for(value):
                    codes.append(code)
                elif name in self._schema.coded:
                    codes.append(Code(layout.UMLS, value))
                else:
                    stated.append((name, value))
        statement = Statement.of(
            place,
            fragments,
            _attribute(mention, "mentionClass", "id"),
            element.findtext("spannedText") or None,
            attributes=tool_attributes(stated, self._report, as_named=self._as_named),
            codes=tuple(codes),
        )
        return _Annotation(element.findtext("annotator", "").strip() or None, statement, links)

    def _slots_of(self, mention: Element, place: str) -> Iterator[Element]:
        for id in _slot_ids(mention):
            if self._slot_uses[id] > 1:
                raise FormatError(f"several attributes or relations have the id {id}.")
            if id in self._slots:
                yield self._slots[id]
            else:
                # eHOST leaves one behind when a relation's other end is deleted.
                self._report.notice("Attributes or relations that a file names but lacks", place)

    def _relations(
        self, link: Element, source: str, entities: dict[str, Entity]
    ) -> Iterator[Relation]:
        """One to each of its targets."""
        stated = ((each.get("id", ""), each.text or "") for each in link.findall("attribute"))
        attributes = tool_attributes(stated, self._report, as_named=True)
        for target in _values(link) or [""]:
            with self._report.guard(self._place_of(link)):
                if not target:
                    raise FormatError("it has no target.")
                other = self._annotations.get(target)
                if other and other.annotator != self._annotations[source].annotator:
                    raise FormatError("its ends are the work of different annotators.")
                relation = linked(_attribute(link, "mentionSlot", "id"), source, target, entities)
                yield relation._replace(attributes=attributes)

    def _place_of(self, link: Element) -> str:
        return f"{self._source}, relation {link.get('id')}"

    def _account_for_the_rest(self, root: Element) -> None:
        report, source = self._report, self._source
        report.notice(
            "Comments left out", source, count=len(root.findall("annotation/annotationComment"))
        )
        copies = [_mention(each) for each in root.findall("adjudicating")]
        report.notice(
            "Annotations of an unfinished adjudication left out", source, count=len(copies)
        )
        mentions = (
            self._classes[id] for id in (*self._annotations, *copies) if id in self._classes
        )
        held = {id for mention in mentions for id in _slot_ids(mention)}
        for link in root.findall(_LINK):
            if link.get("id") not in held:
                report.refuse(
                    self._place_of(link), "it starts from no annotation that could be read."
                )


def _mention(annotation: Element) -> str:
    return _attribute(annotation, "mention", "id")


def _slot_ids(mention: Element) -> list[str | None]:
    return [each.get("id") for each in mention.findall("hasSlotMention")]


def _values(slot: Element) -> list[str]:
    return [each.get("value", "").strip() for each in slot if each.tag == f"{slot.tag}Value"]


def _attribute(parent: Element, child: str, name: str) -> str:
    found = parent.find(child)
    return "" if found is None else found.get(name, "")
