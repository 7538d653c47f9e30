"""projectschema.xml as a scheme, both ways."""

import re
from collections.abc import Collection, Sequence
from itertools import cycle
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from msgspec.structs import replace

from cner_desktop.formats.annotations.common.attributes import (
    declared_as_ours,
    is_taken_for_another,
)
from cner_desktop.formats.annotations.knowtator import layout
from cner_desktop.formats.base import Export
from cner_desktop.formats.io.report import FormatError
from cner_desktop.formats.io.sources import Source
from cner_desktop.formats.io.xml_files import Remark, add, parsed, written
from cner_desktop.palette import PALETTE
from cner_model.annotations.schemes import MOST_LABELS, Attribute, Label, RelationType, Scheme

_ROOT = "eHOST_Project_Configure"
_CHANNELS = ("RGB_R", "RGB_G", "RGB_B")
_INHERITS = "InHerit_Public_Attributes"
_HOLDS_CODE, _HOLDS_CONCEPT = "is_Linked_to_UMLS_CUICode", "is_Linked_to_UMLS_CUICode_and_CUILabel"
_OPTION, _DEFAULT = "attributeDefOptionDef", "defaultValue"


class Schema(NamedTuple):
    scheme: Scheme | None = None
    # The attributes whose value is a bare UMLS code.
    coded: Collection[str] = ()


def schema_in(source: Source) -> Schema:
    root, as_named = parsed(source), Remark.AS_NAMED.is_in(source)
    if root.tag != _ROOT:
        raise FormatError(f"it is not an eHOST schema, whose root is <{_ROOT}>.")
    classes = _named(root, "classDefs/classDef")
    rules = _named(root, "Relationship_Rules/Relationship_Rule")
    public = _named(root, "attributeDefs/attributeDef")
    names = {_name(each) for each in root.iter("attributeDef")}
    if max(len(classes), len(rules), len(names)) > MOST_LABELS:
        raise FormatError(f"it has over {MOST_LABELS} classes, attributes or relationships.")
    labels = [_name(each) for each in classes]
    heirs = tuple(_name(each) for each in classes if _text(each, _INHERITS) != "false")
    declared = [(each, heirs) for each in public]
    declared += ((a, (_name(each),)) for each in classes for a in _named(each, "attributeDef"))
    attributes: list[Attribute] = []
    for element, takers in declared:
        if "true" not in (_text(element, _HOLDS_CODE), _text(element, _HOLDS_CONCEPT)):
            stated = replace(_attribute(element), labels=takers)
            attributes += [stated] if as_named else declared_as_ours(stated)
    for rule in rules:
        on_rule = map(_attribute, _named(rule, "attributeDefs/attributeDef"))
        attributes += (replace(each, relations=(_name(rule),)) for each in on_rule)
    scheme = Scheme(
        tuple(Label(_name(each), _colour(each)) for each in classes),
        tuple(attributes),
        tuple(RelationType(_name(r), *_ends(_text(r, "Definition"), labels)) for r in rules),
    )
    coded = {_name(element) for element, _ in declared if _text(element, _HOLDS_CODE) == "true"}
    # Widening makes one of the parts that share a name.
    return Schema(Scheme().widened(scheme) if labels else None, coded)


def _text(parent: Element, child: str) -> str:
    return parent.findtext(child, "").strip()


def _name(element: Element) -> str:
    return " ".join(_text(element, "Name").split())


def _named(parent: Element, path: str) -> list[Element]:
    return list(filter(_name, parent.findall(path)))


def _colour(element: Element) -> str | None:
    channels = [_text(element, channel) for channel in _CHANNELS]
    if not all(re.fullmatch("[0-9]{1,3}", each) and int(each) < 256 for each in channels):
        return None
    return f"#{bytes(map(int, channels)).hex().upper()}"


def _attribute(element: Element) -> Attribute:
    options = ((each.text or "").strip() for each in element.findall(_OPTION))
    values, default = tuple(dict.fromkeys(filter(None, options))), _text(element, _DEFAULT)
    return Attribute(_name(element), values, not values, default if default in values else None)


def _ends(definition: str, labels: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """From a pattern for the source's class and then the targets', such as ((a)|(b))((c))+."""
    classes = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    sides: tuple[list[str], list[str]] = [], []
    depth = side = 0
    for token in re.finditer(rf"\(({classes})\)|[()]", re.sub(r"\\(.)", r"\1", definition)):
        if token[1]:
            sides[side].append(token[1])
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            side = 1
    # A pattern may name no class, as ".*" does, or only one group, which then repeats.
    repeats = definition.endswith((")+", ")*")) and not definition.endswith((".*)+", ".*)*"))
    sources = sides[0] or labels
    targets = sides[1] or (sources if repeats else labels)
    return tuple(dict.fromkeys(sources)), tuple(dict.fromkeys(targets))


def schema_file(export: Export) -> dict[str, str]:
    scheme, root = export.scheme, Element(_ROOT, Version="1.0")
    add(
        add(root, "attributeDefs"),
        "attributeDef",
        Name=layout.CODE_ATTRIBUTE,
        **{_HOLDS_CONCEPT: "true"},
    )
    rules, classes = add(root, "Relationship_Rules"), add(root, "classDefs")
    for kind in scheme.relations:
        definition = _either(kind.sources) + _either(kind.targets)
        rule = add(rules, "Relationship_Rule", Name=kind.name, Definition=definition)
        _declare(
            add(rule, "attributeDefs"), [a for a in scheme.attributes if kind.name in a.relations]
        )
    for label, spare in zip(scheme.labels, cycle(PALETTE)):
        channels = map(str, bytes.fromhex((label.colour or spare)[1:]))
        texts = dict(zip(_CHANNELS, channels, strict=True)) | {_INHERITS: "true"}
        _declare(
            add(classes, "classDef", Name=label.name, **texts), scheme.attributes_of(label.name)
        )
    stated = (
        (each.name, value) for each in scheme.attributes if each.labels for value in each.values
    )
    remarks = [Remark.AS_NAMED] if is_taken_for_another(stated) else []
    return {f"{layout.SCHEMA_FOLDER}/{layout.SCHEMA_FILE}": written(root, *remarks)[0]}


def _either(labels: Sequence[str]) -> str:
    escaped = (re.sub(r"[][\\.^$|?*+(){}]", r"\\\g<0>", label) for label in labels)
    return "(" + "|".join(f"({label})" for label in escaped) + ")"


def _declare(parent: Element, attributes: Sequence[Attribute]) -> None:
    for each in attributes:
        element = add(parent, "attributeDef", Name=each.name)
        if each.default:
            SubElement(element, _DEFAULT).text = each.default
        for value in each.values:
            SubElement(element, _OPTION).text = value
