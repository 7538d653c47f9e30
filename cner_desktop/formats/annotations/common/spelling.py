"""Names in formats whose fields are parted by spaces."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from msgspec.structs import replace as amended

from cner_desktop.formats.io.report import Report
from cner_model import Document, Entity
from cner_model.annotations.entities import Code
from cner_model.annotations.schemes import Attribute, Known, Scheme

_SPACE = re.compile(r"\s")


def without_spaces(label: str, report: Report) -> str:
    """An import into the project undoes it."""
    report.notice("Spans whose label has _ for its spaces", label, count=" " in label)
    return underscored(label)


def underscored(name: str) -> str:
    return _SPACE.sub("_", name)


def names_in(document: Document) -> Iterator[str]:
    """Each label, type, attribute, value and code that the note or its scheme has."""
    for entity in document.entities or ():
        yield entity.label
        yield from (part for code in entity.codes for part in (code.system, code.code))
    yield from (relation.type for relation in document.relations)
    for some in (document.entities or (), document.relations):
        yield from (word for each in some for pair in each.attributes.items() for word in pair)
    yield from chain(*document.known or ())
    if scheme := document.scheme:
        yield from chain(*scheme.known, *(each.values for each in scheme.attributes))


def respelt(document: Document, spellings: Mapping[str, str]) -> Document:
    """With each of those names spelt as `spellings` has it."""

    def name(spelt: str) -> str:
        return spellings.get(spelt, spelt)

    def names(spelt: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(name, spelt))

    def attributes(spelt: Mapping[str, str]) -> dict[str, str]:
        return {name(key): name(value) for key, value in spelt.items()}

    def entity(each: Entity) -> Entity:
        codes = tuple(Code(name(c.system), name(c.code), c.name) for c in each.codes)
        return each._replace(attributes=attributes(each.attributes), codes=codes)

    def attribute(each: Attribute) -> Attribute:
        default = each.default and name(each.default)
        values, relations = names(each.values), names(each.relations)
        return amended(
            each, name=name(each.name), values=values, default=default, relations=relations
        )

    note = document.relabelled(spellings).mapped(entity)
    scheme = note.scheme and Scheme(
        note.scheme.labels,
        tuple(map(attribute, note.scheme.attributes)),
        tuple(amended(each, name=name(each.name)) for each in note.scheme.relations),
    )
    return replace(
        note,
        relations=tuple(
            each._replace(type=name(each.type), attributes=attributes(each.attributes))
            for each in note.relations
        ),
        known=note.known and Known(*(frozenset(names(each)) for each in note.known)),
        scheme=scheme,
    )
