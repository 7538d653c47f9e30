"""Reads .ann files as entities and relations, and keeps each file for the writer."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from cner_desktop.formats.annotations.brat.attribute_lines import (
    said_of_entity,
    said_of_relation,
    standing,
)
from cner_desktop.formats.annotations.brat.conf_reading import FILE_NAME, Conf, read_conf
from cner_desktop.formats.annotations.brat.standoff import KEPT_AS, Standoff
from cner_desktop.formats.base import ReadOptions
from cner_desktop.formats.intake.checking import checked
from cner_desktop.formats.io.pool import SourcePool
from cner_desktop.formats.io.report import Report
from cner_desktop.formats.io.sources import Source
from cner_model import Document, Entity
from cner_model.annotations.entities import Relation

_SETTINGS = (FILE_NAME, "visual.conf", "tools.conf", "kb_shortcuts.conf")


def read(pool: SourcePool, options: ReadOptions, report: Report) -> Iterator[Document]:
    settings = pool.take(lambda source: source.suffix == ".conf" and source.path.name in _SETTINGS)
    confs = {}
    for source in settings:
        if source.path.name == FILE_NAME and not options.ignore_labels:
            confs[source.path.parent] = Conf()
            with report.guard(source):
                confs[source.path.parent] = read_conf(source, report)
    for labels in pool.take(lambda source: source.suffix == ".ann"):
        with report.guard(labels):
            source = pool.take_text_of(labels, f"{labels.path.stem}.txt")
            note, has_refused = Document(source.note_id, source.text()), report.watch()
            if not options.ignore_labels:
                nearest = (confs[folder] for folder in labels.path.parents if folder in confs)
                note = _labelled(note, labels, next(nearest, Conf()), report)
            yield checked(note, source, options, report, lacks_spans=has_refused())


def _labelled(note: Document, source: Source, conf: Conf, report: Report) -> Document:
    content = source.text()
    standoff = Standoff(content, note.text, source, report)
    for kind, count in standoff.only_kept(conf.as_spelt).items():
        report.notice(f"{kind} kept only to be written back as brat", source, count=count)
    return replace(
        note,
        entities=tuple(_entities(standoff, conf.as_spelt)),
        relations=tuple(_relations(standoff)),
        kept={KEPT_AS: content} if content else {},
        scheme=conf.scheme,
    )


def _entities(standoff: Standoff, as_spelt: Collection[str]) -> Iterator[Entity]:
    for group in standoff.spans.values():
        attributes = standing(said_of_entity(group.attributes, as_spelt))
        codes = tuple(line.code for line in group.codes)
        for line in group.lines:
            yield standoff.stated[line.id]._replace(attributes=attributes, codes=codes)


def _relations(standoff: Standoff) -> Iterator[Relation]:
    for group in standoff.relations.values():
        source, target = (standoff.stated[end.lines[0].id] for end in (group.source, group.target))
        attributes = standing(said_of_relation(group.attributes))
        for line in group.lines:
            id = line.id if standoff.by_id[line.id] is line else None
            yield Relation(line.type, source, target, attributes, id)
